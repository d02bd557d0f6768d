// A device that finishes each kernel before the host has launched the next.

#include <algorithm>

#include "proflint/detail/profiler_cost.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::launch {
namespace {

using namespace sdk;

// When the host runs one short operator after another, as when it walks a model's tensors. A gap
// that is full of that is as much the cost of dispatch as many short gaps are.
Intervals DispatchTime(const Timeline& timeline) {
  constexpr int64_t kLongestTurnNs = 200'000;
  std::vector<Interval> turns;
  for (const Timeline::Lane& lane : timeline.lanes()) {
    if (lane.python || lane.device || lane.background) continue;
    for (EventId id = lane.begin + 1; id < lane.end; ++id) {
      const Interval turn = {timeline[id - 1].start_ns(), timeline[id].start_ns()};
      if (Length(turn) > kLongestTurnNs) continue;
      if (turns.empty() || turns.back().end_ns != turn.start_ns) turns.push_back(turn);
      turns.back().end_ns = turn.end_ns;
    }
  }
  return Intervals(std::move(turns));
}

void CheckSmallKernels(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const double idle_share = timeline.Share(timeline.idle_time());
  if (idle_share < run.Share("moderate")) return;
  const Table gaps = run.View("gaps");
  const Column start = gaps["start_ns"], dur = gaps["dur_ns"];
  const Column queued = gaps["queued"], next = gaps["next"];
  const int64_t max_gap_ns = run.Duration("max_gap"), small_ns = run.Duration("small_kernel");
  const Intervals loading = timeline.ForegroundTime({Role::kInput}),
                  dispatch = DispatchTime(timeline);
  std::vector<Interval> waits;
  std::vector<EventId> late;
  for (size_t row = 0; row < gaps.rows(); ++row) {
    if (queued.Int(row) != 0 || next.IsNull(row)) continue;
    const Event work = timeline[static_cast<EventId>(next.Int(row))], launch = work.launcher();
    if (!work.steady() || !launch || launch.role() == Role::kGraphLaunch) continue;
    // The rest of the gap may lie in the next step.
    const Interval gap = {start.Int(row), work.start_ns()};
    const bool is_long = Length(gap) > max_gap_ns;
    if (is_long && (loading.Overlap(gap) > 0 || 2 * dispatch.Overlap(gap) <= Length(gap))) continue;
    waits.push_back({start.Int(row), start.Int(row) + dur.Int(row)});
    if (work.kind() == Kind::kKernel) late.push_back(work.id());
  }
  const EventSet kernels(timeline, std::move(late));
  const EventSet small = kernels.Where([&](Event kernel) {
    return kernel.dur_ns() < std::max(small_ns, kernel.launcher().dur_ns());
  });
  const Intervals waited = (Intervals(std::move(waits)) & timeline.idle_time()) - loading;
  // A small model has few kernels, and can be bound by launching them all the same.
  constexpr double kFewerIfBound = 10;
  const bool bound = timeline.Share(waited) > std::max(1 - idle_share, idle_share / 2) &&
                     2 * small.size() > kernels.size();
  const double fewest = run.Number("min_kernels");
  if (small.empty() || small.PerStep() < (bound ? fewest / kFewerIfBound : fewest)) return;
  Saving saving = detail::RemoveAllButProfiler(timeline, waited);
  if (timeline.Share(saving.exposed_ns) < run.Share("moderate")) return;

  Finding finding = Describe(kernels, std::move(saving));
  AddValues(finding, {{"small", CountPerStep(timeline, small.size())},
                      {"median_ns", kernels.MedianNs()},
                      {"gap_ns", waited.length_ns() / std::ssize(kernels)}});
  const EventSet ops = kernels.Map([](Event kernel) { return kernel.OutermostOp(); });
  if (!ops.empty()) finding.evidence = TopNames(ops);
  // Between so few kernels, much of the time is the loop's own, which no compiler removes.
  if (small.PerStep() < fewest) finding.most_severity = Severity::kWarning;
  const bool serves = timeline.facts().workload == Workload::kServing;
  if (serves) finding.variant = timeline.steps()[kernels[0].step()].phase;
  run.Report(finding);
}

PROFLINT_CHECKER(
    {.name = "launch/small-kernels",
     .check = CheckSmallKernels,
     .views = PROFLINT_TIMELINE_VIEWS " gaps",
     .parameters = "moderate:percent min_kernels:number small_kernel:duration max_gap:duration"});

}  // namespace
}  // namespace proflint::checkers::launch
