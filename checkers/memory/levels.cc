// How much memory is in use: near the device's capacity, or more in each step.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "proflint/sdk.hpp"

namespace proflint::checkers::memory {

using namespace sdk;

namespace {

std::string DeviceName(const Run& run, int64_t device) {
  const Table devices = run.View("devices");
  if (static_cast<size_t>(device) >= devices.rows())
    return device == kNone ? "The host" : "A device";
  const std::string_view type = devices["type"].Text(device);
  const std::string number = std::to_string(devices["number"].Int(device));
  return (type == "gpu" ? "GPU " : type == "tpu" ? "TPU " : "Device ") + number;
}

// Blocks of memory, by the operator that asked for them.
class Holders {
 public:
  // The allocations of a device that are made within `made` and still live at `live_at_ns`.
  Holders(const Run& run, int64_t device, Interval made, int64_t live_at_ns)
      : timeline_(Timeline::Of(run)) {
    const Table memory = run.View("memory");
    const Column devices = memory["device"], time = memory["time_ns"], bytes = memory["bytes"],
                 released = memory["released_ns"], event = memory["event"],
                 failed = memory["failed"];
    bool any_release = false, any_matched = false;
    for (size_t row = 0; row < memory.rows(); ++row) {
      if (devices.Int(row, kNone) != device || failed.Int(row) != 0) continue;
      any_release |= bytes.Int(row) < 0;
      any_matched |= !released.IsNull(row);
      if (bytes.Int(row) <= 0 || released.Int(row, INT64_MAX) <= live_at_ns) continue;
      if (time.Int(row) < made.start_ns || time.Int(row) >= made.end_ns) continue;
      Add(event.Int(row, kNone), bytes.Int(row));
    }
    // With no addresses, every block would seem to live for ever.
    known_ = any_matched || !any_release;
    if (!known_) by_op_.clear();
  }

  bool known() const { return known_; }
  double bytes() const { return bytes_; }

  // Adds the largest holders as evidence, with their bytes over `steps`, and the largest's place.
  void AddTo(Finding& finding, int steps) const {
    std::vector<std::pair<std::string_view, Holder>> largest(by_op_.begin(), by_op_.end());
    std::ranges::stable_sort(largest, std::greater(),
                             [](const auto& each) { return each.second.bytes; });
    largest.resize(std::min(largest.size(), kListed));
    for (const auto& [name, holder] : largest) {
      finding.evidence.push_back({{"allocated_by", name}, {"bytes", holder.bytes / steps}});
    }
    if (largest.empty()) return;
    const EventSet events(timeline_, largest.front().second.events);
    finding.location = UserLocation(events);
    finding.scope = ScopeOf(events);
  }

 private:
  struct Holder {
    double bytes = 0;
    std::vector<EventId> events;
  };

  void Add(int64_t event, int64_t bytes) {
    const bool in_event = event >= 0 && event < timeline_.size();
    const Event op = in_event ? timeline_[static_cast<EventId>(event)].OutermostOp() : Event();
    Holder& holder = by_op_[op ? op.name() : "(no operator)"];
    holder.bytes += static_cast<double>(bytes);
    if (op) holder.events.push_back(op.id());
    bytes_ += static_cast<double>(bytes);
  }

