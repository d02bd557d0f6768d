// Host code that waits for the device, which then goes idle. A rule for each reason to wait.

#include <algorithm>
#include <array>

#include "proflint/sdk.hpp"

namespace proflint::checkers::sync {
namespace {

using namespace sdk;

enum Reason : uint8_t { kScalarRead, kShape, kBlockingCopy, kExplicit, kReasons };

// The copy to or from the host that a call starts; or none.
Event CopyOf(Event call) {
  const auto launched = call.timeline().LaunchedBy(call.id(), call.id() + 1);
  if (launched.empty() || call.role() != Role::kCopyCall) return {};
  const Event copy = call.timeline()[launched[0]];
  return copy.role() == Role::kDeviceToHost || copy.role() == Role::kHostToDevice ? copy : Event();
}

// The copy that was started just before a wait; or none.
Event CopyBefore(Event wait) {
  constexpr int64_t kAtOnceNs = 50'000;
  if (wait.id() == 0) return {};
  const Event call = wait.timeline()[wait.id() - 1];
  const bool next_to = call.parent() == wait.parent() && call.track() == wait.track();
  return next_to && wait.start_ns() - call.end_ns() <= kAtOnceNs ? CopyOf(call) : Event();
}

// Each wait is the widest event that the user would remove: the operator that reads a value, and
// not the copy and the wait inside it.
struct Waits {
  explicit Waits(const Run& run) {
    using enum Role;
    constexpr int64_t kScalarBytes = 8;
    const Timeline& timeline = Timeline::Of(run);
    const Column bytes = timeline.Column("bytes");
    const NameSet shapes = timeline.Tagged("sized_by_data"), reads = timeline.Tagged("scalar_read");
    const NameSet copies = timeline.Tagged("tensor_copy");
    const auto add = [&](Reason reason, Event event) { by_reason[reason].push_back(event.id()); };
    const auto sort = [&](Event wait, Event copy) {
      // Other rules explain a wait inside these.
      if (wait.Inside({kCompile, kCheckpoint, kAllocate, kFree, kCollective, kInput})) return;
      if (const Event op = wait.Outermost(shapes)) return add(kShape, op);
      if (const Event op = wait.Outermost(reads)) return add(kScalarRead, op);
      if (const Event op = wait.Outermost(copies)) return add(kBlockingCopy, op);
      if (!copy) return add(kExplicit, wait);
      const bool scalar = bytes.Int(copy.id(), INT64_MAX) <= kScalarBytes;
      add(scalar && copy.role() == kDeviceToHost ? kScalarRead : kBlockingCopy, wait);
    };
    const NameSet only_enqueues = timeline.Tagged("asynchronous_copy");
    for (const Event call : timeline.Steady(kCopyCall)) {
      const Event copy = CopyOf(call);
      if (!copy || copy.end_ns() > call.end_ns()) continue;
      // A copy into pageable memory blocks even in an asynchronous call.
      if (copy.role() == kDeviceToHost || !only_enqueues(call)) sort(call, copy);
    }
    const NameSet for_stream = timeline.Tagged("stream_wait");
    for (const Event wait : timeline.Steady(kSync)) {
      if (!wait.on_device()) sort(wait, for_stream(wait) ? CopyBefore(wait) : Event());
    }
    for (const Event op : timeline.Steady(timeline.Tagged("waits_for_size"))) {
      if (!EventSet(timeline, {op.id()}).DeviceWork().empty()) add(kShape, op);
    }
  }

  std::array<std::vector<EventId>, kReasons> by_reason;
};

// Nothing follows the wait with which the profiler stops, or a run fetches its last result.
bool PrecedeWork(const EventSet& waits) {
  const Timeline& timeline = waits.timeline();
  const int64_t first_end_ns = waits.ByStart()[0].end_ns();
  return std::ranges::any_of(timeline.lanes(), [&](const Timeline::Lane& lane) {
    return lane.device && timeline[lane.end - 1].start_ns() > first_end_ns;
  });
}

bool Recur(const EventSet& waits) {
  constexpr int kFewestSteps = 3;
  return waits.InMostSteps() || waits.Steps() >= kFewestSteps;
}

bool CopiesToDevice(Event wait) {
  const Event before = wait.role() == Role::kSync ? CopyBefore(wait) : Event();
  const EventSet work = EventSet(wait.timeline(), {(before ? before : wait).id()}).DeviceWork();
  return !work.Where([](Event copy) { return copy.role() == Role::kHostToDevice; }).empty();
}

void ReportSite(const Run& run, Reason reason, const Group& site) {
  const Timeline& timeline = Timeline::Of(run);
  Finding finding = Describe(site.events, DropWait(site.events));
  const Event longest = site.events.Longest(1)[0], op = longest.OutermostOp();
  AddValues(finding, {{"name", (op ? op : longest).name()},
                      {"wait_ns", timeline.PerStep(site.events.TotalNs())}});
  for (Row& row : LongestRows(site.events)) finding.evidence.push_back(std::move(row));
  finding.subject = site.key;
  if (reason == kBlockingCopy && CopiesToDevice(longest)) finding.variant = "to_device";
  if (reason == kExplicit && op && op != longest) finding.variant = "in_operator";
  // Inference may need each result before it can go on.
  if (timeline.facts().workload != Workload::kTraining) finding.most_severity = Severity::kWarning;
  run.Report(finding);
}

// One finding for each call site. Sites too small to be reported alone are put together.
template <Reason kReason>
void CheckWaits(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet waits(timeline, run.Shared<Waits>("sync/waits").by_reason[kReason]);
  EventSet small(timeline);
  for (const Group& site : GroupByCallSite(waits.Foreground().Outermost())) {
    if (!Recur(site.events) || !PrecedeWork(site.events)) continue;
    if (timeline.Share(DropWait(site.events).claims) >= run.Share("min_site")) {
      ReportSite(run, kReason, site);
    } else {
      small = small | site.events;
    }
  }
  if (!small.empty()) ReportSite(run, kReason, {"other call sites", small});
}

constexpr Checker Declare(const char* name, void (*check)(const Run&)) {
  return {name, check, PROFLINT_TIMELINE_VIEWS, "min_site:percent"};
}

PROFLINT_CHECKER(Declare("sync/scalar-read", CheckWaits<kScalarRead>));
PROFLINT_CHECKER(Declare("sync/data-dependent-shape", CheckWaits<kShape>));
PROFLINT_CHECKER(Declare("sync/blocking-copy", CheckWaits<kBlockingCopy>));
PROFLINT_CHECKER(Declare("sync/explicit-wait", CheckWaits<kExplicit>));

}  // namespace
}  // namespace proflint::checkers::sync
