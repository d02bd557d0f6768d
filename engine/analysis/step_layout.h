#pragma once

#include <span>

#include "engine/analysis/step_plan.h"

namespace proflint {

// Makes the plan's steps of `marks`, with their time on the host. What a loop does between two
// marks belongs to the first of them; waiting for a request belongs to neither.
void LayOutSteps(const Profile& profile, std::span<const StepMark> marks, StepPlan& plan);

}  // namespace proflint
