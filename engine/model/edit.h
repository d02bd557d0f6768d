#pragma once

#include <vector>

#include "engine/model/intervals.h"

namespace proflint {

// A change to a run, as a fix would make it. docs/analysis.md says what each action does.
struct Edit {
  enum class Action : uint8_t { kScale, kRemove, kDropWait, kOverlap };

  Action action = Action::kScale;
  double factor = 1;            // On the length, for kScale and kOverlap.
  std::vector<int32_t> events;  // Rows of `events`, ascending. They cover what runs inside them.
  Intervals host_time;          // Whatever the host does then, without the work that it launches.
};

// No fix makes anything slower than this, and times stay far from overflow.
inline constexpr double kLargestFactor = 1000;

}  // namespace proflint
