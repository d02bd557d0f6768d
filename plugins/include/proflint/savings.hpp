#pragma once

#include <cstdint>

#include "proflint/intervals.hpp"
#include "proflint/timeline.hpp"

namespace proflint::sdk {

// What a fix gives back in each steady step, and the time of all steady steps that it explains.
struct Saving {
  // This saving if the fix removes only `fraction` of the time, or at most `limit_ns` a step.
  Saving Times(double fraction) &&;
  Saving AtMost(int64_t limit_ns) &&;
  // This saving as one that rests on an assumption, so that its finding stops at warning.
  Saving Assumed() &&;

  // Two savings on different time. The sum rests on an assumption if its larger part does.
  friend Saving operator+(const Saving& a, const Saving& b);

  int64_t per_step_ns = 0;
  Intervals claims;
  bool assumed = false;
};

// All of `time`, which must lie in the steady steps.
Saving AllOf(const Timeline& timeline, Intervals time);

// The part of the events, within the steady steps, that no device work hides; of one event, it is
// the column `exposed_ns`. Host events count while no device works, copies and collectives while
// no compute kernel runs, and compute kernels in full. Background threads never count.
Intervals ExposedTime(const EventSet& events);
inline Saving Exposed(const EventSet& events) {
  return AllOf(events.timeline(), ExposedTime(events));
}

}  // namespace proflint::sdk
