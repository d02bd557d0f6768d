// Operators that a graph framework dispatches one by one.

#include "checkers/compile/host_time.h"
#include "proflint/sdk.hpp"

namespace proflint::checkers::compile {
namespace {

using namespace sdk;

void CheckEagerExecution(const Run& run) {
  using enum Role;
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(kEagerDispatch)) return;
  const Intervals spoken_for =
      timeline.ForegroundTime({kInput, kCompile, kCheckpoint, kGc}) | DatasetCalls(timeline).Time();
  const EventSet calls = timeline.Steady(kEagerDispatch).Foreground().Where([&](Event call) {
    return spoken_for.Overlap(call.time()) < call.dur_ns();
  });
  // Where nothing is compiled, inferred steps may be the turns of an inner loop.
  const bool all_eager = timeline.facts().step_origin == "inferred" && !timeline.Has(kCompiledCall);
  const int steps = all_eager ? 1 : timeline.steady_steps();
  if (calls.empty() || static_cast<double>(calls.size()) < run.Number("min_calls") * steps) return;
  // The Python between two eager operators goes when they are compiled, so it counts too.
  Intervals time = IdleAround(calls, run.Duration("max_gap")) - spoken_for -
                   timeline.Steady(kCompiledCall).Time();
  if (!timeline.facts().has_device) time = time - HostOperators(timeline).Time();
  const Saving dispatch = RemoveHost(timeline, std::move(time));
  const EventSet pointwise = timeline.Steady(Category::kElementwise).Where([](Event op) {
    return op.Inside({kEagerDispatch});
  });
  Finding finding = Describe(
      calls, dispatch + Scale(timeline.facts().has_device ? pointwise.DeviceWork() : pointwise,
                              1 - run.Share("fused"))
                            .Assumed());
  AddValues(finding, {{"dispatch_share", timeline.Share(dispatch.exposed_ns)}});
  const size_t indexing = calls.Where(timeline.Tagged("indexes_array")).size();
  if (10 * indexing > 9 * calls.size()) finding.variant = "indexing";
  if (finding.location.file.empty()) finding.scope.clear();
  if (calls.PerStep() < run.Number("min_calls")) finding.most_severity = Severity::kWarning;
  const Column function = timeline.Column("function");
  finding.evidence =
      TopGroups(GroupBy(calls, [&](Event call) { return std::string(function.Text(call.id())); }));
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "compile/eager-execution",
                  .check = CheckEagerExecution,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_calls:number max_gap:duration fused:percent"});

}  // namespace
}  // namespace proflint::checkers::compile