  const Timeline& timeline_;
  std::map<std::string_view, Holder> by_op_;
  double bytes_ = 0;
  bool known_ = true;
};

struct Level {
  Interval host;  // Of the step.
  int64_t bytes = 0;
};

// What is in use as each steady step ends. A step with no sample keeps the level before it.
std::vector<Level> LevelsAfterSteps(const Run& run, int64_t device) {
  const Table memory = run.View("memory");
  const Column devices = memory["device"], time = memory["time_ns"],
               allocated = memory["allocated_bytes"];
  std::vector<Level> levels;
  std::optional<int64_t> level;
  size_t row = 0;
  for (const Step& step : Timeline::Of(run).steps()) {
    for (; row < memory.rows() && time.Int(row) < step.host.end_ns; ++row) {
      if (devices.Int(row, kNone) == device && !allocated.IsNull(row)) level = allocated.Int(row);
    }
    if (step.steady && level) levels.push_back({step.host, *level});
  }
  return levels;
}

// The rises of the last steps, as far back as each step's level is above that before it.
std::vector<int64_t> LastRises(const std::vector<Level>& levels) {
  std::vector<int64_t> rises;
  for (size_t at = levels.size(); at > 1 && levels[at - 1].bytes > levels[at - 2].bytes; --at) {
    rises.push_back(levels[at - 1].bytes - levels[at - 2].bytes);
  }
  return rises;
}

// Without attention there are no keys and values to keep.
bool MayBeDecoding(const Timeline& timeline) {
  return !timeline.Has(Role::kBackward) && !(timeline.Steady(Category::kAttention).empty() &&
                                             timeline.Steady(Category::kSoftmax).empty());
}

void CheckGrowthOf(const Run& run, int64_t device, int64_t capacity) {
  const Timeline& timeline = Timeline::Of(run);
  const std::vector<Level> levels = LevelsAfterSteps(run, device);
  const std::vector<int64_t> rises = LastRises(levels);
  const int steps = static_cast<int>(rises.size());
  // A level that goes up and down with the size of the batch can end on a few rises.
  if (steps == 0 || steps < run.Number("min_steps") || 2 * rises.size() < levels.size()) return;
  const int64_t rise = Median(rises);
  if (rise < run.Bytes("min_rise")) return;

  // The last step is left out: its results are still in use for good reason.
  const Interval made = {levels[levels.size() - 1 - steps].host.start_ns,
                         levels.back().host.start_ns};
  const Holders kept(run, device, made, levels.back().host.end_ns);
  // A key-value cache is replaced by a larger one in each step of decoding, so no block is kept.
  const bool replaced = kept.known() && kept.bytes() < 0.5 * static_cast<double>(rise) * steps;
  if (replaced && MayBeDecoding(timeline)) return;

  const std::string name = DeviceName(run, device);
  const int64_t room = capacity - levels.back().bytes;
  const Value steps_left = room > 0 ? Value(room / rise) : Value();
  Finding finding = {.values = {{"device", name},
                                {"rise_bytes", rise},
                                {"steps", steps},
                                {"steps_left", steps_left}},
                     .subject = device == kNone ? "host" : "device",
                     .variant = room > 0 ? "will_fill" : ""};
  if (!replaced) kept.AddTo(finding, steps);
  run.Report(finding);
}

void CheckGrowth(const Run& run) {
  // A server's caches are meant to fill.
  if (!Timeline::Of(run).facts().server.empty()) return;
  const Table peaks = run.View("memory_peaks");
  for (size_t row = 0; row < peaks.rows(); ++row) {
    CheckGrowthOf(run, peaks["device"].Int(row, kNone), peaks["capacity_bytes"].Int(row));
  }
}

void CheckNearCapacity(const Run& run) {
  const Facts& facts = Timeline::Of(run).facts();
  const Table peaks = run.View("memory_peaks");
  for (size_t row = 0; row < peaks.rows(); ++row) {
    const int64_t device = peaks["device"].Int(row, kNone);
    const int64_t failures = peaks["failures"].Int(row);
    const int64_t allocated = peaks["allocated_bytes"].Int(row);
    const int64_t reserved = peaks["reserved_bytes"].Int(row);
    const int64_t given = device == kNone ? 0 : run.Bytes("capacity");
    const int64_t capacity = given > 0 ? given : peaks["capacity_bytes"].Int(row);
    // Only PyTorch reserves as it needs. If it holds twice what it uses, that is fragmentation.
    const bool counts_reserved = facts.framework == "pytorch" && reserved / 2 < allocated;
    const int64_t peak = counts_reserved ? std::max(allocated, reserved) : allocated;
    const double share = capacity > 0 ? static_cast<double>(peak) / capacity : 0;
    // A server fills the device on purpose.
    if (failures == 0 && (share < run.Share("warning_share") || !facts.server.empty())) continue;

    const bool grave = failures > 0 || share >= run.Share("error_share");
    Finding finding = {.values = {{"device", DeviceName(run, device)},
                                  {"peak_bytes", peak},
                                  {"capacity_bytes", capacity > 0 ? capacity : Value()},
                                  {"peak_share", capacity > 0 ? share : Value()},
                                  {"failures", failures}},
                       .subject = device == kNone ? "host" : "device",
                       .variant = failures > 0 ? "failed" : "",
                       .least_severity = grave ? Severity::kError : Severity::kWarning};
    const int64_t peak_ns = peaks["time_ns"].Int(row);
    Holders(run, device, {0, peak_ns + 1}, peak_ns).AddTo(finding, 1);
    run.Report(finding);
  }
}

PROFLINT_CHECKER({.name = "memory/near-capacity",
                  .check = CheckNearCapacity,
                  .views = PROFLINT_TIMELINE_VIEWS " devices memory memory_peaks",
                  .parameters = "warning_share:percent error_share:percent capacity:bytes",
                  .values = "device peak_bytes capacity_bytes peak_share failures"});

PROFLINT_CHECKER({.name = "memory/growth",
                  .check = CheckGrowth,
                  .views = PROFLINT_TIMELINE_VIEWS " devices memory memory_peaks",
                  .parameters = "min_steps:number min_rise:bytes",
                  .values = "device rise_bytes steps steps_left"});

}  // namespace
}  // namespace proflint::checkers::memory
