// Copies between the host and a device.

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "proflint/detail/estimates.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::transfer {

using namespace sdk;

namespace {

bool IsUpload(Event copy) { return copy.role() == Role::kHostToDevice; }

// None if the whole profile is one step: then loading weights cannot be told from a step's copies.
EventSet SteadyCopies(const Timeline& timeline) {
  if (timeline.facts().step_origin == "whole") return EventSet(timeline);
  return (timeline.Steady(Role::kHostToDevice) | timeline.Steady(Role::kDeviceToHost))
      .Where([](Event copy) { return copy.on_device(); });
}

class Sizes {
 public:
  explicit Sizes(const Timeline& timeline) : bytes_(timeline.Column("bytes")) {}

  // ROCm gives the size only on the call that asked for the copy.
  std::optional<int64_t> Of(Event copy) const {
    if (!bytes_.IsNull(copy.id())) return bytes_.Int(copy.id());
    const Event call = copy.launcher();
    if (!call || call.role() != Role::kCopyCall || bytes_.IsNull(call.id())) return std::nullopt;
    return bytes_.Int(call.id());
  }

  double Total(const EventSet& copies) const {
    double bytes = 0;
    for (const Event copy : copies) bytes += static_cast<double>(Of(copy).value_or(0));
    return bytes;
  }

  // Empty if no size is known.
  std::optional<double> BytesPerSecond(const EventSet& copies) const {
    const EventSet known = copies.Where([&](Event copy) { return Of(copy).has_value(); });
    const auto time_ns = static_cast<double>(known.TotalNs());
    return time_ns > 0 ? std::optional(1e9 * Total(known) / time_ns) : std::nullopt;
  }

