#pragma once

#include "proflint/sdk.hpp"

// The checkers of host work that holds up the step.
namespace proflint::checkers::host {

using namespace sdk;

// The intervals of `time` that are at least `dur_ns` long.
inline Intervals Stretches(const Intervals& time, int64_t dur_ns) {
  std::vector<Interval> stretches;
  for (const Interval& part : time) {
    if (Length(part) >= dur_ns) stretches.push_back(part);
  }
  return Intervals(std::move(stretches));
}

// Whether the pauses mostly strike Python functions with no slow work of their own, as when the
// thread loses its core or the interpreter's lock.
bool AreInterruptions(const Timeline& timeline, const Intervals& pauses);

}  // namespace proflint::checkers::host
