#include "engine/advisor/stale_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/advisor/rule_stamps.h"

namespace proflint {
namespace {

constexpr std::string_view kUnchecked = "(not checked)";

bool TeamChanged(const Rule& rule, const RuleStamp& now, const RankSummary& rank) {
  const auto then = std::ranges::find(rank.rules, now.id, &RuleStamp::id);
  if (then == rank.rules.end()) {
    return now.team_hash != 0 || std::ranges::count(rank.advice.left_out, now.id) > 0;
  }
  // A snapshot may know a rule by its definition alone.
  return then->team_hash != now.team_hash && then->hash != now.hash &&
         then->hash != DefinitionHashOf(rule);
}

// Summaries answer for the words of `needs`, but not for views.
bool CouldHaveRun(const Rule& rule, const Recording& recording) {
  return Applies(rule, recording) && std::ranges::none_of(NeedWords(), [&](const auto& need) {
           return std::ranges::count(rule.needs, need) > 0 && Lacks(recording, need);
         });
}

}  // namespace

std::optional<Skipped> SkipIfStale(const RuleStamp& rule, const RankSummary& rank) {
  const auto ran = std::ranges::find(rank.rules, rule.id, &RuleStamp::id);
  if (ran != rank.rules.end() && ran->hash == rule.hash) return std::nullopt;
  return Skipped{rule.id,
                 fmt::format("{}: check the profile itself, or take a new snapshot",
                             ran == rank.rules.end()
                                 ? "the rule did not run when the snapshot was taken"
                                 : "the rule or its checker has changed since the snapshot was "
                                   "taken, so only what it found then is shown")};
}

std::optional<Draft> UncheckedFinding(const Rule& rule, const RuleStamp& stamp,
                                      std::span<const RankSummary> ranks,
                                      const Recording& recording) {
  const auto changed = [&](const RankSummary& rank) { return TeamChanged(rule, stamp, rank); };
  if (std::ranges::none_of(ranks, changed) || !CouldHaveRun(rule, recording)) return std::nullopt;
  const Severity gravest =
      rule.severity.fixed.value_or(rule.severity.most.value_or(Severity::kError));
  return Draft{
      {.rule = rule.id,
       .subject = std::string(kUnchecked),
       .severity = gravest,
       .least_severity = gravest,
       .most_severity = gravest,
       .summary = rule.summary,
       .message = "This rule cannot be checked, since the snapshot was taken without it, or "
                  "with other thresholds or another checker.",
       .fix = "Check the profile itself, or take a new snapshot with these rules.",
       .advice_key = rule.advice_key},
      &rule,
      true};
}

void CondenseUnchecked(std::vector<Draft>& drafts) {
  const auto unchecked = std::ranges::stable_partition(drafts, [](const Draft& each) {
    return !each.rule->built_in || each.finding.subject != kUnchecked;
  });
  if (unchecked.size() < 2) return;
  Draft gravest =
      *std::ranges::max_element(unchecked, {}, [](auto& each) { return each.finding.severity; });
  gravest.finding.message = fmt::format(
      "This rule and {} more of the skipped ones cannot be checked, since the snapshot was taken "
      "without them, or with other thresholds.",
      unchecked.size() - 1);
  drafts.erase(unchecked.begin(), unchecked.end());
  drafts.push_back(std::move(gravest));
}

}  // namespace proflint
