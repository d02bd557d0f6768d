#pragma once

#include "engine/analysis/activity.h"

namespace proflint {

// In a profile that records no waits for data: the times between steps in which the host shows
// nothing, and which end in the host-to-device copy of a batch.
Intervals InferInputWaits(const Profile& profile, const StepPlan& plan,
                          const Activities& activities);

}  // namespace proflint
