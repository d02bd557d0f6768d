#include "engine/analysis/launches.h"

#include <algorithm>

#include "engine/base/merge_runs.h"

namespace proflint {
namespace {

std::vector<EventId> ByStart(const Events& events, auto wanted) {
  std::vector<EventId> ids;
  for (EventId id = 0; id < events.size(); ++id) {
    if (wanted(id)) ids.push_back(id);
  }
  MergeRuns(std::span(ids),
            [&](EventId a, EventId b) { return events.start_ns[a] < events.start_ns[b]; });
  return ids;
}

// A thread can join another's capture, so this goes by time alone.
Intervals CaptureTime(const Profile& profile) {
  const Events& events = profile.events;
  const std::vector<bool> begins = NamesTagged(profile, "capture_begin");
  const std::vector<bool> ends = NamesTagged(profile, "capture_end");
  const auto is_border = [&](EventId id) {
    return begins[events.name[id]] || ends[events.name[id]];
  };
  std::vector<Interval> captures;
  int open = 0;
  for (const EventId call : ByStart(events, is_border)) {
    if (begins[events.name[call]]) {
      if (open++ == 0) captures.push_back(events.time(call));
    } else if (!captures.empty()) {
      open = std::max(0, open - 1);
      captures.back().end_ns = events.end_ns(call);
    }
  }
  return Unite(std::move(captures));
}

}  // namespace

std::vector<EventId> InLaunchOrder(const Events& events) {
  std::vector<EventId> work;
  for (EventId id = 0; id < events.size(); ++id) {
    if (IsDeviceWork(events.kind[id]) && events.launcher[id] != kNone) work.push_back(id);
  }
  MergeRuns(std::span(work), [&](EventId a, EventId b) {
    return events.start_ns[events.launcher[a]] < events.start_ns[events.launcher[b]];
  });
  return work;
}

std::vector<EventId> CallsWithoutWork(const Profile& profile, std::initializer_list<Role> roles) {
  const Events& events = profile.events;
  std::vector<bool> has_work(events.size());
  for (EventId id = 0; id < events.size(); ++id) {
    if (!IsDeviceWork(events.kind[id])) continue;
    for (EventId at = events.launcher[id]; at != kNone && !has_work[at]; at = events.parent[at]) {
      has_work[at] = true;
    }
  }
  std::vector<EventId> calls = ByStart(events, [&](EventId id) {
    if (has_work[id] || std::ranges::count(roles, events.role[id]) == 0) return false;
    const EventId parent = events.parent[id];
    return parent == kNone || events.role[parent] != events.role[id];
  });
  if (calls.empty()) return calls;
  const Intervals capturing = CaptureTime(profile);
  std::erase_if(calls, [&](EventId id) {
    return Overlap(capturing, {events.start_ns[id], events.start_ns[id] + 1}) > 0;
  });
  return calls;
}

std::vector<Wait> FindWaits(const Profile& profile, std::span<const EventId> launched) {
  const Events& events = profile.events;
  const std::vector<bool> for_device = NamesTagged(profile, "device_wait");
  const std::vector<bool> for_stream = NamesTagged(profile, "stream_wait");
  const auto streams = std::ranges::count_if(
      profile.tracks, [](const Track& track) { return track.device != kNone; });

  // For a thread, the work that it launched last; for a stream or device, that which ends last.
  std::vector<EventId> of_track(profile.tracks.size(), kNone);
  std::vector<EventId> of_device(profile.devices.size(), kNone);
  const auto keep_later = [&](EventId& kept, EventId work) {
    if (kept == kNone || events.end_ns(work) > events.end_ns(kept)) kept = work;
  };
  std::vector<Wait> waits;
  size_t next = 0;
  for (const EventId call : ByStart(events, [&](EventId id) {
         return events.role[id] == Role::kSync &&
                (for_device[events.name[id]] || for_stream[events.name[id]]);
       })) {
    for (; next < launched.size(); ++next) {
      const EventId work = launched[next], launcher = events.launcher[work];
      if (events.end_ns(launcher) > events.start_ns[call]) break;
      const int32_t device = profile.tracks[events.track[work]].device;
      if (device == kNone) continue;
      of_track[events.track[launcher]] = work;
      keep_later(of_track[events.track[work]], work);
      keep_later(of_device[device], work);
    }
    const EventId own = of_track[events.track[call]];
    if (own == kNone) continue;
    const bool ends_copy =
        events.kind[own] == Kind::kMemcpy &&
        events.start_ns[call] - events.end_ns(events.launcher[own]) < kClockJitterNs;
    const bool blocked = events.dur_ns[call] > kClockJitterNs;
    const TrackId stream = events.track[own];
    const bool wide = for_device[events.name[call]];
    waits.push_back({call, wide ? of_device[profile.tracks[stream].device] : of_track[stream], next,
                     blocked || ends_copy,
                     blocked && (wide ? profile.devices.size() == 1 : streams == 1)});
  }
  return waits;
}

}  // namespace proflint
