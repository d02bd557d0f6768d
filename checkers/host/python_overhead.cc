// Host time outside any operator.

#include <algorithm>

#include "checkers/host/idle_time.h"
#include "proflint/detail/launches.hpp"
#include "proflint/detail/profiler_cost.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::host {

using namespace sdk;

namespace {

int64_t OtherNs(const Table& steps) {
  const Column steady = steps["steady"], other = steps["other_ns"];
  int64_t sum = 0;
  for (size_t row = 0; row < steps.rows(); ++row) sum += steady.Int(row) != 0 ? other.Int(row) : 0;
  return sum;
}

// The cause `other`, less the waits and the framework's dispatch that it also holds.
Intervals OutsideOperators(const Run& run, const Timeline& timeline) {
  using enum Role;
  Intervals time = TimeOfCause(run, Cause::kOther, JudgedTime(timeline)) & timeline.idle_time();
  if (timeline.facts().has_device) time = StarvedTime(run, time);
  return time - timeline.ForegroundTime(
                    {kSync, kWrapper, kAllocate, kFree, kCompiledCall, kEagerDispatch});
}

// Whether the function is there to run operators, as a backward pass is. It cannot be moved.
bool MostlyRunsOperators(const Timeline& timeline, const FrameTime& function) {
  const Intervals operators = timeline.Steady(Kind::kOp).Foreground().Time();
  int64_t running_ns = 0;
  for (const Timeline::Lane& lane : timeline.lanes()) {
    for (EventId id = lane.begin; lane.python && id < lane.end; ++id) {
      if (timeline[id].frame() == function.frame)
        running_ns += operators.Overlap(timeline[id].time());
    }
  }
  return running_ns > function.self_ns;
}

// Names the Python functions that run in the claimed time. Gives the one that has much of it, if
// any.
std::string_view AddFunctions(const Timeline& timeline, const Intervals& time, bool paused,
                              Finding& finding) {
  const std::vector<FrameTime> frames = PythonTime(timeline, time);
  finding.location = UserLocation(timeline, frames);
  const Column names = timeline.code()["name"];
  for (size_t at = 0; at < std::min(frames.size(), kListed); ++at) {
    finding.evidence.push_back({{"name", names.Text(frames[at].frame)},
                                {"time_ns", timeline.PerStep(frames[at].self_ns)}});
  }
  if (frames.empty() || 3 * frames[0].self_ns <= time.length_ns()) return {};
  if (!paused && MostlyRunsOperators(timeline, frames[0])) return {};
  AddValues(finding, {{"function", names.Text(frames[0].frame)},
                      {"function_ns", timeline.PerStep(frames[0].self_ns)}});
  return names.Text(frames[0].frame);
}

// Keras's predict() builds a dataset in each call, and neither that nor its removal is traced.
bool StartsIteratorInMostSteps(const Timeline& timeline) {
  const Column function = timeline.Column("function");
  return timeline.Steady(Role::kEagerDispatch)
      .Where([&](Event call) { return function.Text(call.id()) == "MakeIterator"; })
      .InMostSteps();
}

bool KerasDrivesPyTorch(const Timeline& timeline) {
  return !timeline.Names({"*keras/src/backend/torch/trainer.py(*"}).empty();
}

// The next step needs the optimizer's result, so no other thread can take its time away.
bool MostlyInOptimizer(const Timeline& timeline, const Intervals& time) {
  const Intervals updating = timeline.ForegroundTime({Role::kOptimizer, Role::kZeroGrad});
  return 2 * (updating & time).length_ns() > time.length_ns();
}

// One function of the user's that runs no operator, such as a simulator's step, and whose many
// short calls fill much of `time`. True if there is one.
bool ReportPlainPython(const Run& run, const Intervals& time) {
  const Timeline& timeline = Timeline::Of(run);
  // Elsewhere a call may return before its operators run.
  if (timeline.facts().format != "pytorch" || !timeline.repeats()) return false;
  const Intervals operators = timeline.Steady(Kind::kOp).Foreground().Time();
  const Column library = timeline.code()["library"];
  const EventSet calls = timeline.Steady(Kind::kPython).Foreground().Where([&](Event call) {
    return call.frame() != kNone && library.Int(call.frame()) == 0 &&
           operators.Overlap(call.time()) == 0;
  });
  const std::vector<Group> functions = GroupByName(calls.Outermost());
  if (functions.empty()) return false;
  const Intervals own = functions[0].events.Time() & time;
  Saving saving = detail::LessProfilerCost(timeline, AllOf(timeline, own)).Assumed();
  if (3 * own.length_ns() <= time.length_ns() ||
      timeline.Share(saving.per_step_ns) < run.Share("moderate")) {
    return false;
  }
  const bool slight = timeline.Share(saving.per_step_ns) < run.Share("high");
  Finding finding = Describe(functions[0].events, std::move(saving));
  AddValues(finding, {{"function", functions[0].key}});
  finding.variant = "plain_python";
  finding.evidence.clear();
  if (slight) finding.most_severity = Severity::kNote;
  run.Report(finding);
  return true;
}

void CheckPythonOverhead(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  // With neither operators nor stacks, all host time looks alike.
  if (!timeline.Has(Kind::kOp) && !timeline.Has(Kind::kPython)) return;
  const double least_share = run.Share("moderate");
  if (timeline.Share(timeline.PerStep(OtherNs(run.View("steps")))) < least_share) return;
  if (detail::LaunchCounts::Of(run).GapsAreUnreliable()) return run.Skip("lost_kernels");

  // Pauses can be taken out of the step. Some Python between operators is the price of eager mode.
  Intervals time = OutsideOperators(run, timeline);
  Intervals pauses = Stretches(time, run.Duration("min_pause"));
  const bool paused = timeline.Share(pauses) >= least_share;
  const bool interrupted = paused && AreInterruptions(timeline, pauses);
  if ((!paused || interrupted) && ReportPlainPython(run, time - pauses)) return;
  if (paused) time = std::move(pauses);
  Finding finding = Describe(timeline, detail::LessProfilerCost(timeline, AllOf(timeline, time)));
  const double share = timeline.Share(*finding.saving_ns);
  if (share == 0 || share < least_share) return;
  if (interrupted) {
    finding.variant = "interrupted";
    Bound(timeline, Severity::kNote, finding);
    return run.Report(finding);
  }
  const std::string_view function = AddFunctions(timeline, time, paused, finding);
  if (paused && AwaitsWork(timeline, time, run.Share("high"))) {
    finding.variant = "waits";
    Bound(timeline, Severity::kNote, finding);
  } else if (paused || !function.empty()) {
    finding.variant = finding.evidence.empty() ? "pauses" : "functions";
    if (StartsIteratorInMostSteps(timeline)) finding.variant = "datasets";
    if (!function.empty()) finding.variant = AwaitsThread(function) ? "other_thread" : "function";
    if (MostlyInOptimizer(timeline, time)) finding.variant = "optimizer";
    Bound(timeline, share < run.Share("high") ? Severity::kNote : MostFor(timeline, time), finding);
  } else {
    // A device that starves between kernels is the launch rules' finding, or host/device-idle's.
    if (timeline.facts().has_device && timeline.Share(timeline.idle_time()) > 0.5) return;
    if (share < run.Share("high")) return;
    // The estimate of the profiler's cost is rough, so a large one leaves doubt.
    const bool stretched =
        2 * detail::ProfilerCostNs(timeline, timeline.idle_time()) > time.length_ns();
    const bool large = share >= run.Share("scattered") && timeline.repeats() && !stretched;
    finding.most_severity = large ? Severity::kWarning : Severity::kNote;
    if (KerasDrivesPyTorch(timeline)) finding.variant = "keras_on_pytorch";
  }
  run.Report(finding);
}

PROFLINT_CHECKER(
    {.name = "host/python-overhead",
     .check = CheckPythonOverhead,
     .views = PROFLINT_TIMELINE_VIEWS " causes gaps",
     .parameters = "moderate:percent high:percent scattered:percent min_pause:duration"});

}  // namespace
}  // namespace proflint::checkers::host
