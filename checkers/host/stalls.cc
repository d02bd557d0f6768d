// Host work that has no place in the loop: collecting garbage, saving, debugging checks, and
// operators that fall back to the CPU.

#include <algorithm>
#include <cmath>

#include "checkers/host/host.h"
#include "proflint/detail/estimates.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::host {

using namespace sdk;

namespace {

// Work that leaves no event still leaves a silence. With none worth a note, nothing is missed.
bool HasSilences(const Run& run, int64_t dur_ns) {
  const Timeline& timeline = Timeline::Of(run);
  const Intervals silences = TimeOfCause(run, Cause::kOther, timeline.steady_time(), dur_ns);
  return timeline.Share(silences) >= 0.01;
}

// With no stacks, torch.save(model.state_dict()) leaves a `detach` for each tensor and then a
// silence. These are the last `detach` before each such silence.
EventSet SilentSaves(const Timeline& timeline, int64_t min_stall_ns) {
  constexpr int kFewestTensors = 4;
  const NameSet detaches = timeline.Names({"aten::detach"});
  int run = 0;
  Event expected;
  return timeline.Steady(detaches).Foreground().Where([&](Event detach) {
    if (detach.OutermostOp() != detach || detach.Inside({Role::kCompile})) return false;
    run = detach == expected ? run + 1 : 1;
    expected = detach.NextSibling();
    if (!expected && !detach.parent()) return false;
    const int64_t until_ns = expected ? expected.start_ns() : detach.parent().end_ns();
    return run >= kFewestTensors && until_ns - detach.end_ns() >= min_stall_ns;
  });
}

Interval SilenceAfter(Event event) {
  const Event next = event.NextSibling();
  return {event.end_ns(), next ? next.start_ns() : event.parent().end_ns()};
}

// One save tells the stall, but not how often it comes.
void ReportSaves(const Run& run, const EventSet& saves, Intervals stalls, bool guessed) {
  const Timeline& timeline = saves.timeline();
  const int count = saves.Steps();
  const int64_t stall_ns = stalls.length_ns() / count;
  if (stall_ns < run.Duration("min_stall")) return;
  int32_t first = INT32_MAX, last = 0;
  for (const Event save : saves) {
    first = std::min(first, save.step());
    last = std::max(last, save.step());
  }
  const double every = count > 1 ? static_cast<double>(last - first) / (count - 1) : 1;
  Saving saving = AllOf(timeline, std::move(stalls));
  Finding finding =
      Describe(saves, std::move(saving).AtMost(static_cast<int64_t>(stall_ns / every)));
  AddValues(finding, {{"stall_ns", stall_ns}, {"every", std::llround(every)}});
  finding.variant = guessed ? "guessed" : every < 1.5 ? "each_step" : "periodic";
  if (guessed) {
    finding.evidence.clear();
    finding.most_severity = Severity::kWarning;
  }
  if (count == 1) {
    finding.variant = "once";
    finding.saving_ns.reset();
  }
  run.Report(finding);
}

// The autograd engine's own test of a node's output: isnan, any and item, straight under the node.
EventSet EngineChecks(const Timeline& timeline) {
  const NameSet follows = timeline.Names({"aten::_is_any_true", "aten::any", "aten::item"});
  std::vector<EventId> checks;
  for (const Event isnan : timeline.SteadyNamed({"aten::isnan"})) {
    if (!isnan.parent() || isnan.parent().role() != Role::kBackward) continue;
    for (Event next = isnan.NextSibling(); next && follows(next); next = next.NextSibling()) {
      checks.push_back(isnan.id());
      checks.push_back(next.id());
    }
  }
  return EventSet(timeline, std::move(checks));
}

bool IsArithmetic(Category category) {
  using enum Category;
  return category != kView && category != kCopy && category != kCast && category != kFill &&
         category != kAllocation;
}

bool RunsOnHostAlone(Event op) {
  if (op.kind() != Kind::kOp || op.role() != Role::kUnset || op.background()) return false;
  if (!IsArithmetic(op.category()) || op.OutermostOp() != op) return false;
  if (op.Inside({Role::kInput, Role::kInputStage, Role::kOptimizer, Role::kCheckpoint}))
    return false;
  return EventSet(op.timeline(), {op.id()}).DeviceWork().empty();
}

// The host's own operators between a download and the upload that follows it.
void AddRoundTrip(Event download, Event upload, std::vector<EventId>& ops) {
  const Timeline& timeline = download.timeline();
  for (const Timeline::Lane& lane : timeline.lanes()) {
    if (lane.device || lane.python) continue;
    const Timeline::Lane between =
        timeline.StartingIn(lane, {download.end_ns(), upload.start_ns()});
    for (EventId id = between.begin; id < between.end; ++id) {
      if (RunsOnHostAlone(timeline[id])) ops.push_back(id);
    }
  }
}

// Queued kernels can hide a pause, so only exposed time counts.
void CheckGcPause(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(Role::kGc)) {
    if (HasSilences(run, run.Duration("min_pause"))) run.Skip("gc_events");
    return;
  }
  const EventSet pauses = timeline.Steady(Role::kGc).Outermost();
  const EventSet long_pauses = pauses.LongerThan(run.Duration("min_pause"));
  if (long_pauses.empty()) return;
  // A collection stops every Python thread, whichever one set it off.
  Finding finding = Describe(pauses, AllOf(timeline, pauses.Time() & timeline.idle_time()));
  const Event longest = long_pauses.Longest(1)[0];
  const Location& place = finding.location = UserLocation(long_pauses);
  const bool called = Matches(longest.name(), "*collect*") && longest.kind() == Kind::kPython;
  finding.variant = called && !place.file.empty() ? "called" : "automatic";
  finding.evidence = LongestRows(long_pauses);
  AddValues(finding, {{"longest_ns", longest.dur_ns()}});
  if (long_pauses.size() == 1) finding.most_severity = Severity::kWarning;
  run.Report(finding);
}

