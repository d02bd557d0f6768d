// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "proflint/timeline.hpp"

namespace proflint::sdk::detail {

// The time from which the host goes on launching but no device work is recorded, as when the
// profiler's buffer is full. It is empty in a whole profile. Nothing in it counts as idle.
Interval UntracedTime(const Timeline& timeline);

// How many of the launch calls within steps have their kernels in the profile.
struct LaunchCounts {
  static const LaunchCounts& Of(const Run& run) {
    return run.Shared<LaunchCounts>("proflint/launches");
  }
  explicit LaunchCounts(const Run& run);

  // Whether so many are missing that a gap on the device proves nothing.
  bool GapsAreUnreliable() const;

  size_t launches = 0;
  size_t lost = 0;   // Those with no kernel, before the last one that has a kernel.
  size_t early = 0;  // Kernels that start well before their launch: the clocks disagree.
};

// Fewer are the usual edge of a recording.
inline constexpr size_t kFewestUntracedLaunches = 10;
inline constexpr int64_t kClockErrorNs = 50'000;
inline constexpr size_t kLaunchesForEachLost = 20;

// A launch that is captured into a graph starts no kernel.
inline Intervals CaptureTime(const Timeline& timeline) {
  const NameSet borders = timeline.Names({"*StreamBeginCapture*", "*StreamEndCapture*"});
  if (borders.empty()) return {};
  std::vector<Interval> captures;
  for (const Event call : timeline.AllWhere(borders)) {
    if (Matches(call.name(), "*Begin*")) {
      captures.push_back(call.time());
    } else if (!captures.empty()) {
      captures.back().end_ns = call.end_ns();
    }
  }
  return Intervals(std::move(captures));
}

inline Interval UntracedTime(const Timeline& timeline) {
  int64_t traced_until = INT64_MIN;
  for (const Timeline::Lane& lane : timeline.lanes()) {
    for (EventId id = lane.begin; lane.device && id < lane.end; ++id) {
      traced_until = std::max(traced_until, timeline[id].end_ns());
    }
  }
  if (traced_until == INT64_MIN || timeline.steps().empty()) return {};
  const EventSet later = timeline.All(Role::kLaunch).Where([&](Event launch) {
    return launch.start_ns() > traced_until + kClockErrorNs && launch.step() != kNone;
  });
  if (later.size() < kFewestUntracedLaunches) return {};
  return {traced_until, std::max(traced_until, timeline.steps().back().time.end_ns)};
}

inline LaunchCounts::LaunchCounts(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  std::vector<bool> matched(timeline.size());
  int64_t last_matched_ns = INT64_MIN;
  for (const Timeline::Lane& lane : timeline.lanes()) {
    for (EventId id = lane.begin; lane.device && id < lane.end; ++id) {
      const Event launcher = timeline[id].launcher();
      if (!launcher) continue;
      // The runtime's call may hold the driver's.
      matched[launcher.id()] = true;
      if (launcher.parent()) matched[launcher.parent().id()] = true;
      last_matched_ns = std::max(last_matched_ns, launcher.start_ns());
      early += timeline[id].start_ns() + kClockErrorNs < launcher.start_ns();
    }
  }
  const Intervals capturing = CaptureTime(timeline);
  for (const Event launch : timeline.All(Role::kLaunch)) {
    if (capturing.Contains(launch.start_ns())) continue;
    if (launch.step() == kNone || launch.kind() != Kind::kRuntime) continue;
    if (launch.parent() && launch.parent().role() == Role::kLaunch) continue;
    ++launches;
    lost += !matched[launch.id()] && launch.start_ns() < last_matched_ns;
  }
}

inline bool LaunchCounts::GapsAreUnreliable() const {
  return lost * kLaunchesForEachLost > launches;
}

}  // namespace proflint::sdk::detail
