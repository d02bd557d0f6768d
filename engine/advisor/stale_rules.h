#pragma once

#include <optional>
#include <vector>

#include "engine/advisor/evaluation.h"
#include "engine/model/finding.h"

// A snapshot has no events, so a rule of `scope: rank` that is new or changed cannot run on it.
// What the rule found when the snapshot was taken still counts.
namespace proflint {

// Empty if the rank's results are those of this very rule.
std::optional<Skipped> SkipIfStale(const RuleStamp& rule, const RankSummary& rank);

// A rule that a team wrote or tuned must not pass unchecked. This stands for the gravest finding
// that it could have had.
Draft UncheckedFinding(const Rule& rule);

}  // namespace proflint
