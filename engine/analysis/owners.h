#pragma once

#include <vector>

#include "engine/analysis/handovers.h"
#include "engine/model/profile.h"

namespace proflint {

// For each event, the one that it was done for, or kNone: the innermost event or Python call around
// it, or else what launched it or handed it to its thread. The events must be nested.
std::vector<EventId> FindOwners(const Events& events, const Handovers& handovers);

}  // namespace proflint
