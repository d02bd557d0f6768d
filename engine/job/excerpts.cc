#include "engine/job/excerpts.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "engine/base/home_paths.h"
#include "engine/base/text.h"
#include "engine/io/file_state.h"
#include "engine/io/source_file.h"
#include "engine/job/python_outline.h"
#include "proflint/impl/frames.hpp"

namespace proflint {
namespace {

// A function as the profile recorded it, and its line or 0.
using Landmark = std::pair<std::string, int>;

enum class Fit : uint8_t {
  kPossible,  // Nothing speaks for it or against it.
  kThere,
  kDefined,  // It has no recorded line.
  kMoved,
  kMissing,
};

// `run.<locals>.loss` is defined as `loss`. After a graph break, torch.compile goes on in a
// function that it names after the user's.
std::string DefinedName(std::string_view function) {
  static const RE2 resumed(R"((?:.*resume_in_(.+?)_at_\d+|<resume in (.+)>))");
  std::string name(function.substr(function.rfind('.') + 1)), old_form;
  RE2::FullMatch(std::string(name), resumed, &name, &old_form);
  return name + old_form;
}

// Since the epoch; 0 if unknown.
struct RecordingTimes {
  int64_t recorded_ns = 0;
  int64_t saved_ns = 0;  // The profile's own file.

  // A file as old as the profile's came with it, in a checkout or a copy.
  bool Precede(const SourceFile& file) const {
    constexpr int64_t kTogetherNs = 2'000'000'000;
    return recorded_ns > 0 && file.modified_ns > recorded_ns &&
           std::abs(file.modified_ns - saved_ns) > kTogetherNs;
  }
};

class FoundSource {
 public:
  FoundSource(SourceFile file, const std::set<Landmark>& landmarks)
      : file_(std::move(file)), outline_(file_.lines) {
    for (const Landmark& each : landmarks) ++fits_[FitOf(each)];
  }

  // Many projects have a train.py with a `main`, so a name alone is not enough.
  bool IsPlausible() const {
    const int found = Count(Fit::kThere) + Count(Fit::kDefined) + Count(Fit::kMoved);
    if (Count(Fit::kThere) == 0) return file_.is_named && Count(Fit::kMissing) == 0;
    return found + (file_.is_named ? 1 : 0) > Count(Fit::kMissing);
  }
  bool FitsInAll() const { return IsPlausible() && Count(Fit::kMoved) + Count(Fit::kMissing) == 0; }
  int Score() const { return Count(Fit::kThere) - Count(Fit::kMissing); }
  bool is_named() const { return file_.is_named; }

  std::optional<Excerpt> Quote(const Location& at, const RecordingTimes& times) const {
    const std::string path = Printable(file_.path);
    const Fit fit = FitOf({at.function, at.line});
    if (!IsPlausible() || fit == Fit::kMissing) {
      return Excerpt{.path = path,
                     .caveat = path + " has changed since the recording, or is another file."};
    }
    const std::vector<PythonOutline::Definition> named = outline_.Named(DefinedName(at.function));
    const int only_head = named.size() == 1 ? named[0].head : 0;
    if (Count(Fit::kMoved) == 0) {
      if (at.line <= 0 && only_head == 0) return std::nullopt;
      const bool is_newer = times.Precede(file_);
      return Around(at.line > 0 ? at.line : only_head,
                    is_newer ? path + " is newer than the recording, so it may differ." : "");
    }
    // Once lines have moved, only the start of a function can be told again.
    const bool stayed = std::ranges::count(named, at.line, &PythonOutline::Definition::first) > 0;
    const std::string changed = path + " has changed since the recording";
    if (stayed) return Around(at.line, changed + ".");
    if (only_head == 0) return Excerpt{.path = path, .caveat = changed + "."};
    return Around(only_head, changed + "; this is where the function begins now.");
  }

 private:
  int Count(Fit fit) const { return fits_.contains(fit) ? fits_.at(fit) : 0; }

  Fit FitOf(const Landmark& landmark) const {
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

  Excerpt Around(int line, std::string caveat) const {
    constexpr int kBefore = 3, kAfter = 6;
    constexpr size_t kLongestLine = 200, kTabWidth = 4;
    Excerpt excerpt{.path = Printable(file_.path),
                    .first_line = std::max(1, line - kBefore),
                    .marked_line = line,
                    .caveat = std::move(caveat)};
    const int last = std::min(line + kAfter, static_cast<int>(file_.lines.size()));
    for (int number = excerpt.first_line; number <= last; ++number) {
      std::string text = Shorten(file_.lines[number - 1], 2 * kLongestLine);
      for (size_t tab = text.find('\t'); tab != text.npos; tab = text.find('\t', tab))
        text.replace(tab, 1, kTabWidth - tab % kTabWidth, ' ');
      text.erase(text.find_last_not_of(" \f") + 1);
      excerpt.lines.push_back(Shorten(Printable(WithoutHome(text)), kLongestLine));
    }
    return excerpt;
  }

  SourceFile file_;
  PythonOutline outline_;
  std::map<Fit, int> fits_;
};

// The file that fits best, unless another fits as well. Else the one that the path leads to.
std::optional<FoundSource> ChooseSource(const std::string& recorded,
                                        const std::set<Landmark>& landmarks, SourceFiles& files) {
  std::optional<FoundSource> best;
  if (auto file = SourceFiles::At(recorded)) best.emplace(*std::move(file), landmarks);
  if (best && best->FitsInAll()) return best;
  if (best && !best->IsPlausible() && !best->is_named()) best.reset();
  bool is_below = false, is_tied = false;
  for (SourceFile& file : files.Below(recorded)) {
    FoundSource other(std::move(file), landmarks);
    if (!other.IsPlausible()) continue;
    if (!best || !best->IsPlausible() || other.Score() > best->Score()) {
      best = std::move(other);
      is_below = true;
      is_tied = false;
    } else if (is_below && other.Score() == best->Score()) {
      is_tied = true;
    }
  }
  return is_tied ? std::nullopt : best;
}

// By the recorded file, of those in which findings lie.
std::map<std::string, std::set<Landmark>> LandmarksOf(const Report& report) {
  std::map<std::string, std::set<Landmark>> landmarks;
  for (const Finding& finding : report.advice.findings) {
    if (const auto& at = finding.location) landmarks[at->file].emplace(at->function, at->line);
  }
  const Table* code = report.tables.Find("code");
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

RecordingTimes TimesOf(const Stamp& stamp, const std::set<std::string>& profiles) {
  RecordingTimes times;
  if (struct stat status{};
      !profiles.empty() && stat(profiles.begin()->c_str(), &status) == 0 && S_ISREG(status.st_mode))
    times.saved_ns = EpochNanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  times.recorded_ns = IsDate(stamp.recorded_ns) ? stamp.recorded_ns : times.saved_ns;
  return times;
}

}  // namespace

void QuoteSource(const std::set<std::string>& profiles, Report& report) {
  const RecordingTimes times = TimesOf(report.job.stamp, profiles);
  SourceFiles files;
  for (const auto& [recorded, landmarks] : LandmarksOf(report)) {
    const std::optional<FoundSource> source = ChooseSource(recorded, landmarks, files);
    for (Finding& finding : report.advice.findings) {
      if (source && finding.location && finding.location->file == recorded)
        finding.excerpt = source->Quote(*finding.location, times);
    }
  }
}

}  // namespace proflint
