// Allocations over time, and their peaks: `memory` and `memory_peaks`.

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "engine/analysis/step_finder.h"
#include "engine/analysis/timeline.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

using enum ColumnType;

Column StepsOf(const std::vector<MemorySample>& samples, const StepPlan& plan) {
  StepFinder finder(plan, &Step::marked);
  std::vector<int32_t> steps;
  steps.reserve(samples.size());
  for (const MemorySample& sample : samples) steps.push_back(finder.At(sample.time_ns));
  return Column::OwnedIds(std::move(steps));
}

// The innermost operator or range around a sample on its thread.
EventId EventAround(const Events& events, const MemorySample& sample) {
  if (sample.track == kNone) return kNone;
  constexpr int kMostHops = 256;
  EventId event = LastStarted(events, sample.track, Kind::kOp, sample.time_ns);
  for (int hops = 0; event != kNone && events.end_ns(event) < sample.time_ns; ++hops) {
    event = hops < kMostHops ? events.parent[event] : kNone;
  }
  return event;
}

std::vector<int64_t> ReleaseTimes(const std::vector<MemorySample>& samples) {
  std::vector<int64_t> released(samples.size(), kNullInt);
  absl::flat_hash_map<std::pair<int32_t, uint64_t>, size_t> live;
  for (size_t row = 0; row < samples.size(); ++row) {
    const MemorySample& sample = samples[row];
    if (sample.address == 0 || sample.failed) continue;
    // An address that is handed out again was released, even if that was not recorded.
    const std::pair block(sample.device, sample.address);
    if (const auto earlier = live.extract(block)) released[earlier.mapped()] = sample.time_ns;
    if (sample.bytes > 0) live.emplace(block, row);
  }
  return released;
}

struct Peak {
  int64_t allocated_bytes = kNullInt, reserved_bytes = kNullInt, time_ns = kNullInt;
  int64_t allocations = 0, failures = 0;
};

}  // namespace

Table BuildMemoryView(const Views& views) {
  const Profile& profile = views.profile();
  const std::vector<MemorySample>& samples = profile.memory;
  Table table(samples.size());
  using Cells = std::function<int64_t(const MemorySample&)>;
  const auto add = [&](ColumnSpec spec, const Cells& cell) {
    const bool narrow = spec.type == kId;
    table.AddLazy(std::move(spec), [&samples, cell, narrow] {
      std::vector<int64_t> cells(samples.size());
      std::ranges::transform(samples, cells.begin(), cell);
      return narrow ? Column::OwnedIds({cells.begin(), cells.end()})
                    : Column::OwnedInts(std::move(cells));
    });
  };
  add({"time_ns", kInt, "When it happened. Rows are in this order."}, &MemorySample::time_ns);
  table.AddLazy({"step", kId, "Row of `steps` that the host was in."},
                [&views, &samples] { return StepsOf(samples, views.steps()); });
  add({"device", kId, "Row of `devices`; NULL for host memory."}, &MemorySample::device);
  add({"bytes", kInt, "Size; negative for a release."}, &MemorySample::bytes);
  add({"allocated_bytes", kInt, "In use afterwards."}, &MemorySample::allocated_bytes);
  add({"reserved_bytes", kInt, "Held by the allocator afterwards, in use or not."},
      &MemorySample::reserved_bytes);
  table.AddLazy({"released_ns", kInt,
                 "When an allocation was released; NULL if never, or if the profile has no "
                 "addresses."},
                [&samples] { return Column::OwnedInts(ReleaseTimes(samples)); });
  add({"event", kId, "Innermost row of `events` around it."},
      [&profile](const auto& sample) { return EventAround(profile.events, sample); });
  add({"failed", kId, "1 if there was no room."}, &MemorySample::failed);
  return table;
}

Table BuildMemoryPeaksView(const Views& views) {
  const Profile& profile = views.profile();
  std::map<int32_t, Peak> peaks;
  for (const MemorySample& sample : profile.memory) {
    Peak& peak = peaks[sample.device];
    if (sample.allocated_bytes > peak.allocated_bytes) {
      peak.allocated_bytes = sample.allocated_bytes;
      peak.time_ns = sample.time_ns;
    }
    peak.reserved_bytes = std::max(peak.reserved_bytes, sample.reserved_bytes);
    peak.allocations += sample.bytes > 0 && !sample.failed;
    peak.failures += sample.failed;
  }
  TableBuilder table({
      {"device", kId, "Row of `devices`; NULL for host memory."},
      {"allocated_bytes", kInt, "The most in use at once."},
      {"reserved_bytes", kInt, "The most that the allocator held."},
      {"capacity_bytes", kInt, "The device's memory."},
      {"time_ns", kInt, "When the most was first in use."},
      {"allocations", kInt, "Allocations recorded."},
      {"failures", kInt, "Allocations for which there was no room."},
  });
  for (const auto& [device, peak] : peaks) {
    const int64_t capacity = device == kNone ? 0 : profile.devices[device].memory_bytes;
    table.AddRow({device, peak.allocated_bytes, peak.reserved_bytes,
                  capacity > 0 ? capacity : kNullInt, peak.time_ns, peak.allocations,
                  peak.failures});
  }
  return std::move(table).Finish();
}

}  // namespace proflint
