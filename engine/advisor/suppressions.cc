#include "engine/advisor/suppressions.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "engine/advisor/recorded_source.h"
#include "engine/base/home_paths.h"
#include "engine/base/text.h"
#include "engine/rules/gates.h"

namespace proflint {
namespace {

// A suppression of either kind, for one pattern.
struct Waiver {
  std::string pattern, reason, place;
  std::string function{};  // That which the comment's line defines.
  bool is_own = true;      // One that a shared pack brings may serve another repository.
  bool used = false;
};

struct Comments {
  // Those of this file, by line.
  std::multimap<int, Waiver>& In(const SourceFile& source) {
    const auto [file, is_unread] = by_file.try_emplace(source.path);
    static const RE2 comment(R"(#\s*proflint:\s*ignore(?:\[([^\]]*)\])?[\s:-]*([^#]*[^#\s])?)");
    static const RE2 definition(R"(^\s*(?:async\s+)?def\s+(\w+))");
    for (size_t at = 0; is_unread && at < source.lines.size(); ++at) {
      std::string patterns;
      Waiver waiver;
      if (!RE2::PartialMatch(source.lines[at], comment, &patterns, &waiver.reason)) continue;
      RE2::PartialMatch(source.lines[at], definition, &waiver.function);
      waiver.place = fmt::format("{}:{}", source.path, at + 1);
      for (const auto each : absl::StrSplit(patterns, ',')) {
        waiver.pattern = std::string(absl::StripAsciiWhitespace(each));
        file->second.emplace(at + 1, waiver);
      }
    }
    return file->second;
  }

  std::map<std::string, std::multimap<int, Waiver>> by_file;
};

bool Suppresses(const Suppression& suppression, const Draft& draft) {
  const auto matches = [](const std::string& glob, const std::string& text) {
    return glob.empty() || MatchesInAnyHome(glob, text);
  };
  const Finding& finding = draft.finding;
  const std::string file = finding.location ? finding.location->file : "";
  return Reaches(suppression.rule->text, *draft.rule) &&
         matches(suppression.subject, finding.subject) &&
         matches(suppression.scope, finding.scope) &&
         (matches(suppression.file, file) || matches("*/" + suppression.file, file));
}

void Say(Advice& advice, Severity severity, const std::string& message) {
  const Diagnostic diagnostic = {severity, Printable(Shorten(message, 1000))};
  if (std::ranges::count(advice.diagnostics, diagnostic) == 0)
    advice.diagnostics.push_back(diagnostic);
}

void SayIfIdle(const Waiver& waiver, const RuleBook& book, Advice& advice) {
  const auto reached = [&](const Rule* rule) { return Reaches(waiver.pattern, *rule); };
  const auto ran = [&](const Rule* rule) {
    return reached(rule) && std::ranges::count(advice.skipped, rule->id, &Skipped::rule) == 0;
  };
  const std::string it = fmt::format("{}: the suppression of {}", waiver.place, waiver.pattern);
  if (waiver.pattern.empty()) {
    Say(advice, Severity::kWarning,
        waiver.place + ": write a suppression as \"# proflint: ignore[RULE] REASON\"");
  } else if (std::ranges::none_of(book.rules(),
                                  [&](const auto& each) { return reached(&each.second); })) {
    Say(advice, Severity::kWarning, it + " names no rule");
  } else if (waiver.reason.empty()) {
    Say(advice, Severity::kWarning, it + " counts only with a reason after the bracket");
  } else if (!waiver.used && waiver.is_own && std::ranges::any_of(book.selected(), ran)) {
    Say(advice, Severity::kNote, it + " hides nothing in this profile");
  }
}

}  // namespace

void Suppress(std::vector<Draft>& drafts, const RuleBook& book, const TableSource& summaries,
              Advice& advice) {
  const std::vector<Suppression>& listed = book.config().suppressions;
  std::vector<Waiver> configured;
  configured.reserve(listed.size());
  for (const Suppression& each : listed) {
    configured.push_back({.pattern = each.rule->text,
                          .reason = each.reason,
                          .place = WithoutHome(each.rule->Place()),
                          .is_own = each.rule->file == book.config().file});
  }
  std::vector<Location> places;
  for (const Draft& each : drafts) {
    if (each.finding.location) places.push_back(*each.finding.location);
  }
  const auto sources = FindSources(places, summaries);
  Comments comments;
  std::erase_if(drafts, [&](const Draft& draft) {
    std::vector<Waiver*> waivers;
    for (size_t at = 0; at < listed.size(); ++at) {
      if (Suppresses(listed[at], draft)) waivers.push_back(&configured[at]);
    }
    // A comment in another script of the same name must not pass a gate.
    const std::optional<Location>& place = draft.finding.location;
    if (place && sources.contains(place->file) && sources.at(place->file).MayHold(*place)) {
      for (auto& [line, waiver] : comments.In(sources.at(place->file).file())) {
        // Some profiles name a function and no line.
        const bool is_there = place->line > 0
                                  ? line == place->line
                                  : !waiver.function.empty() && waiver.function == place->function;
        if (is_there && !waiver.pattern.empty() && !waiver.reason.empty() &&
            Reaches(waiver.pattern, *draft.rule))
          waivers.push_back(&waiver);
      }
    }
    if (waivers.empty()) return false;
    for (Waiver* waiver : waivers) waiver->used = true;
    const std::string& subject = draft.finding.subject;
    Say(advice, IsGate(*draft.rule) || draft.rule->required ? Severity::kWarning : Severity::kNote,
        fmt::format("{}{} is suppressed: {}", draft.rule->id,
                    subject.empty() ? "" : " (" + subject + ")", waivers[0]->reason));
    return true;
  });

  // Only the files that ran are searched, since the others belong to other jobs.
  if (const Table* code = summaries.Find("code")) {
    const Column &file = (*code)["file"], &library = (*code)["library"];
    std::set<std::string> ran;
    for (size_t row = 0; row < code->rows(); ++row) {
      if (library.Int(row, 1) == 0) ran.emplace(file.Text(row));
    }
    for (const std::string& recorded : ran) {
      if (sources.contains(recorded)) {
        comments.In(sources.at(recorded).file());
      } else if (const std::optional<SourceFile> source = SourceFiles::At(recorded)) {
        comments.In(*source);
      }
    }
  }
  for (const Waiver& waiver : configured) SayIfIdle(waiver, book, advice);
  for (const auto& [path, lines] : comments.by_file) {
    for (const auto& [line, waiver] : lines) SayIfIdle(waiver, book, advice);
  }
}

}  // namespace proflint
