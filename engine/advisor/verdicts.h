#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/advisor/evaluation.h"
#include "engine/model/bound.h"
#include "engine/model/finding.h"

// What rules with an `overview` key say on the overview page. `verdicts` holds one for each field,
// in order of field: the first of the highest level.
namespace proflint {

void AddVerdict(OverviewVerdict verdict, std::vector<OverviewVerdict>& verdicts);

// Of all of one rule's findings together, before folding, in the words of the largest.
std::optional<OverviewVerdict> VerdictOf(std::span<const Draft> drafts,
                                         std::optional<int64_t> step_ns);

// A rule speaks only of the fault that it knows, and of what a fix saves, but the page says where
// the step goes. So a built-in rule's thresholds also judge the causes that its field stands for.
// The field of the bottleneck is judged by all the time that the report's verdict puts down to it.
void RaiseToMeasuredCauses(const Rule& rule, const Bound& bound,
                           std::vector<OverviewVerdict>& verdicts);

}  // namespace proflint
