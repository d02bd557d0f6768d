#include "engine/advisor/stale_rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace proflint {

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

Draft UncheckedFinding(const Rule& rule) {
  const Severity gravest =
      rule.severity.fixed.value_or(rule.severity.most.value_or(Severity::kError));
  return {{.rule = rule.id,
           .subject = "(not checked)",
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

}  // namespace proflint
