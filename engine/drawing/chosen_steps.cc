#include "engine/drawing/chosen_steps.h"

#include <cmath>
#include <optional>

#include "engine/analysis/step_plan.h"
#include "engine/replay/replay.h"

namespace proflint {
namespace {

// Of the steps for which `score` gives a value, the first with the greatest.
int32_t BestStep(const Views& views, auto score) {
  int32_t best = kNone;
  std::optional<double> most;
  for (int32_t step = 0; step < std::ssize(views.steps().steps); ++step) {
    const std::optional<double> own = score(step, views.steps().steps[step]);
    if (own <= most) continue;
    most = own;
    best = step;
  }
  return best;
}

}  // namespace

int32_t TypicalStep(const Views& views) {
  const Replay* replay = views.replay();
  if (replay == nullptr) return kNone;
  const StepPlan& plan = views.steps();
  std::vector<std::pair<const Column*, double>> means;
  for (size_t cause = 1; cause < kCauseCount; ++cause) {
    const Column& times =
        (*views.Find("steps"))[std::string(NameOf(static_cast<Cause>(cause))) + "_ns"];
    double sum_ns = 0;
    for (size_t step = 0; step < plan.steps.size(); ++step) {
      if (plan.steps[step].steady) sum_ns += static_cast<double>(times.Int(step));
    }
    means.emplace_back(&times, sum_ns / plan.steady_steps);
  }
  return BestStep(views, [&](int32_t number, const Step& step) -> std::optional<double> {
    if (!step.steady || !replay->stretch().Holds(number)) return std::nullopt;
    double distance_ns = step.lacks_kernels ? replay->recorded_step_ns() : 0;
    for (const auto& [times, mean_ns] : means) {
      distance_ns += std::abs(static_cast<double>(times->Int(number)) - mean_ns);
    }
    return -distance_ns;
  });
}

int32_t BusiestStep(const Views& views) {
  const Column& waits = (*views.Find("steps"))["collective_ns"];
  return BestStep(views, [&](int32_t number, const Step& step) -> std::optional<double> {
    if (!step.steady) return std::nullopt;
    return step.window.dur_ns() - waits.Int(number);
  });
}

int32_t StepAround(const Views& views, Interval time) {
  return BestStep(views, [&](int32_t, const Step& step) -> std::optional<double> {
    const int64_t common_ns = Common(step.window, time).dur_ns();
    return common_ns > 0 ? std::optional<double>(common_ns) : std::nullopt;
  });
}

}  // namespace proflint
