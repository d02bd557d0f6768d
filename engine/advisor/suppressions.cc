#include "engine/advisor/suppressions.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "engine/base/home_paths.h"
#include "engine/base/text.h"
#include "engine/io/source_file.h"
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

class Comments {
 public:
  // Those of the file that a profile calls `recorded`, by line.
  std::multimap<int, Waiver>& In(const std::string& recorded, bool looks_below) {
    const auto [known, is_new] = by_recorded_.try_emplace(recorded, nullptr);
    if (!is_new) return *known->second;
    SourceFile source = SourceFiles::At(recorded).value_or(SourceFile());
    if (source.path.empty() && looks_below) {
      std::vector<SourceFile> below = files_.Below(recorded);
      if (below.size() == 1) source = std::move(below[0]);
    }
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
    return *(known->second = &file->second);
  }

  std::map<std::string, std::multimap<int, Waiver>> by_file;

 private:
  SourceFiles files_;
  std::map<std::string, std::multimap<int, Waiver>*> by_recorded_;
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
  Comments comments;
  std::erase_if(drafts, [&](const Draft& draft) {
    std::vector<Waiver*> waivers;
    for (size_t at = 0; at < listed.size(); ++at) {
      if (Suppresses(listed[at], draft)) waivers.push_back(&configured[at]);
    }
    if (const std::optional<Location>& place = draft.finding.location) {
      for (auto& [line, waiver] : comments.In(place->file, true)) {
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
    for (size_t row = 0; row < code->rows(); ++row) {
      if (library.Int(row, 1) == 0) comments.In(std::string(file.Text(row)), false);
    }
  }
  for (const Waiver& waiver : configured) SayIfIdle(waiver, book, advice);
  for (const auto& [path, lines] : comments.by_file) {
    for (const auto& [line, waiver] : lines) SayIfIdle(waiver, book, advice);
  }
}

}  // namespace proflint
