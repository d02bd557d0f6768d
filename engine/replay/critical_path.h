#pragma once

#include <vector>

#include "engine/replay/graph.h"

namespace proflint {

// By event, the part of its self time that lies on the critical path of a step of the stretch: the
// chain of last arrivals that leads to the step's end.
std::vector<int64_t> CriticalLengths(const Stretch& stretch, const Graph& graph);

// By track, when that path runs on it.
std::vector<Intervals> CriticalTimes(const Stretch& stretch, const Graph& graph);

}  // namespace proflint
