#pragma once

#include <cstdint>

#include "engine/analysis/step_plan.h"

namespace proflint {

// The most that faster device work could take off the steady steps together: the device's busy time
// for which the host waited.
int64_t HeadroomNs(const Profile& profile, const StepPlan& plan);

}  // namespace proflint
