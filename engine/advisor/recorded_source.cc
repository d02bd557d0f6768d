#include "engine/advisor/recorded_source.h"

#include <re2/re2.h>

#include <algorithm>

#include "proflint/impl/frames.hpp"

namespace proflint {
namespace {

using Fit = RecordedSource::Fit;
using Landmarks = std::set<RecordedSource::Landmark>;

// `run.<locals>.loss` is defined as `loss`. After a graph break, torch.compile goes on in a
// function that it names after the user's.
std::string DefinedName(std::string_view function) {
  static const RE2 resumed(R"((?:.*resume_in_(.+?)_at_\d+|<resume in (.+)>))");
  std::string name(function.substr(function.rfind('.') + 1)), old_form;
  RE2::FullMatch(std::string(name), resumed, &name, &old_form);
  return name + old_form;
}

std::optional<RecordedSource> ChooseSource(const std::string& recorded, const Landmarks& landmarks,
                                           SourceFiles& files) {
  const auto score = [](const RecordedSource& source) {
    return source.Count(Fit::kThere) - source.Count(Fit::kMissing);
  };
  std::optional<RecordedSource> best;
  if (auto file = SourceFiles::At(recorded)) best.emplace(*std::move(file), landmarks);
  if (best && best->IsPlausible() && best->Count(Fit::kMoved) + best->Count(Fit::kMissing) == 0)
    return best;
  bool is_below = false, is_tied = false;
  for (SourceFile& file : files.Below(recorded)) {
    RecordedSource other(std::move(file), landmarks);
    if (!other.IsPlausible()) continue;
    if (!best || !best->IsPlausible() || score(other) > score(*best)) {
      best = std::move(other);
      is_below = true;
      is_tied = false;
    } else if (is_below && score(other) == score(*best)) {
      is_tied = true;
    }
  }
  return is_tied ? std::nullopt : best;
}

// By the recorded file, of those in which the places lie.
std::map<std::string, Landmarks> LandmarksOf(const std::vector<Location>& places,
                                             const TableSource& tables) {
  std::map<std::string, Landmarks> landmarks;
  for (const Location& at : places) landmarks[at.file].emplace(at.function, at.line);
  const Table* code = tables.Find("code");
  if (code == nullptr || landmarks.empty()) return landmarks;
  const Column &files = (*code)["file"], &names = (*code)["name"], &lines = (*code)["line"];
  for (size_t row = 0; row < code->rows(); ++row) {
    const auto file =
        files.IsNull(row) ? landmarks.end() : landmarks.find(std::string(files.Text(row)));
    if (file == landmarks.end()) continue;
    file->second.emplace(sdk::impl::FunctionOfFrame(names.Text(row), file->first), lines.Int(row));
  }
  return landmarks;
}

}  // namespace

RecordedSource::RecordedSource(SourceFile file, const Landmarks& landmarks)
    : file_(std::move(file)), outline_(file_.lines) {
  for (const Landmark& each : landmarks) ++fits_[FitOf(each)];
}

std::vector<PythonOutline::Definition> RecordedSource::DefinitionsOf(
    std::string_view function) const {
  return outline_.Named(DefinedName(function));
}

Fit RecordedSource::FitOf(const Landmark& landmark) const {
  const std::string name = DefinedName(landmark.first);
  const int line = landmark.second;
  if (!name.empty() && !name.starts_with('<')) {
    const std::vector<PythonOutline::Definition> named = outline_.Named(name);
    if (named.empty()) return Fit::kMissing;
    if (line <= 0) return Fit::kDefined;
    const auto holds = [line](const auto& one) { return line >= one.first && line <= one.last; };
    return std::ranges::any_of(named, holds) && !outline_.StatementAt(line).empty() ? Fit::kThere
                                                                                    : Fit::kMoved;
  }
  // A module that runs during the recording has line 1, whatever is there.
  if (line <= 0 || (line == 1 && name == "<module>")) return Fit::kPossible;
  if (line > std::ssize(file_.lines)) return Fit::kMoved;
  const std::string_view code = outline_.StatementAt(line);
  if (name == "<module>")
    return code.empty() || outline_.IsInDefinition(line) ? Fit::kMoved : Fit::kPossible;
  const bool loops = name == "<genexpr>" || name.ends_with("comp>");
  if (!loops && name != "<lambda>") return Fit::kPossible;
  if (code.find(loops ? "for" : "lambda") != code.npos) return Fit::kThere;
  // It may lie inside an f-string.
  return code.find("f''") != code.npos ? Fit::kPossible : Fit::kMoved;
}

bool RecordedSource::IsPlausible() const {
  if (Count(Fit::kThere) == 0) return file_.is_named && Count(Fit::kMissing) == 0;
  return Found() + (file_.is_named ? 1 : 0) > Count(Fit::kMissing);
}

bool RecordedSource::MayHold(const Location& at) const {
  const Fit fit = FitOf({at.function, at.line});
  return fit != Fit::kMoved && fit != Fit::kMissing && Count(Fit::kMissing) <= Found();
}

std::map<std::string, RecordedSource> FindSources(const std::vector<Location>& places,
                                                  const TableSource& tables) {
  SourceFiles files;
  std::map<std::string, RecordedSource> sources;
  for (const auto& [recorded, landmarks] : LandmarksOf(places, tables)) {
    if (auto source = ChooseSource(recorded, landmarks, files))
      sources.emplace(recorded, *std::move(source));
  }
  return sources;
}

}  // namespace proflint
