#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "engine/analysis/step_plan.h"

namespace proflint {

// Finds the step that holds a time. It is quick for times that come in order.
class StepFinder {
 public:
  // `part` is Step::marked for a time on the host, and Step::window for one on a device.
  StepFinder(const StepPlan& plan, Interval Step::* part, TrackId only_track = kNone);

  bool empty() const { return steps_.empty(); }
  // kNone outside all steps.
  int32_t At(int64_t time_ns) {
    const bool as_before = last_ < steps_.size() && steps_[last_].first.start_ns <= time_ns &&
                           time_ns < steps_[last_].first.end_ns;
    return as_before ? steps_[last_].second : Search(time_ns);
  }

 private:
  int32_t Search(int64_t time_ns);

  std::vector<std::pair<Interval, int32_t>> steps_;
  size_t last_ = 0;
};

}  // namespace proflint
