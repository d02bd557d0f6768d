// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <cstdint>
#include <vector>

#include "proflint/timeline.hpp"

namespace proflint::sdk::detail {

// A device this busy is the limit, whether or not the host is seen to wait for it.
inline constexpr double kSaturated = 0.8;
// A runtime call that takes longer is waiting: for a full queue, a copy or the device's memory.
inline constexpr int64_t kBlockedCallNs = 50'000;

inline void AddHostWaits(const Timeline& timeline, std::vector<Interval>& waits) {
  for (const Role role :
       {Role::kSync, Role::kCopyCall, Role::kLaunch, Role::kGraphLaunch, Role::kFree}) {
    for (const Event call : timeline.All(role)) {
      if (call.background() || call.on_device()) continue;
      if (role == Role::kSync || call.dur_ns() > kBlockedCallNs) waits.push_back(call.time());
    }
  }
  for (const Step& step : timeline.steps()) waits.push_back({step.host.end_ns, step.time.end_ns});
}

// Only in PyTorch is each wait a runtime call. Elsewhere, work that had to queue shows that the
// host was ahead. So does work with no launcher, for all that we know.
inline void AddBacklog(const Timeline& timeline, std::vector<Interval>& waits) {
  const bool waits_are_recorded = timeline.facts().framework == "pytorch";
  for (const Timeline::Lane& lane : timeline.lanes()) {
    if (!lane.device) continue;
    for (EventId id = lane.begin; id < lane.end; ++id) {
      const Event work = timeline[id];
      if (!work.launcher()) {
        waits.push_back(work.time());
      } else if (!waits_are_recorded) {
        waits.push_back({work.launcher().end_ns(), work.start_ns()});
      }
    }
  }
}

// The most that faster device work could take off the steady steps together: the device's busy
// time for which the host waited.
inline int64_t MeasureHeadroom(const Timeline& timeline) {
  const int64_t steady_ns = timeline.steady_time().length_ns();
  const int64_t busy_ns = steady_ns - timeline.idle_time().length_ns();
  if (static_cast<double>(busy_ns) >= kSaturated * static_cast<double>(steady_ns)) return busy_ns;
  std::vector<Interval> waits;
  AddHostWaits(timeline, waits);
  AddBacklog(timeline, waits);
  const Intervals waiting = Intervals(std::move(waits)) & timeline.steady_time();
  return (waiting - timeline.idle_time()).length_ns();
}

}  // namespace proflint::sdk::detail
