// Host code that waits for the device, which then runs dry.

#include <algorithm>
#include <array>

#include "proflint/detail/estimates.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::sync {

using namespace sdk;

namespace {

enum Reason : uint8_t { kScalarRead, kShape, kBlockingCopy, kExplicit, kReasons };

// Sorts the host's waits by what it waits for. Each wait is the widest event that the user would
// remove: `aten::item`, and not the copy and the wait inside it.
class Waits {
 public:
  static const Waits& Of(const Run& run) { return run.Shared<Waits>("sync/waits"); }

  explicit Waits(const Run& run)
      : timeline_(Timeline::Of(run)),
        bytes_(timeline_.Column("bytes")),
        scalar_reads_(
            timeline_.Names({"aten::item", "aten::_local_scalar_dense", "aten::is_nonzero",
                             "aten::equal", "np.asarray(jax.Array)", "__float__", "__int__",
                             "__bool__", "__array__", "item", "tolist"})),
        shapes_(timeline_.Names({"aten::nonzero", "aten::masked_select", "aten::unique*",
                                 "aten::_unique*", "aten::repeat_interleave", "aten::bincount"})),
        copies_(timeline_.Names({"aten::copy_"})) {
    for (const Event call : timeline_.Steady(Role::kCopyCall)) {
      if (Blocks(call)) Sort(call, call);
    }
    for (const Event wait : timeline_.Steady(Role::kSync)) {
      if (!wait.on_device()) Sort(wait, CopyJustBefore(wait));
    }
    for (const Event op : timeline_.SteadyNamed({"Where", "Unique", "UniqueV2"})) {
      if (op.kind() == Kind::kOp && !WorkOf(op).empty()) by_reason_[kShape].push_back(op.id());
    }
  }

  EventSet For(Reason reason) const {
    return EventSet(timeline_, by_reason_[reason]).Foreground().Outermost();
  }

 private:
  static constexpr int64_t kScalarBytes = 8;

  EventSet WorkOf(Event host) const { return EventSet(timeline_, {host.id()}).DeviceWork(); }

  Event CopyOf(Event call) const {
    const auto launched = timeline_.LaunchedBy(call.id(), call.id() + 1);
    return launched.empty() ? Event() : timeline_[launched[0]];
  }

  // A download into pageable memory blocks even in an Async call. Fills and copies within the
  // device never do.
  bool Blocks(Event call) const {
    const Event copy = CopyOf(call);
    if (!copy || copy.end_ns() > call.end_ns()) return false;
    return copy.role() == Role::kDeviceToHost ||
           (copy.role() == Role::kHostToDevice && !Matches(call.name(), "*Async*"));
  }

  Event CopyJustBefore(Event wait) const {
    constexpr int64_t kAtOnceNs = 50'000;
    if (wait.id() == 0 || !Matches(wait.name(), "*StreamSynchronize*")) return {};
    const Event call = timeline_[wait.id() - 1];
    if (call.role() != Role::kCopyCall || call.parent() != wait.parent() ||
        call.track() != wait.track() || wait.start_ns() - call.end_ns() > kAtOnceNs) {
      return {};
    }
    const Event copy = CopyOf(call);
    return copy && (copy.role() == Role::kDeviceToHost || copy.role() == Role::kHostToDevice)
               ? call
               : Event();
  }

  void Sort(Event wait, Event copy_call) {
    using enum Role;
    // Other rules explain a wait inside these.
    if (wait.Inside({kCompile, kCheckpoint, kAllocate, kFree, kCollective, kInput})) return;
    const auto add = [&](Reason reason, Event event) { by_reason_[reason].push_back(event.id()); };
    if (const Event op = wait.Outermost(shapes_)) return add(kShape, op);
    if (const Event op = wait.Outermost(scalar_reads_)) return add(kScalarRead, op);
    if (const Event op = wait.Outermost(copies_)) return add(kBlockingCopy, op);
    if (!copy_call) return add(kExplicit, wait);
    const Event copy = CopyOf(copy_call);
    const bool scalar = copy.role() == Role::kDeviceToHost &&
                        bytes_.Int(copy.id(), kScalarBytes + 1) <= kScalarBytes;
    add(scalar ? kScalarRead : kBlockingCopy, wait);
  }

