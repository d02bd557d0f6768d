// What an input pipeline does while the step waits for it.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "proflint/detail/input_waits.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::pipeline {

using namespace sdk;

namespace {

constexpr std::string_view kSeparator = "::";

// A tf.data stage's path runs from the consumer to itself: `Root::Prefetch::Map`.
std::string_view LastOf(std::string_view path) {
  const size_t at = path.rfind(kSeparator);
  return at == std::string_view::npos ? path : path.substr(at + kSeparator.size());
}

std::string_view ConsumerOf(std::string_view path) {
  const size_t at = path.rfind(kSeparator);
  return path.substr(0, at == std::string_view::npos ? 0 : at);
}

bool WorksAhead(std::string_view stage) {
  return Matches(stage, {"Prefetch", "Parallel*", "LegacyParallel*", "MapAndBatch", "DataService*",
                         "ParseExample*"});
}

bool OnlyPassesOn(std::string_view stage) {
  return Matches(
      stage, {"Root", "Model", "Optimize", "Options", "MaxIntraOpParallelism", "PrivateThreadPool",
              "*Take", "*Skip", "ForeverRepeat", "FiniteRepeat", "Assert*"});
}

// Whether the last stage that does anything already runs beside the consumer.
bool EndsAhead(std::string_view path) {
  while (!path.empty()) {
    const std::string_view stage = path.substr(0, path.find(kSeparator));
    if (!OnlyPassesOn(stage)) return WorksAhead(stage);
    path.remove_prefix(std::min(stage.size() + kSeparator.size(), path.size()));
  }
  return true;
}

// `Range > Map > Batch`, in the order in which it was written.
std::string AsWritten(std::string_view path) {
  std::string text;
  for (; !path.empty(); path = ConsumerOf(path)) {
    if (!Matches(LastOf(path), {"Root", "Model"}))
      text.append(text.empty() ? "" : " > ").append(LastOf(path));
  }
  return text;
}

// The stages of `events`, by path, the costliest first.
std::vector<Group> StagesOf(const EventSet& events) {
  constexpr size_t kMostStages = 256;
  const Column paths = events.timeline().Column("function");
  const EventSet stages = events.Where(
      [&](Event event) { return event.role() == Role::kInputStage && !paths.IsNull(event.id()); });
  std::vector<Group> groups =
      GroupBy(stages, [&](Event stage) { return std::string(paths.Text(stage.id())); });
  if (groups.size() > kMostStages) groups.erase(groups.begin() + kMostStages, groups.end());
  return groups;
}

void CheckNoPrefetch(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(Role::kInputStage)) return;
  const EventSet waits = detail::InputWaits(timeline);
  Intervals unbuffered, buffered;
  std::string longest;
  for (const Group& stage : StagesOf(waits.WithDescendants())) {
    if (EndsAhead(stage.key)) continue;
    // Time in a prefetch further back is a slow producer's, which one more would not mend.
    Intervals& time = LastOf(stage.key) == "Prefetch" ? buffered : unbuffered;
    time = time | stage.events.Time();
    if (stage.key.size() > longest.size()) longest = stage.key;
  }
  const Intervals loading = unbuffered - buffered;
  const EventSet slow =
      waits.Where([&](Event wait) { return 2 * loading.Overlap(wait.time()) > wait.dur_ns(); });
  Saving saving = Exposed(slow);
  const int64_t exposed_ns = saving.per_step_ns;
  if (exposed_ns == 0 || timeline.Share(exposed_ns) < run.Share("min_share")) return;
  const int64_t rest_ns = timeline.step_ns() - timeline.PerStep(slow.TotalNs());
  Finding finding = Describe(slow, std::move(saving).AtMost(rest_ns));
  finding.evidence.clear();
  finding.scope.clear();
  AddValues(finding, {{"pipeline", AsWritten(longest)}});
  run.Report(finding);
}

struct Stage {
  const Group* group = nullptr;
  Intervals awaited;  // It runs, and so does each stage between it and the waiting step.
  Intervals own;      // That, while none of its inputs runs.
};

// Follows the wait back through the pipeline, whichever threads its stages run on.
std::map<std::string_view, Stage> FollowWait(const std::vector<Group>& groups,
                                             const Intervals& waiting) {
  std::map<std::string_view, Stage> stages;
  for (const Group& group : groups) stages[group.key].group = &group;
  // A path sorts after its consumers' paths.
  for (auto& [path, stage] : stages) {
    std::string_view outer = ConsumerOf(path);
    while (!outer.empty() && !stages.contains(outer)) outer = ConsumerOf(outer);
    Stage* consumer = outer.empty() ? nullptr : &stages.at(outer);
    stage.own = stage.awaited =
        stage.group->events.Time() & (consumer != nullptr ? consumer->awaited : waiting);
    if (consumer != nullptr) consumer->own = consumer->own - stage.awaited;
  }
  return stages;
}

std::string_view KindOfStage(std::string_view stage, int64_t threads, bool runs_python) {
  if (stage == "Generator") return "generator";
  if (Matches(stage, {"TFRecord", "TextLine", "FixedLengthRecord", "CSV"})) return "reader";
  if (!Matches(stage, {"Map", "MapAndBatch", "ParallelMap*"})) return "";
  if (stage == "Map" || threads == 1) return runs_python ? "serial_python" : "serial_map";
  return runs_python ? "parallel_python" : "parallel_map";
}

