#include "engine/analysis/step_finder.h"

#include <algorithm>

namespace proflint {

StepFinder::StepFinder(const StepPlan& plan, Interval Step::* part, TrackId only_track) {
  for (size_t at = 0; at < plan.steps.size(); ++at) {
    const Step& step = plan.steps[at];
    if (only_track == kNone || step.track == only_track) {
      steps_.emplace_back(step.*part, static_cast<int32_t>(at));
    }
  }
}

int32_t StepFinder::Search(int64_t time_ns) {
  const auto after = std::ranges::partition_point(
      steps_, [&](const auto& step) { return step.first.start_ns <= time_ns; });
  if (after == steps_.begin()) return kNone;
  last_ = after - steps_.begin() - 1;
  // An event of no length may lie on a step's very end.
  return time_ns <= steps_[last_].first.end_ns ? steps_[last_].second : kNone;
}

}  // namespace proflint