 private:
  Column bytes_;
};

// While no kernel runs. A copy beside a collective costs nothing more.
Intervals ExposedCopyTime(const EventSet& copies) {
  const EventSet collectives =
      copies.timeline().All(Role::kCollective).Where([](Event each) { return each.on_device(); });
  return ExposedTime(copies) - collectives.Time();
}

// The wording follows the direction that takes more time; each kind of copy is a row of evidence.
Finding DescribeCopies(const EventSet& copies, Saving saving) {
  const Timeline& timeline = copies.timeline();
  const Sizes sizes(timeline);
  Finding finding = Describe(copies, std::move(saving));
  finding.variant =
      2 * copies.Where(IsUpload).TotalNs() >= copies.TotalNs() ? "upload" : "download";
  if (copies.Longest(1)[0].name().starts_with("copy-done")) finding.variant = "offload";
  finding.evidence.clear();
  constexpr size_t kMostRows = 4;
  for (const auto& [name, alike] : GroupByName(copies)) {
    if (finding.evidence.size() == kMostRows) break;
    const std::optional<double> rate = sizes.BytesPerSecond(alike);
    const double bytes = sizes.Total(alike) / timeline.steady_steps();
    finding.evidence.push_back({{"name", name},
                                {"calls", CountPerStep(timeline, alike.size())},
                                {"time_ns", timeline.PerStep(alike.TotalNs())},
                                {"bytes", rate ? Value(bytes) : Value()},
                                {"rate_bytes_per_second", rate}});
  }
  return finding;
}

// Whether most of the time is in copies of pinned memory, on streams that run no kernels.
bool AreAlreadyAsynchronous(const EventSet& copies) {
  const Timeline& timeline = copies.timeline();
  std::set<int32_t> computing;
  for (const Event kernel : timeline.Steady(Kind::kKernel)) computing.insert(kernel.track());
  const Column memory = timeline.Column("host_memory");
  const EventSet apart = copies.Where([&](Event copy) {
    return memory.Text(copy.id()) == "pinned" && !computing.contains(copy.track());
  });
  return 2 * apart.TotalNs() > copies.TotalNs();
}

void CheckExposedCopy(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet copies = SteadyCopies(timeline);
  if (!copies.InMostSteps()) return;
  Saving saving = AllOf(timeline, ExposedCopyTime(copies));
  if (timeline.Share(saving.per_step_ns) < run.Share("min_share")) return;
  // A copy can hide only behind compute.
  const int64_t compute_ns =
      timeline.steady_time().length_ns() - timeline.no_compute_time().length_ns();
  saving = std::move(saving).AtMost(timeline.PerStep(compute_ns));
  Finding finding = DescribeCopies(copies, detail::WithinHeadroom(timeline, std::move(saving)));
  if (finding.variant == "upload" && AreAlreadyAsynchronous(copies)) finding.variant = "prefetched";
  run.Report(finding);
}

void CheckPageableMemory(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet copies = SteadyCopies(timeline);
  if (copies.empty()) return;
  const Sizes sizes(timeline);
  const Column memory = timeline.Column("host_memory");
  const int64_t min_size = run.Bytes("min_size");
  const auto large = [&](std::string_view kind, bool upload) {
    return copies.Where([&](Event copy) {
      return IsUpload(copy) == upload && sizes.Of(copy) >= min_size &&
             memory.Text(copy.id()) == kind;
    });
  };
  for (const bool upload : {true, false}) {
    const EventSet pageable = large("pageable", upload);
    if (!pageable.InMostSteps()) continue;
    const std::optional<double> slow = sizes.BytesPerSecond(pageable);
    const std::optional<double> fast = sizes.BytesPerSecond(large("pinned", upload));
    Saving saving = AllOf(timeline, ExposedCopyTime(pageable));
    saving = slow && fast ? std::move(saving).Times(1 - *slow / *fast)
                          : std::move(saving).Times(run.Share("gain")).Assumed();
    Finding finding = DescribeCopies(pageable, detail::WithinHeadroom(timeline, std::move(saving)));
    finding.subject = finding.variant;
    if (!fast) finding.variant += "_assumed";
    AddValues(finding, {{"rate_bytes", slow}, {"pinned_rate_bytes", fast}});
    run.Report(finding);
  }
}

void CheckManySmallCopies(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet copies = SteadyCopies(timeline);
  const double fewest = run.Number("min_copies");
  if (copies.empty() || copies.PerStep() < fewest) return;
  const Sizes sizes(timeline);
  const int64_t max_size = run.Bytes("max_size");
  // These copy a result that the host must have at once, which the sync rules explain.
  const NameSet reads = timeline.Names({"aten::item", "aten::_local_scalar_dense",
                                        "aten::is_nonzero", "aten::nonzero", "aten::*unique*"});
  const EventSet small = copies.Where([&](Event copy) {
    return sizes.Of(copy).value_or(max_size) < max_size && !copy.Enclosing(std::cref(reads));
  });
  if (small.PerStep() < fewest || !small.InMostSteps()) return;
  const EventSet calls = small.Map([](Event copy) { return copy.launcher(); });
  const double removed = 1 - 1 / small.PerStep();
  run.Report(DescribeCopies(
      small, AllOf(timeline, ExposedTime(calls) | ExposedCopyTime(small)).Times(removed)));
}

// The event before it with the same parent, on the same thread; or none.
Event PreviousSibling(Event event) {
  if (event.id() == 0) return {};
  const Event before = event.timeline()[event.id() - 1];
  if (before == event.parent() || before.track() != event.track()) return {};
  return before.Enclosing([&](Event each) { return each.parent() == event.parent(); });
}

void CheckHostBuiltTensor(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet uploads = SteadyCopies(timeline).Where(IsUpload);
  if (uploads.empty()) return;
  const NameSet moves = timeline.Names({"aten::to"});
  const NameSet fills =
      timeline.Names({"aten::fill_", "aten::zero_", "aten::normal_", "aten::uniform_"});
  const NameSet factories =
      timeline.Names({"aten::zeros", "aten::ones", "aten::full", "aten::rand", "aten::randn",
                      "aten::randint", "aten::arange", "aten::linspace", "aten::eye"});
  Shapes shapes(timeline);
  const auto builds_for = [&](Event maker, Event move) {
    if (!maker || !(factories(maker) || fills(maker))) return false;
    if (!timeline.LaunchedBy(maker.id(), maker.DescendantsEnd()).empty()) return false;
    const EventSet filled = EventSet(timeline, {maker.id()}).WithDescendants().Where(fills);
    return filled.empty() || shapes.Of(filled[0], 0) == shapes.Of(move, 0);
  };
  std::vector<EventId> makers, others;
  for (const Event upload : uploads) {
    const Event move = upload.Enclosing(std::cref(moves));
    if (!move || move.background() || move.Inside({Role::kInput})) continue;
    const Event maker = PreviousSibling(move);
    if (!builds_for(maker, move)) continue;
    makers.push_back(maker.id());
    others.insert(others.end(), {move.id(), upload.id()});
  }
  const EventSet made(timeline, std::move(makers));
  if (!made.InMostSteps()) return;
  run.Report(Describe(made, Exposed(made | EventSet(timeline, std::move(others)))));
}

PROFLINT_CHECKER({.name = "transfer/exposed-copy",
                  .check = CheckExposedCopy,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_share:percent",
                  .values = "calls time_ns time_share"});

PROFLINT_CHECKER({.name = "transfer/pageable-memory",
                  .check = CheckPageableMemory,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_size:bytes gain:percent",
                  .values = "calls time_ns time_share rate_bytes pinned_rate_bytes"});

PROFLINT_CHECKER({.name = "transfer/many-small-copies",
                  .check = CheckManySmallCopies,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "max_size:bytes min_copies:number",
                  .values = "calls time_ns time_share"});

PROFLINT_CHECKER({.name = "transfer/host-built-tensor",
                  .check = CheckHostBuiltTensor,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .values = "calls time_ns time_share"});

}  // namespace
}  // namespace proflint::checkers::transfer
