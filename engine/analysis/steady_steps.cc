#include "engine/analysis/steady_steps.h"

#include <algorithm>
#include <map>

#include "engine/base/statistics.h"

namespace proflint {
namespace {

// A leading step is warm-up if it takes this many times the median of the steps after it.
constexpr double kWarmupRatio = 1.5;
constexpr size_t kMostWarmupSteps = 16;
// A last step with less than this share of the others' work and time was cut short.
constexpr double kWholeStepShare = 0.8;
// Below this share it is only the moment between the last step() and the profiler's stop.
constexpr double kStubShare = 0.1;

// Whether a step has less than `share` of the work and of the time of the others of its phase.
bool IsUnder(const StepPlan& plan, std::span<const int64_t> work, size_t place, double share) {
  std::vector<double> lengths;
  int64_t least_work = INT64_MAX;
  for (size_t at = 0; at < plan.steps.size(); ++at) {
    if (at == place || plan.steps[at].phase != plan.steps[place].phase) continue;
    lengths.push_back(plan.steps[at].window.dur_ns());
    least_work = std::min(least_work, work[at]);
  }
  return !lengths.empty() && work[place] <= share * least_work &&
         plan.steps[place].window.dur_ns() < share * Median(lengths);
}

// The profiler may stop, or start, in the middle of a step.
void SetAsidePartialSteps(const Events& events, std::span<const StepMark> marks, StepPlan& plan) {
  if (plan.steps.size() < 2) return;
  std::vector<int64_t> work(plan.steps.size());
  for (EventId id = 0; id < events.size(); ++id) {
    const int32_t step = plan.step_of_event[id];
    if (step != kNone) work[step] += IsWork(events.kind[id]);
  }
  if (IsUnder(plan, work, plan.steps.size() - 1, kStubShare)) {
    plan.steps.pop_back();
    std::replace(plan.step_of_event.begin(), plan.step_of_event.end(),
                 static_cast<int32_t>(plan.steps.size()), kNone);
    return;
  }
  if (plan.steps.size() < 3) return;
  // A marker that leaves out part of the loop makes the last step lack that part.
  std::vector<double> unmarked, lengths;
  for (size_t at = 0; at + 1 < plan.steps.size(); ++at) {
    unmarked.push_back(plan.steps[at].marked.end_ns - marks[at].end_ns);
    lengths.push_back(plan.steps[at].window.dur_ns());
  }
  const bool lacks_part = Median(unmarked) > kStubShare * Median(lengths) &&
                          plan.steps.back().window.dur_ns() < (1 - kStubShare) * Median(lengths);
  if (lacks_part || IsUnder(plan, work, plan.steps.size() - 1, kWholeStepShare)) {
    plan.steps.back().steady = false;
  }
  // An inferred step starts where the last one ended, so the first lacks what comes between two.
  constexpr size_t kFewestToSpareOne = 5;
  const bool lacks_start =
      plan.steps.size() >= kFewestToSpareOne &&
      lengths[0] < (1 - kStubShare) * *std::min_element(lengths.begin() + 1, lengths.end());
  if (plan.origin == StepPlan::Origin::kInferred &&
      (lacks_start || IsUnder(plan, work, 0, kWholeStepShare))) {
    plan.steps.front().steady = false;
  }
}

void SetAsideWarmup(std::span<Step* const> steps) {
  for (size_t at = 0; at < std::min(steps.size() / 2, kMostWarmupSteps); ++at) {
    std::vector<double> later;
    for (const Step* step : steps.subspan(at + 1)) later.push_back(step->window.dur_ns());
    if (steps[at]->window.dur_ns() <= kWarmupRatio * Median(std::move(later))) return;
    steps[at]->warmup = true;
    steps[at]->steady = false;
  }
}

void SetAsideWarmupAndOtherPhases(std::string phase, StepPlan& plan) {
  std::map<std::string, std::vector<Step*>> phases;
  for (Step& step : plan.steps) {
    if (step.steady) phases[step.phase].push_back(&step);
  }
  const bool chosen = !phase.empty();
  int64_t most = -1;
  for (const auto& [name, steps] : phases) {
    SetAsideWarmup(steps);
    int64_t time = 0;
    for (const Step* step : steps) time += step->steady ? step->window.dur_ns() : 0;
    if (!chosen && time > most) phase = name;
    most = std::max(most, time);
  }
  for (Step& step : plan.steps) {
    step.steady = step.steady && step.phase == phase;
    plan.steady_steps += step.steady;
  }
}

}  // namespace

void ChooseSteadySteps(const Events& events, std::span<const StepMark> marks,
                       const std::string& phase, StepPlan& plan) {
  SetAsidePartialSteps(events, marks, plan);
  SetAsideWarmupAndOtherPhases(phase, plan);
}

}  // namespace proflint
