#pragma once

#include <span>

#include "engine/analysis/activity.h"

namespace proflint {

// What kind of job this is. `stated` has the activities that the events' roles and names state.
Workload WorkloadOf(const Profile& profile, const StepPlan& plan, std::span<const Activity> stated);

// Whether an event is a matmul, a convolution or fused attention.
bool IsProduct(const Profile& profile, EventId event);

}  // namespace proflint
