// Work that falls outside compiled code, or that tunes it while the job runs.

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "proflint/detail/estimates.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::compile {

using namespace sdk;

namespace {

// `time` with its gaps of up to `longest_ns` filled in.
Intervals Bridged(const Intervals& time, int64_t longest_ns) {
  std::vector<Interval> parts;
  for (const Interval& part : time) {
    if (!parts.empty() && part.start_ns - parts.back().end_ns <= longest_ns) {
      parts.back().end_ns = part.end_ns;
    } else {
      parts.push_back(part);
    }
  }
  return Intervals(std::move(parts));
}

// Host time that other rules explain, and that compiling would not remove.
Intervals SpokenFor(const Timeline& timeline) {
  return timeline.ForegroundTime({Role::kInput, Role::kCompile, Role::kCheckpoint, Role::kGc});
}

// The operators that do the step's own work on the host.
EventSet HostOperators(const Timeline& timeline) {
  return timeline.Steady(Kind::kOp).Foreground().Where(
      [](Event op) { return op.role() != Role::kInputStage; });
}

// The Python between two eager operators goes when they are compiled, so it counts too.
void CheckEagerExecution(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(Role::kEagerDispatch)) return;
  const Column function = timeline.Column("function");
  const std::vector<uint8_t> handles_data = function.Matching([](std::string_view type) {
    return Matches(type, {"*Iterator*", "*Dataset*", "Optional*"});
  });
  const auto of_data = [&](Event call) {
    return !function.IsNull(call.id()) && handles_data[function.Code(call.id())] != 0;
  };
  const EventSet all = timeline.Steady(Role::kEagerDispatch).Foreground();
  const Intervals spoken_for = SpokenFor(timeline) | all.Where(of_data).Time();
  const EventSet calls =
      all.Where([&](Event call) { return spoken_for.Overlap(call.time()) < call.dur_ns(); });
  // Where nothing is compiled, inferred steps may be the turns of an inner loop.
  const bool all_eager =
      timeline.facts().step_origin == "inferred" && !timeline.Has(Role::kCompiledCall);
  const int steps = all_eager ? 1 : timeline.steady_steps();
  if (static_cast<double>(calls.size()) < run.Number("min_calls") * steps) return;
  Intervals time =
      (Bridged(calls.Time(), run.Duration("max_gap")) & timeline.idle_time()) - spoken_for;
  time = time - timeline.Steady(Role::kCompiledCall).Time();
  if (!timeline.facts().has_device) time = time - HostOperators(timeline).Time();
  const Saving dispatch = AllOf(timeline, std::move(time));
  const EventSet pointwise = timeline.Steady(Category::kElementwise).Where([](Event op) {
    return op.Inside({Role::kEagerDispatch});
  });
  Finding finding = Describe(calls, dispatch + detail::Faster(pointwise, run.Share("fused")));
  AddValues(finding, {{"dispatch_share", timeline.Share(dispatch.per_step_ns)}});
  if (finding.location.file.empty()) finding.scope.clear();
  if (calls.PerStep() < run.Number("min_calls")) finding.most_severity = Severity::kWarning;
  finding.evidence =
      TopGroups(GroupBy(calls, [&](Event call) { return std::string(function.Text(call.id())); }));
  run.Report(finding);
}

void CheckGraphBreaks(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(Role::kCompiledCall)) return;
  const Column function = timeline.Column("function");
  const EventSet compiled = timeline.Steady(Role::kCompiledCall);
  const EventSet regions = compiled.Where([&](Event call) { return !function.IsNull(call.id()); });
  std::set<std::pair<int32_t, int64_t>> frames_by_step;
  for (const Event region : regions)
    frames_by_step.emplace(region.step(), function.Code(region.id()));
  const int64_t frames = timeline.PerStep(std::ssize(frames_by_step));
  if (static_cast<double>(frames) <= run.Number("max_regions")) return;

  const EventSet entries = timeline.SteadyNamed({"TorchDynamo Cache Lookup", "Pregraph bytecode"});
  const Intervals span = Bridged(regions.Time() | entries.Time(), run.Duration("max_gap"));
  const EventSet collectives =
      timeline.Steady(Role::kCollectiveCall).Outermost().Where([&](Event call) {
        return span.Contains(call.start_ns());
      });
  if (static_cast<double>(frames - timeline.PerStep(std::ssize(collectives))) <=
      run.Number("max_regions"))
    return;

  // Generated kernels leave no event, so a region's own time is overhead only where its graph is
  // marked.
  const EventSet graphs = compiled - regions;
  const Intervals work = (graphs.empty() ? regions : graphs).Time() |
                         (HostOperators(timeline) - regions - entries).Time();
  const Intervals overhead = ((span - work) | entries.Time()) - SpokenFor(timeline);
  Finding finding = Describe(regions, AllOf(timeline, overhead & timeline.idle_time()));
  finding.evidence.clear();
  AddValues(finding, {{"regions", frames}});
  run.Report(finding);
}

