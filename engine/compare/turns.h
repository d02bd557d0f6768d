#pragma once

#include <cstddef>
#include <vector>

#include "engine/model/report.h"

// What two programs' turns on one machine show. docs/gate.md gives the method.
namespace proflint {

// Fewer give no interval.
inline constexpr size_t kFewestTurns = 4;

// The interval holds however often it is looked at. It needs kFewestTurns.
TimedChange EstimateChange(std::vector<Turn> turns);
// kUnsure until a slowdown is shown, or one of `threshold` is ruled out.
Comparison::Outcome OutcomeOf(const TimedChange& timed, double threshold);

}  // namespace proflint
