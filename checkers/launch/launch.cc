// Devices that wait because the host hands out work too slowly, or in pieces that are too small.

#include <algorithm>

#include "proflint/detail/estimates.hpp"
#include "proflint/detail/launches.hpp"
#include "proflint/detail/profiler_cost.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::launch {

using namespace sdk;

namespace {

// Whether the host runs one short operator after another all through a gap, as when it walks a
// model's tensors. That is as much the cost of dispatch as many short gaps are.
bool DispatchesThroughout(const Timeline& timeline, Interval gap) {
  constexpr int64_t kLongestTurnNs = 200'000;
  int64_t covered_ns = 0;
  for (const Timeline::Lane& lane : timeline.lanes()) {
    if (lane.python || lane.device || lane.background) continue;
    const Timeline::Lane inside = timeline.StartingIn(lane, gap);
    for (EventId id = inside.begin + 1; id < inside.end; ++id) {
      const int64_t turn_ns = timeline[id].start_ns() - timeline[id - 1].start_ns();
      if (turn_ns <= kLongestTurnNs) covered_ns += turn_ns;
    }
  }
  return 2 * covered_ns > Length(gap);
}

// The gaps that end with work which the host had yet to launch, and the kernels among that work.
struct LateLaunches {
  std::vector<Interval> waits;
  std::vector<EventId> kernels;
};

LateLaunches FindLateLaunches(const Run& run, const Timeline& timeline) {
  const Table gaps = run.View("gaps");
  const Column start = gaps["start_ns"], dur = gaps["dur_ns"];
  const Column queued = gaps["queued"], next = gaps["next"];
  const int64_t max_gap_ns = run.Duration("max_gap");
  const Intervals loading = timeline.ForegroundTime({Role::kInput});
  LateLaunches late;
  late.waits.reserve(gaps.rows());
  late.kernels.reserve(gaps.rows());
  for (size_t row = 0; row < gaps.rows(); ++row) {
    if (queued.Int(row) != 0 || next.IsNull(row)) continue;
    const Event work = timeline[static_cast<EventId>(next.Int(row))];
    const Event launch = work.launcher();
    if (!work.steady() || !launch || launch.role() == Role::kGraphLaunch) continue;
    // The rest of the gap may lie in the next step.
    const Interval gap = {start.Int(row), work.start_ns()};
    if (Length(gap) > max_gap_ns &&
        (loading.Overlap(gap) > 0 || !DispatchesThroughout(timeline, gap))) {
      continue;
    }
    late.waits.push_back({start.Int(row), start.Int(row) + dur.Int(row)});
    if (work.kind() == Kind::kKernel) late.kernels.push_back(work.id());
  }
  return late;
}

void CheckSmallKernels(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const double least_share = run.Share("moderate");
  if (timeline.Share(timeline.idle_time()) < least_share) return;
  LateLaunches late = FindLateLaunches(run, timeline);
  const EventSet kernels(timeline, std::move(late.kernels));
  const int64_t small_ns = run.Duration("small_kernel");
  const EventSet small = kernels.Where([&](Event kernel) {
    return kernel.dur_ns() < std::max(small_ns, kernel.launcher().dur_ns());
  });
  if (small.PerStep() < run.Number("min_kernels")) return;
  if (detail::LaunchCounts::Of(run).GapsAreUnreliable()) return run.Skip("lost_kernels");
  Saving saving = detail::LessProfilerCost(
      timeline, AllOf(timeline, Intervals(std::move(late.waits)) & timeline.idle_time()));
  if (small.empty() || timeline.Share(saving.per_step_ns) < least_share) return;

  const int64_t gap_ns = saving.claims.length_ns() / static_cast<int64_t>(kernels.size());
  Finding finding = Describe(kernels, std::move(saving));
  AddValues(finding, {{"small", CountPerStep(timeline, small.size())},
                      {"median_ns", kernels.MedianNs()},
                      {"gap_ns", gap_ns}});
  const EventSet ops = kernels.Map([](Event kernel) { return kernel.OutermostOp(); });
  if (!ops.empty()) finding.evidence = TopNames(ops);
  if (!timeline.facts().server.empty() && timeline.steps()[kernels[0].step()].phase == "prefill") {
    finding.variant = "prefill";
  }
  run.Report(finding);
}

// How many tensors an optimizer's step updates one by one: each gets one call of the first of these
// that the optimizer uses.
size_t TensorsUpdatedSingly(const EventSet& ops) {
  for (const std::string_view once :
       {"aten::addcdiv_", "aten::addcmul_", "aten::mul_", "aten::add_"}) {
    const size_t calls = ops.Where([once](Event op) { return op.name() == once; }).size();
    if (calls > 0) return calls;
  }
  return 0;
}

// `Optimizer.step#Adam.step` is Adam's.
std::string_view OptimizerClass(std::string_view name) {
  name.remove_prefix(name.find('#') + 1);
  return name.substr(0, name.rfind('.'));
}

void CheckEagerUpdates(const Run& run, const Timeline& timeline) {
  const Column eager = timeline.Column("eager");
  const EventSet updates = timeline.SteadyNamed({"ResourceApply*"}).Where([&](Event op) {
    return op.kind() == Kind::kOp && eager.Int(op.id()) != 0;
  });
  if (updates.empty() || updates.PerStep() < run.Number("min_tensors")) return;
  Finding finding = Describe(updates, Exposed(updates).Times(run.Share("fraction")).Assumed());
  AddValues(finding, {{"optimizer", updates[0].name()},
                      {"tensors", CountPerStep(timeline, updates.size())}});
  if (!timeline.facts().has_device) finding.most_severity = Severity::kNote;
  run.Report(finding);
}

void CheckUnfusedOptimizer(const Run& run) {
  constexpr double kHeavyOptimizer = 0.5;  // Of the step.
  const Timeline& timeline = Timeline::Of(run);
  if (timeline.facts().framework == "tensorflow") return CheckEagerUpdates(run, timeline);
  const bool has_device = timeline.facts().has_device;
  for (const Group& group : GroupByName(timeline.Steady(Role::kOptimizer))) {
    const std::string_view optimizer = OptimizerClass(group.key);
    // Adagrad is fused only on the CPU, where foreach is a plain loop.
    const bool fusable =
        Matches(optimizer, {"Adam", "AdamW", "SGD"}) || (optimizer == "Adagrad" && !has_device);
    const bool batchable = Matches(
        optimizer, {"Adadelta", "Adagrad", "Adamax", "ASGD", "NAdam", "RAdam", "RMSprop", "Rprop"});
    if (!fusable && !(batchable && has_device)) continue;
    // A step may run several optimizers of one class, some of them fused.
    const EventSet loops =
        group.events.Where([](Event call) { return TensorsUpdatedSingly(call.Children()) > 0; });
    if (loops.empty()) continue;
    const int32_t last_step = loops[loops.size() - 1].step();
    const EventSet ops =
        loops.Where([&](Event call) { return call.step() == last_step; }).Longest(1)[0].Children();
    const size_t tensors = TensorsUpdatedSingly(ops);
    Saving exposed = Exposed(loops);
    // On the CPU, fusing also spares Adam's many passes over a few large tensors, such as
    // embeddings.
    const bool heavy = !has_device && optimizer.starts_with("Adam") &&
                       timeline.Share(exposed.per_step_ns) >= kHeavyOptimizer;
    if (!heavy && static_cast<double>(tensors) < run.Number("min_tensors")) continue;
    Finding finding = Describe(loops, std::move(exposed).Times(run.Share("fraction")).Assumed());
    AddValues(finding, {{"optimizer", optimizer},
                        {"tensors", tensors},
                        {"ops", ops.size()},
                        {"option", fusable ? "fused" : "foreach"}});
    finding.subject = optimizer;
    finding.evidence.clear();
    // On the CPU the loop is PyTorch's default.
    if (!has_device) finding.most_severity = Severity::kNote;
    run.Report(finding);
  }
}

void CheckZeroGradFill(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  // A captured graph needs its gradients to stay where they are.
  if (timeline.Has(Role::kGraphLaunch)) return;
  const NameSet fills = timeline.Names({"aten::zero_", "aten::_foreach_zero_"});
  EventSet calls = timeline.Steady(Role::kZeroGrad).Where([&](Event call) {
    return !call.Children().Where(fills).empty();
  });
  // model.zero_grad(), or a loop over p.grad.zero_(), leaves no range around its fills.
  const bool bare = !timeline.Has(Role::kZeroGrad) && timeline.Has(Role::kBackward);
  if (bare) calls = timeline.Steady(fills).Where([](Event op) { return op.OutermostOp() == op; });
  if (calls.empty()) return;
  // A gradient that exists is added to; one that is None is only assigned.
  const NameSet accumulates = timeline.Names({"*AccumulateGrad"});
  const EventSet adds = timeline.SteadyNamed({"aten::add_"}).Where([&](Event add) {
    return add.parent() && accumulates(add.parent());
  });
  const size_t tensors = calls.WithDescendants().Where(timeline.Names({"aten::zero_"})).size();
  if (bare && adds.size() != calls.size()) return;
  // Further adds accumulate micro-batches, and would stay.
  const bool adds_go = tensors == 0 || adds.size() <= tensors;
  const Saving work = detail::Faster(adds_go ? calls | adds : calls, 1);
  run.Report(Describe(calls, work + AllOf(timeline, ExposedTime(calls) - work.claims)));
}

// A full queue also makes launches slow, but then the device is busy and nothing is exposed.
void CheckSlowCall(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet launches = timeline.Steady(Role::kLaunch).Where([](Event launch) {
    return launch.kind() == Kind::kRuntime && !launch.background();
  });
  const EventSet slow = launches.LongerThan(run.Duration("min_call")).Where([&](Event launch) {
    return 2 * timeline.idle_time().Overlap(launch.time()) > launch.dur_ns() &&
           timeline.profiler_time().Overlap(launch.time()) == 0;
  });
  // In a single step, loading a kernel for its first use is warm-up.
  if (slow.Steps() < 2) return;
  const int64_t usual_ns = std::min(launches.MedianNs(), run.Duration("min_call"));
  std::vector<Interval> excess;
  for (const Event launch : slow) excess.push_back({launch.start_ns() + usual_ns, launch.end_ns()});
  Finding finding = Describe(
      slow, AllOf(timeline, Intervals(std::move(excess)) & timeline.idle_time()).Assumed());
  AddValues(finding, {{"longest_ns", slow.Longest(1)[0].dur_ns()}, {"median_ns", usual_ns}});
  finding.evidence = LongestRows(slow);
  const Intervals loading = timeline.SteadyNamed({"*Function Loading", "*Module Loading"}).Time();
  if (2 * (loading & slow.Time()).length_ns() > slow.TotalNs()) finding.variant = "loading";
  run.Report(finding);
}

void CheckBlocking(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const int64_t min_kernel_ns = run.Duration("min_kernel");
  size_t judged = 0, blocked = 0;
  for (const Timeline::Lane& lane : timeline.lanes()) {
    for (EventId id = lane.begin; lane.device && id < lane.end; ++id) {
      const Event kernel = timeline[id];
      if (kernel.kind() != Kind::kKernel || kernel.dur_ns() <= min_kernel_ns) continue;
      const Event launch = kernel.launcher();
      if (!launch || launch.role() != Role::kLaunch || launch.kind() != Kind::kRuntime) continue;
      ++judged;
      // A kernel that starts before its launch shows only that the clocks disagree.
      blocked += launch.start_ns() <= kernel.start_ns() && kernel.end_ns() <= launch.end_ns();
    }
  }
  const double share =
      static_cast<double>(blocked) / static_cast<double>(std::max<size_t>(judged, 1));
  if (static_cast<double>(judged) < run.Number("min_launches") ||
      share < run.Share("min_blocked")) {
    return;
  }
  const EventSet launches = timeline.Steady(Role::kLaunch);
  Finding finding = Describe(timeline, detail::Bubbles(launches));
  AddValues(finding, {{"blocked_share", share}, {"launches", judged}});
  const bool rocm = !launches.empty() && launches[0].name().starts_with("hip");
  AddValues(finding, {{"variable", rocm ? "HIP_LAUNCH_BLOCKING" : "CUDA_LAUNCH_BLOCKING"}});
  run.Report(finding);
}

PROFLINT_CHECKER(
    {.name = "launch/small-kernels",
     .check = CheckSmallKernels,
     .views = PROFLINT_TIMELINE_VIEWS " gaps",
     .parameters = "moderate:percent min_kernels:number small_kernel:duration max_gap:duration"});

PROFLINT_CHECKER({.name = "launch/unfused-optimizer",
                  .check = CheckUnfusedOptimizer,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_tensors:number fraction:percent"});

PROFLINT_CHECKER({.name = "launch/zero-grad-fill",
                  .check = CheckZeroGradFill,
                  .views = PROFLINT_TIMELINE_VIEWS});

PROFLINT_CHECKER({.name = "launch/slow-call",
                  .check = CheckSlowCall,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_call:duration"});

PROFLINT_CHECKER({.name = "launch/blocking",
                  .check = CheckBlocking,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_kernel:duration min_launches:number min_blocked:percent"});

}  // namespace
}  // namespace proflint::checkers::launch