// A convolution that is being tuned runs each candidate and waits to time it.
EventSet TunedConvolutions(const Timeline& timeline, double least_kernels) {
  const auto convolves = [](Event event) {
    return event.kind() == Kind::kOp && event.category() == Category::kConvolution;
  };
  std::map<EventId, int> waits;
  for (const Event wait : timeline.Steady(Role::kSync)) {
    const Event op = wait.Enclosing(convolves);
    if (op && !op.Inside({Role::kCompile})) ++waits[op.id()];
  }
  std::vector<EventId> ids;
  for (const auto& [id, count] : waits) {
    if (count < 2) continue;
    std::set<int32_t> kernels;
    for (const EventId launched : timeline.LaunchedBy(id, timeline[id].DescendantsEnd())) {
      if (timeline[launched].kind() == Kind::kKernel)
        kernels.insert(timeline[launched].name_code());
    }
    if (static_cast<double>(kernels.size()) >= least_kernels) ids.push_back(id);
  }
  return EventSet(timeline, std::move(ids));
}

void CheckAutotuneInStep(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet tuned = (TunedConvolutions(timeline, run.Number("min_kernels")) |
                          timeline.SteadyNamed({"cudnnFind*"}))
                             .Outermost();
  if (tuned.Steps() < run.Number("min_steps")) return;
  // The winner still has to run, and the first wait also covers the work that was queued before.
  const EventSet trials = tuned.DeviceWork();
  const Intervals tuning = tuned.Time() & timeline.steady_time();
  Saving saving = AllOf(timeline, (tuning & timeline.idle_time()) | (tuning & trials.Time()));
  const int64_t kept_ns = timeline.PerStep(trials.MedianNs() * std::ssize(tuned));
  const int64_t saving_ns = saving.per_step_ns - kept_ns;
  Finding finding = Describe(tuned, std::move(saving).AtMost(saving_ns));
  AddValues(finding, {{"searches", tuned.size()}, {"steps", tuned.Steps()}});
  run.Report(finding);
}

void CheckCallback(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet all = timeline.Steady(Role::kCallback).Foreground().Where([](Event callback) {
    return !callback.Inside({Role::kInput, Role::kInputStage});
  });
  if (all.empty()) return;
  // The Python tracer shows the same calls a second time.
  const EventSet ops = all.Where([](Event callback) { return callback.kind() != Kind::kPython; });
  const EventSet callbacks = (ops.empty() ? all : ops).Outermost();
  Intervals time = ExposedTime(callbacks) - SpokenFor(timeline);
  // On a CPU, other branches of the graph may run meanwhile.
  if (!timeline.facts().has_device)
    time = time - (HostOperators(timeline) - callbacks.WithDescendants()).Time();
  Saving saving = AllOf(timeline, std::move(time));
  if (timeline.Share(saving.per_step_ns) < run.Share("moderate")) return;
  Finding finding = Describe(callbacks, std::move(saving));
  const std::string name = GroupByName(callbacks).front().key;
  if (Matches(name, {"Print*", "debug_*"})) finding.variant = "prints";
  if (finding.evidence.size() == 1) finding.evidence.clear();
  AddValues(finding, {{"name", name}});
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "compile/eager-execution",
                  .check = CheckEagerExecution,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_calls:number max_gap:duration fused:percent"});

PROFLINT_CHECKER({.name = "compile/graph-breaks",
                  .check = CheckGraphBreaks,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "max_regions:number max_gap:duration"});

PROFLINT_CHECKER({.name = "compile/autotune-in-step",
                  .check = CheckAutotuneInStep,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_kernels:number min_steps:number"});

PROFLINT_CHECKER({.name = "host/callback",
                  .check = CheckCallback,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "moderate:percent"});

}  // namespace
}  // namespace proflint::checkers::compile
