// Convolutions that search for their best kernel in steady steps.

#include <map>

#include "proflint/sdk.hpp"

namespace proflint::checkers::compile {
namespace {

using namespace sdk;

// A convolution that is being tuned runs each candidate and waits to time it.
EventSet TunedConvolutions(const Timeline& timeline, double least_kernels) {
  std::map<EventId, int> waits;
  const EventSet waiting = timeline.Steady(Role::kSync).Map([&](Event wait) {
    const Event op = wait.Enclosing([](Event outer) {
      return outer.kind() == Kind::kOp && outer.category() == Category::kConvolution;
    });
    return op && ++waits[op.id()] > 1 ? op : Event();
  });
  return waiting.Where([&](Event op) {
    const EventSet work = EventSet(timeline, {op.id()}).DeviceWork();
    const auto tried =
        GroupByName(work.Where([](Event each) { return each.kind() == Kind::kKernel; }));
    return static_cast<double>(tried.size()) >= least_kernels && !op.Inside({Role::kCompile});
  });
}

void CheckAutotuneInStep(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet named = timeline.Steady(timeline.Tagged("searches_kernels"));
  const EventSet tuned =
      (named | TunedConvolutions(timeline, run.Number("min_kernels"))).Outermost();
  if (tuned.empty() || tuned.Steps() < run.Number("min_steps")) return;
  // The winner still has to run.
  const EventSet trials = tuned.DeviceWork();
  const double winners_ns = static_cast<double>(trials.MedianNs() * std::ssize(tuned));
  const double kept =
      trials.empty() ? 0 : std::min(1.0, winners_ns / std::max<double>(trials.TotalNs(), 1));
  Finding finding = Describe(tuned, RemoveHost(timeline, tuned.Time()) + Scale(trials, kept));
  AddValues(finding, {{"searches", tuned.size()}, {"steps", tuned.Steps()}});
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "compile/autotune-in-step",
                  .check = CheckAutotuneInStep,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_kernels:number min_steps:number"});

}  // namespace
}  // namespace proflint::checkers::compile