void CheckCheckpointStall(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet saves = timeline.Steady(Role::kCheckpoint).Foreground().Outermost();
  if (!saves.empty()) {
    // Downloading the weights is part of the stall.
    return ReportSaves(run, saves, saves.Time() & timeline.no_compute_time(), false);
  }
  if (timeline.facts().format != "pytorch" || timeline.facts().has_stacks) return;
  if (!HasSilences(run, run.Duration("min_stall"))) return;
  const EventSet silent = SilentSaves(timeline, run.Duration("min_stall"));
  if (silent.Steps() < 2) return run.Skip("stacks");
  std::vector<Interval> silences;
  for (const Event detach : silent) silences.push_back(SilenceAfter(detach));
  ReportSaves(run, silent, Intervals(std::move(silences)) & timeline.idle_time(), true);
}

void CheckAnomalyDetection(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet engine = EngineChecks(timeline);
  const EventSet others = timeline
                              .SteadyNamed({"torch/fx/traceback.py(*): format_stack",
                                            "CheckNumerics*", "_check_special"})
                              .Outermost();
  const size_t nodes = engine.Map([](Event check) { return check.parent(); }).size();
  const size_t checks = nodes > 0 ? nodes : others.size();
  if (checks == 0) return;
  const bool many =
      static_cast<double>(checks) >= run.Number("min_checks") * timeline.steady_steps();
  const bool most_nodes =
      nodes > 0 && 2 * nodes >= timeline.Steady(Role::kBackward).Outermost().size();
  // JAX installs this hook only while it is debugging.
  if (!many && !most_nodes && timeline.Names({"_nan_check_posthook"}).empty()) return;

  const EventSet all = engine | others | timeline.SteadyNamed({"DebugNumericSummaryV2"});
  Intervals time = ExposedTime(all) | detail::BubbleTime(engine);
  if (timeline.facts().has_device) {
    time = time | detail::WorkTime(all);
  } else if (timeline.facts().framework == "jax") {
    // A check first waits for the step's own work.
    time = TimeOfCause(run, Cause::kOther, time);
  }
  Finding finding = Describe(all, AllOf(timeline, std::move(time)));
  AddValues(finding, {{"checks", CountPerStep(timeline, checks)}});
  if (nodes > 0 && others.empty()) finding.variant = "lower_bound";
  // The switch is set once for the whole program, so no module is to blame.
  finding.scope.clear();
  run.Report(finding);
}

void CheckCpuFallback(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  // Reading a scalar is another fault, and says nothing of where the next operator runs.
  const auto moves_tensor = [](Event copy) {
    const Event op = copy.Op();
    return !op || op.name() != "aten::_local_scalar_dense";
  };
  const std::vector<Event> copies =
      (timeline.Steady(Role::kDeviceToHost) | timeline.Steady(Role::kHostToDevice))
          .Where(moves_tensor)
          .ByStart();
  std::vector<EventId> ops, moved;
  for (size_t at = 0; at + 1 < copies.size(); ++at) {
    const Event download = copies[at], upload = copies[at + 1];
    const Interval between = {download.end_ns(), upload.start_ns()};
    if (download.role() != Role::kDeviceToHost || upload.role() != Role::kHostToDevice ||
        download.step() != upload.step() || Length(between) < run.Duration("min_op") ||
        timeline.no_compute_time().Overlap(between) < Length(between)) {
      continue;
    }
    const size_t before = ops.size();
    AddRoundTrip(download, upload, ops);
    if (ops.size() > before) moved.insert(moved.end(), {download.id(), upload.id()});
  }
  const EventSet on_host = EventSet(timeline, std::move(ops)).LongerThan(run.Duration("min_op"));
  if (!on_host.InMostSteps()) return;
  Finding finding =
      Describe(on_host, Exposed(on_host | EventSet(timeline, std::move(moved))).Assumed());
  AddValues(finding, {{"name", GroupByName(on_host)[0].key}});
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "host/gc-pause",
                  .check = CheckGcPause,
                  .views = PROFLINT_TIMELINE_VIEWS " causes",
                  .parameters = "min_pause:duration"});

PROFLINT_CHECKER({.name = "host/checkpoint-stall",
                  .check = CheckCheckpointStall,
                  .views = PROFLINT_TIMELINE_VIEWS " causes",
                  .parameters = "min_stall:duration"});

PROFLINT_CHECKER({.name = "host/anomaly-detection",
                  .check = CheckAnomalyDetection,
                  .views = PROFLINT_TIMELINE_VIEWS " causes",
                  .parameters = "min_checks:number"});

PROFLINT_CHECKER({.name = "host/cpu-fallback",
                  .check = CheckCpuFallback,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_op:duration"});

}  // namespace
}  // namespace proflint::checkers::host
