#pragma once

#include <vector>

#include "engine/model/profile.h"

namespace proflint {

// The ranges that mark steps, in time order: those with Role::kStep, or else one kind of those
// named like `step 3`, `Batch 12` or `train_iteration`. The timeline need not be finished, since a
// reader tells its threads apart by them.
std::vector<EventId> ChooseStepRanges(const Profile& profile);

}  // namespace proflint
