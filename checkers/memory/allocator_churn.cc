#include "proflint/detail/estimates.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::memory {

using namespace sdk;

namespace {

void CheckAllocatorChurn(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet frees = timeline.Steady(Role::kFree).Foreground();
  EventSet calls = timeline.Steady(Role::kAllocate).Foreground() | frees;
  // TFLite prepares the body of a loop or branch in every run, whatever the shapes.
  if (timeline.facts().framework == "tflite" && timeline.Names({"WHILE", "IF"}).empty()) {
    calls = calls | timeline.SteadyNamed({"AllocateTensors*"});
  }
  // The one step of a profile of averages stands for every run.
  if (calls.empty() || (calls.Steps() < run.Number("min_steps") && !timeline.facts().averaged)) {
    return;
  }
  // A release waits for the device, which then runs dry.
  Finding finding =
      Describe(calls, AllOf(timeline, ExposedTime(calls) | detail::BubbleTime(frees)));
  const EventSet emptying = timeline.SteadyNamed({"torch*: empty_cache"});
  if (!emptying.empty() && !frees.empty()) {
    finding.variant = "empty_cache";
    finding.location = UserLocation(emptying);
  }
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "memory/allocator-churn",
                  .check = CheckAllocatorChurn,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_steps:number",
                  .values = "calls time_ns time_share"});

}  // namespace
}  // namespace proflint::checkers::memory