  const Timeline& timeline_;
  Column bytes_;
  NameSet scalar_reads_, shapes_, copies_;

  std::array<std::vector<EventId>, kReasons> by_reason_;
};

// Nothing follows the wait with which the profiler stops, or a run fetches its last result.
bool PrecedeWork(const EventSet& waits) {
  const Timeline& timeline = waits.timeline();
  int64_t first_end_ns = INT64_MAX;
  for (const Event wait : waits) first_end_ns = std::min(first_end_ns, wait.end_ns());
  return std::any_of(timeline.lanes().begin(), timeline.lanes().end(),
                     [&](const Timeline::Lane& lane) {
                       return lane.device && timeline[lane.end - 1].start_ns() > first_end_ns;
                     });
}

std::string HowOften(const EventSet& waits) {
  const auto steps = static_cast<size_t>(waits.timeline().steady_steps());
  const size_t each = (waits.size() + steps / 2) / steps;
  if (waits.size() < steps) return "in most steps";
  return (each == 1 ? "once" : each == 2 ? "twice" : std::to_string(each) + " times") + " a step";
}

// What the wait copies, if it does.
std::string DirectionOf(Event wait) {
  const Timeline& timeline = wait.timeline();
  std::vector<EventId> calls = {wait.id()};
  if (wait.role() == Role::kSync && wait.id() > 0) calls.push_back(wait.id() - 1);
  for (const Event work : EventSet(timeline, std::move(calls)).DeviceWork()) {
    if (work.role() == Role::kHostToDevice) return "upload";
  }
  return "download";
}

void ReportSite(const Run& run, Reason reason, const Group& site, Saving saving) {
  const Timeline& timeline = Timeline::Of(run);
  Finding finding = Describe(site.events, std::move(saving));
  const Event longest = site.events.Longest(1)[0];
  const Event op = longest.OutermostOp();
  AddValues(finding, {{"often", HowOften(site.events)},
                      {"name", (op ? op : longest).name()},
                      {"wait_ns", timeline.PerStep(site.events.TotalNs())}});
  finding.subject = site.key;
  if (reason == kBlockingCopy) finding.variant = DirectionOf(longest);
  if (reason == kExplicit && op && op != longest) finding.variant = "in_operator";
  // Inference may need each result before it can go on.
  if (!timeline.Has(Role::kBackward)) finding.most_severity = Severity::kWarning;
  run.Report(finding);
}

// One finding for each call site. Sites too small to be reported alone are put together.
template <Reason kReason>
void CheckWaits(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const double least_share = run.Share("min_site");
  std::vector<EventId> small;
  for (const Group& site : GroupByCallSite(Waits::Of(run).For(kReason))) {
    if (!site.events.InMostSteps() || !PrecedeWork(site.events)) continue;
    Saving saving = detail::Bubbles(site.events);
    if (timeline.Share(saving.per_step_ns) >= least_share) {
      ReportSite(run, kReason, site, std::move(saving));
    } else {
      small.insert(small.end(), site.events.ids().begin(), site.events.ids().end());
    }
  }
  if (small.empty()) return;
  const Group rest = {"other call sites", EventSet(timeline, std::move(small))};
  ReportSite(run, kReason, rest, detail::Bubbles(rest.events));
}

constexpr Checker Declare(const char* name, void (*check)(const Run&)) {
  return {.name = name,
          .check = check,
          .views = PROFLINT_TIMELINE_VIEWS,
          .parameters = "min_site:percent"};
}

PROFLINT_CHECKER(Declare("sync/scalar-read", CheckWaits<kScalarRead>));

PROFLINT_CHECKER(Declare("sync/data-dependent-shape", CheckWaits<kShape>));

PROFLINT_CHECKER(Declare("sync/blocking-copy", CheckWaits<kBlockingCopy>));

PROFLINT_CHECKER(Declare("sync/explicit-wait", CheckWaits<kExplicit>));

}  // namespace
}  // namespace proflint::checkers::sync
