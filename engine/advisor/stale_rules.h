#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/advisor/evaluation.h"
#include "engine/advisor/needs.h"
#include "engine/model/finding.h"

// A snapshot has no events, so a rule of `scope: rank` that is new or changed cannot run on it.
// What the rule found when the snapshot was taken still counts.
namespace proflint {

// Empty if the rank's results are those of this very rule.
std::optional<Skipped> SkipIfStale(const RuleStamp& rule, const RankSummary& rank);

// What a team chose must not pass unchecked. If it has written, changed, tuned or switched on the
// rule since a rank was stored, this stands for the gravest finding that the rule could have had.
// What an upgrade alone changed gives none.
std::optional<Draft> UncheckedFinding(const Rule& rule, const RuleStamp& stamp,
                                      std::span<const RankSummary> ranks,
                                      const Recording& recording);

// One --select leaves out dozens of built-in rules, so the gravest of their unchecked findings
// speaks for all.
void CondenseUnchecked(std::vector<Draft>& drafts);

}  // namespace proflint
