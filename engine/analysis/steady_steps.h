#pragma once

#include <span>
#include <string>

#include "engine/analysis/step_plan.h"

namespace proflint {

// Decides which steps rules judge by: sets aside those cut short, warm-up, and those of a phase
// other than `phase`. A stub at the end is dropped. `marks` are what the steps were laid out from.
void ChooseSteadySteps(const Events& events, std::span<const StepMark> marks,
                       const std::string& phase, StepPlan& plan);

}  // namespace proflint
