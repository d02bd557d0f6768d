#pragma once

#include <span>
#include <string>

#include "engine/analysis/step_plan.h"
#include "engine/analysis/step_signs.h"

namespace proflint {

// Decides which steps rules judge by: sets aside those that the recording's start or stop changed,
// warm-up, and those of a phase other than `phase`. A stub at the end is dropped. `marks` are what
// the steps were laid out from.
void ChooseSteadySteps(const Profile& profile, const StepSigns& signs,
                       std::span<const StepMark> marks, const std::string& phase, StepPlan& plan);

}  // namespace proflint