void CheckTfDataStage(const Run& run, const EventSet& waits, const Intervals& waiting) {
  const Timeline& timeline = waits.timeline();
  const EventSet pipeline = timeline.All(Role::kInputStage);
  const EventSet ops = pipeline.Where([](Event event) { return event.kind() == Kind::kOp; });
  const Intervals python = ops.Where(timeline.Names({"PyFunc*", "EagerPyFunc"})).Time();
  const auto runs_python = [&](const Stage& stage) {
    return 2 * (stage.own & python).length_ns() > stage.own.length_ns();
  };
  const std::vector<Group> groups = StagesOf(pipeline);
  const std::map<std::string_view, Stage> stages = FollowWait(groups, waiting);
  const Stage* slowest = nullptr;
  for (const auto& [path, stage] : stages) {
    // A generator with no Python in it is how a distributed dataset fetches from the real pipeline.
    const std::string_view name = LastOf(path);
    if (name == "Prefetch" || OnlyPassesOn(name) || (name == "Generator" && !runs_python(stage)))
      continue;
    if (slowest == nullptr || stage.own.length_ns() > slowest->own.length_ns()) slowest = &stage;
  }
  if (slowest == nullptr) return;
  // A prefetch that waits while its input shows no work waits for a call that began unrecorded.
  const std::string_view path = slowest->group->key;
  Intervals caused = slowest->own;
  for (std::string_view outer = path; !outer.empty(); outer = ConsumerOf(outer)) {
    if (LastOf(outer) == "Prefetch" && stages.contains(outer))
      caused = caused | stages.at(outer).own;
  }
  if (slowest->own.length_ns() < caused.length_ns() / 3) caused = slowest->own;
  const EventSet& calls = slowest->group->events;
  const int64_t call_ns = calls.TotalNs() / std::ssize(calls);
  const double wait_share =
      static_cast<double>(caused.length_ns()) / static_cast<double>(waiting.length_ns());
  if (call_ns < run.Duration("min_call") || wait_share < run.Share("min_wait_share")) return;

  const int64_t threads = timeline.Column("threads").Int(calls[calls.size() - 1].id());
  Finding finding = Describe(timeline, AllOf(timeline, caused));
  finding.location = UserLocation(waits);
  finding.variant = KindOfStage(LastOf(path), threads, runs_python(*slowest));
  const EventSet held_up =
      waits.Where([&](Event wait) { return slowest->own.Overlap(wait.time()) > 0; });
  if (held_up.Steps() < 2) finding.most_severity = Severity::kWarning;
  finding.evidence = TopNames(
      ops.Where([&](Event op) { return 2 * slowest->awaited.Overlap(op.time()) > op.dur_ns(); }));
  if (finding.evidence.size() == 1) finding.evidence.clear();
  AddValues(finding, {{"stage", LastOf(path)},
                      {"pipeline", AsWritten(path)},
                      {"call_ns", call_ns},
                      {"wait_share", wait_share},
                      {"threads", threads > 0 ? Value(threads) : Value()}});
  run.Report(finding);
}

// The innermost Python function that holds enough of the wait, with all that it calls.
void CheckLoaderFunction(const Run& run, const EventSet& waits, const Intervals& waiting) {
  const Timeline& timeline = waits.timeline();
  const Column parents = timeline.code()["parent"], files = timeline.code()["file"];
  std::map<int32_t, int64_t> totals;
  for (const FrameTime& each : PythonTime(timeline, waiting)) totals[each.frame] = each.self_ns;
  const double least_ns = run.Share("min_wait_share") * static_cast<double>(waiting.length_ns());
  int32_t frame = kNone;
  // A parent's id is below its children's, so the last frame has all of its time by now.
  while (!totals.empty() && frame == kNone) {
    const auto [last, ns] = *totals.rbegin();
    totals.erase(last);
    const auto parent = static_cast<int32_t>(parents.Int(last, kNone));
    if (static_cast<double>(ns) >= least_ns && !files.Text(last).empty()) frame = last;
    if (parent != kNone && parent < last) totals[parent] += ns;
  }
  if (frame == kNone || Matches(files.Text(frame), {"*/dataloader.py", "*/_utils/fetch.py"}))
    return;
  const EventSet calls =
      timeline.Steady(Kind::kPython).Where([&](Event call) { return call.frame() == frame; });
  if (calls.empty()) return;
  const int64_t call_ns = calls.TotalNs() / std::ssize(calls);
  if (call_ns < run.Duration("min_call")) return;
  Saving saving = AllOf(timeline, calls.Time() & waiting);
  const double wait_share =
      static_cast<double>(saving.claims.length_ns()) / static_cast<double>(waiting.length_ns());
  Finding finding = Describe(calls, std::move(saving));
  finding.variant = "function";
  finding.evidence.clear();
  finding.scope.clear();
  AddValues(finding,
            {{"stage", calls[0].name()}, {"call_ns", call_ns}, {"wait_share", wait_share}});
  run.Report(finding);
}

void CheckSlowStage(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const bool has_stages = timeline.Has(Role::kInputStage);
  if (!timeline.Has(Role::kInput) || (!has_stages && !timeline.facts().has_stacks)) return;
  EventSet waits = detail::InputWaits(timeline);
  // With workers, the loading happens in other processes.
  if (!has_stages) waits = waits.Where(timeline.Names({"*_SingleProcessDataLoaderIter*"}));
  const Intervals waiting = ExposedTime(waits);
  if (waiting.empty() || timeline.Share(waiting) < run.Share("min_share")) return;
  (has_stages ? CheckTfDataStage : CheckLoaderFunction)(run, waits, waiting);
}

PROFLINT_CHECKER({.name = "input/no-prefetch",
                  .check = CheckNoPrefetch,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_share:percent"});

PROFLINT_CHECKER({.name = "input/slow-stage",
                  .check = CheckSlowStage,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_share:percent min_wait_share:percent min_call:duration"});

}  // namespace
}  // namespace proflint::checkers::pipeline
