// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "proflint/savings.hpp"

namespace proflint::sdk::detail {

// The device's idle time from the end of the work for which each host wait waited, to the next
// kernel. No bubble is longer than its wait: without the wait, the host is only that much earlier.
Intervals BubbleTime(const EventSet& waits);
inline Saving Bubbles(const EventSet& waits) { return AllOf(waits.timeline(), BubbleTime(waits)); }

// The time in which the steady steps run the events: that of their device work, or with no device,
// their own.
Intervals WorkTime(const EventSet& events);
// Faster or hidden device work gives back no more than the host spent waiting for the device.
Saving WithinHeadroom(const Timeline& timeline, Saving saving);
// What is saved if the events' work takes `fraction` less time, which is an assumption unless it
// is 1.
Saving Faster(const EventSet& events, double fraction);

// Host and device clocks agree only nearly.
inline constexpr int64_t kClockSlackNs = 5'000;

// A wait ends this soon after its work. A device that seems idle for longer runs unrecorded work.
inline constexpr int64_t kWakeUpNs = 200'000;

inline void AddBubble(Event wait, std::vector<Interval>& bubbles) {
  const Timeline& timeline = wait.timeline();
  const auto gaps = timeline.no_compute_time().Touching(
      {wait.end_ns() - kClockSlackNs, wait.end_ns() + kClockSlackNs});
  if (gaps.empty()) return;
  const Interval gap = {
      std::max({gaps.back().start_ns, wait.start_ns(), wait.end_ns() - kWakeUpNs}),
      gaps.back().end_ns};
  int64_t left_ns = wait.dur_ns();
  for (const Interval& idle : timeline.idle_time().Touching(gap)) {
    const int64_t start_ns = std::max(idle.start_ns, gap.start_ns);
    const int64_t dur_ns = std::min(left_ns, idle.end_ns - start_ns);
    bubbles.push_back({start_ns, start_ns + dur_ns});
    left_ns -= dur_ns;
    if (left_ns <= 0) break;
  }
}

inline Intervals BubbleTime(const EventSet& waits) {
  if (!waits.timeline().facts().has_device) return {};
  std::vector<Interval> bubbles;
  for (const Event wait : waits) {
    if (!wait.background()) AddBubble(wait, bubbles);
  }
  return Intervals(std::move(bubbles));
}

inline Intervals WorkTime(const EventSet& events) {
  const Timeline& timeline = events.timeline();
  const EventSet work = timeline.facts().has_device ? events.DeviceWork() : events.Foreground();
  return work.Time() & timeline.steady_time();
}

inline Saving WithinHeadroom(const Timeline& timeline, Saving saving) {
  return std::move(saving).AtMost(timeline.facts().headroom_ns);
}

inline Saving Faster(const EventSet& events, double fraction) {
  const Timeline& timeline = events.timeline();
  Saving saving = AllOf(timeline, WorkTime(events)).Times(fraction);
  saving.assumed = fraction < 1;
  if (!timeline.facts().has_device || saving.claims.empty()) return saving;
  return WithinHeadroom(timeline, std::move(saving));
}

}  // namespace proflint::sdk::detail
