#pragma once

#include <vector>

#include "engine/analysis/handovers.h"
#include "engine/analysis/step_plan.h"
#include "engine/model/profile.h"
#include "proflint/vocabulary.hpp"

namespace proflint {

using sdk::Activity;
using sdk::Workload;

// What each event is for, and what kind of job they make together.
struct Activities {
  std::vector<Activity> of_event;  // Launched work has its launcher's.
  Workload workload = Workload::kUnset;
};

Activities FindActivities(const Profile& profile, const StepPlan& plan, const Handovers& handovers);

}  // namespace proflint
