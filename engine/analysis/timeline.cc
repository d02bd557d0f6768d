#include "engine/analysis/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "engine/analysis/attribution.h"
#include "engine/analysis/lost_work.h"
#include "engine/analysis/recorder_traces.h"
#include "engine/analysis/repair.h"
#include "engine/base/merge_runs.h"
#include "engine/base/parallel.h"
#include "engine/base/search.h"

namespace proflint {
namespace {

// About a month. No recording is that long, so a time that far off is damage.
constexpr int64_t kFarthestNs = int64_t{1} << 51;

size_t LaneOf(TrackId track, Kind kind) {
  return static_cast<size_t>(track) * kLayers + LayerOf(kind);
}

size_t LaneOf(const Events& events, EventId id) {
  return LaneOf(events.track[id], events.kind[id]);
}

// Tells times of the recording from damaged ones, by their distance from its middle.
class PlausibleTimes {
 public:
  explicit PlausibleTimes(const std::vector<int64_t>& starts) {
    constexpr size_t kSamples = 101;
    std::vector<int64_t> sample;
    for (size_t at = 0; at < starts.size(); at += starts.size() / kSamples + 1) {
      sample.push_back(starts[at]);
    }
    std::sort(sample.begin(), sample.end());
    if (!sample.empty()) middle_ = sample[sample.size() / 2];
  }

  bool Holds(int64_t start_ns, int64_t dur_ns = 0) const {
    int64_t distance = 0;
    return !__builtin_sub_overflow(start_ns, middle_, &distance) && distance > -kFarthestNs &&
           distance < kFarthestNs && dur_ns >= 0 && dur_ns < kFarthestNs;
  }

 private:
  int64_t middle_ = 0;
};

bool AwaitsLauncher(const Events& events, EventId id) {
  return IsDeviceWork(events.kind[id]) && events.correlation[id] != kNoCorrelation &&
         events.launcher[id] == kNone;
}

// An event for each correlation id. Runtimes count their ids up, so an array usually serves, and
// is read in order where a hash table would miss the cache every time.
class EventByCorrelation {
 public:
  explicit EventByCorrelation(const Events& events) {
    int64_t most = INT64_MIN;
    for (EventId id = 0; id < events.size(); ++id) {
      if (!AwaitsLauncher(events, id)) continue;
      least_ = std::min(least_, events.correlation[id]);
      most = std::max(most, events.correlation[id]);
    }
    if (least_ <= most && Offset(most) < uint64_t{4} * events.size()) {
      dense_.assign(Offset(most) + 1, kNone);
      return;
    }
    for (EventId id = 0; id < events.size(); ++id) {
      if (AwaitsLauncher(events, id)) sparse_.emplace(events.correlation[id], kNone);
    }
  }

  // Never null for an id that device work has.
  EventId* Find(int64_t correlation) {
    if (Offset(correlation) < dense_.size()) return &dense_[Offset(correlation)];
    const auto found = sparse_.find(correlation);
    return found == sparse_.end() ? nullptr : &found->second;
  }

 private:
  uint64_t Offset(int64_t correlation) const {
    return static_cast<uint64_t>(correlation) - static_cast<uint64_t>(least_);
  }

  int64_t least_ = INT64_MAX;
  std::vector<EventId> dense_;
  absl::flat_hash_map<int64_t, EventId> sparse_;
};

void JoinLaunchers(Events& events) {
  EventByCorrelation launchers(events);
  const auto starts_work = [&](EventId id) {
    const Role role = events.role[id];
    return role == Role::kLaunch || role == Role::kGraphLaunch || role == Role::kCopyCall;
  };
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.correlation[id] == kNoCorrelation || IsDeviceWork(events.kind[id])) continue;
    EventId* found = launchers.Find(events.correlation[id]);
    if (found == nullptr) continue;
    // Some runtimes give several calls one id.
    EventId& best = *found;
    if (best == kNone || std::pair(!starts_work(id), events.start_ns[id]) <
                             std::pair(!starts_work(best), events.start_ns[best])) {
      best = id;
    }
  }
  for (EventId id = 0; id < events.size(); ++id) {
    if (AwaitsLauncher(events, id)) events.launcher[id] = *launchers.Find(events.correlation[id]);
  }
}

// The plausible events, in their final order.
std::vector<EventId> TimelineOrder(const Events& events, size_t tracks,
                                   const PlausibleTimes& plausible, int threads) {
  const auto keeps = [&](EventId id) {
    return plausible.Holds(events.start_ns[id], events.dur_ns[id]);
  };
  std::vector<size_t> lane_start(tracks * kLayers + 1);
  for (EventId id = 0; id < events.size(); ++id) lane_start[LaneOf(events, id) + 1] += keeps(id);
  std::partial_sum(lane_start.begin(), lane_start.end(), lane_start.begin());

  std::vector<EventId> order(lane_start.back());
  std::vector<size_t> next = lane_start;
  for (EventId id = 0; id < events.size(); ++id) {
    if (keeps(id)) order[next[LaneOf(events, id)]++] = id;
  }
  const auto before = [&](EventId a, EventId b) {
    return events.start_ns[a] != events.start_ns[b] ? events.start_ns[a] < events.start_ns[b]
                                                    : events.dur_ns[a] > events.dur_ns[b];
  };
  ForEachInParallel(lane_start.size() - 1, threads, [&](size_t lane) {
    MergeRuns(std::span(order).subspan(lane_start[lane], next[lane] - lane_start[lane]), before);
  });
  return order;
}

// Columns of one type share a spare, so that few fresh pages are touched.
template <typename T, typename... Rest>
void Reorder(const std::vector<EventId>& order, std::vector<T>& spare, Rest&... columns) {
  for (std::vector<T>* column : {&columns...}) {
    spare.resize(order.size());
    for (size_t row = 0; row < order.size(); ++row) spare[row] = (*column)[order[row]];
    column->swap(spare);
  }
}

template <typename T, typename... Rest>
void ReorderAlone(const std::vector<EventId>& order, std::vector<T>& first, Rest&... rest) {
  std::vector<T> spare;
  Reorder(order, spare, first, rest...);
}

void Reorder(Events& events, const std::vector<EventId>& order, int threads = 1) {
  events.parent.assign(events.size(), kNone);
  std::vector<EventId>& new_id = events.parent;
  for (size_t row = 0; row < order.size(); ++row) new_id[order[row]] = static_cast<EventId>(row);
  for (EventId& launcher : events.launcher) {
    if (launcher != kNone) launcher = new_id[launcher];
  }
  ForEachInParallel(2, threads, [&](size_t half) {
    if (half == 0) {
      ReorderAlone(order, events.name, events.details);
      Reorder(order, events.parent, events.track, events.launcher, events.sequence, events.scope,
              events.frame);
    } else {
      ReorderAlone(order, events.kind);
      ReorderAlone(order, events.role);
      Reorder(order, events.self_ns, events.start_ns, events.dur_ns, events.correlation);
    }
  });
}

void CountFromStart(Profile& profile, const PlausibleTimes& plausible) {
  std::erase_if(profile.memory,
                [&](const MemorySample& sample) { return !plausible.Holds(sample.time_ns); });
  std::erase_if(profile.step_marks, [&](const StepMark& mark) {
    return !plausible.Holds(mark.start_ns) || !plausible.Holds(mark.end_ns) ||
           mark.end_ns < mark.start_ns;
  });
  MergeRuns(std::span(profile.memory),
            [](const auto& a, const auto& b) { return a.time_ns < b.time_ns; });
  MergeRuns(std::span(profile.step_marks),
            [](const auto& a, const auto& b) { return a.start_ns < b.start_ns; });

  int64_t origin = INT64_MAX;
  for (const int64_t start : profile.events.start_ns) origin = std::min(origin, start);
  if (!profile.memory.empty()) origin = std::min(origin, profile.memory.front().time_ns);
  if (!profile.step_marks.empty()) origin = std::min(origin, profile.step_marks.front().start_ns);
  if (profile.epoch_ns && __builtin_add_overflow(*profile.epoch_ns, origin, &*profile.epoch_ns)) {
    profile.epoch_ns.reset();
  }
  for (int64_t& start : profile.events.start_ns) start -= origin;
  for (MemorySample& sample : profile.memory) sample.time_ns -= origin;
  for (StepMark& mark : profile.step_marks) {
    mark.start_ns -= origin;
    mark.end_ns -= origin;
  }
  if (!profile.recorder) return;
  for (auto& [start_ns, line] : profile.recorder->call_lines) start_ns -= origin;
}

// Rounded clocks let a host event end just after its parent, so there half inside is enough.
bool Holds(const Events& events, EventId outer, EventId inner, bool on_device) {
  const int64_t inside = events.end_ns(outer) - events.start_ns[inner];
  if (events.dur_ns[outer] == 0 || inside < 0) return false;
  return (on_device ? inside : 2 * inside) >= events.dur_ns[inner];
}

void Nest(Profile& profile) {
  Events& events = profile.events;
  events.parent.assign(events.size(), kNone);
  events.self_ns = events.dur_ns;
  for (EventId id = 1; id < events.size(); ++id) {
    const Track& track = profile.tracks[events.track[id]];
    if (!track.nests || events.kind[id] == Kind::kOverhead) continue;
    if (LaneOf(events, id) != LaneOf(events, id - 1)) continue;
    EventId parent = id - 1;
    while (parent != kNone && !Holds(events, parent, id, track.device != kNone)) {
      parent = events.parent[parent];
    }
    if (parent == kNone) continue;
    events.parent[id] = parent;
    const int64_t inside = Common(events.time(id), events.time(parent)).dur_ns();
    events.self_ns[parent] = std::max<int64_t>(0, events.self_ns[parent] - inside);
  }
}

void FindCallsOfWaits(Profile& profile) {
  if (profile.recorded_waits.empty()) return;
  const Events& events = profile.events;
  absl::flat_hash_map<int64_t, EventId> calls;
  for (const RecordedWait& wait : profile.recorded_waits) {
    calls[wait.correlation] = calls[wait.record_correlation] = kNone;
  }
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.kind[id] != Kind::kRuntime || events.correlation[id] == kNoCorrelation) continue;
    const auto found = calls.find(events.correlation[id]);
    if (found != calls.end() && found->second == kNone) found->second = id;
  }
  for (RecordedWait& wait : profile.recorded_waits) {
    wait.call = calls[wait.correlation];
    wait.record = calls[wait.record_correlation];
  }
  std::erase_if(profile.recorded_waits, [](const auto& wait) { return wait.call == kNone; });
  std::ranges::sort(profile.recorded_waits, {}, [&](const RecordedWait& wait) {
    return std::tuple(events.start_ns[wait.call], wait.call, wait.stream, wait.record);
  });
}

void DropEvents(const std::vector<bool>& dropped, Events& events) {
  std::vector<EventId> kept;
  for (EventId id = 0; id < events.size(); ++id) {
    if (!dropped[id]) kept.push_back(id);
  }
  Reorder(events, kept);
}

}  // namespace

void OrderTimeline(Profile& profile, int threads) {
  Events& events = profile.events;
  const EventId read = events.size();
  const PlausibleTimes plausible(events.start_ns);
  Reorder(events, TimelineOrder(events, profile.tracks.size(), plausible, threads), threads);
  if (events.size() < read) {
    profile.diagnostics.push_back(
        {Severity::kWarning,
         fmt::format("{}: left out {} event(s) with an impossible time or length", profile.source,
                     read - events.size())});
  }
  CountFromStart(profile, plausible);
  Nest(profile);
}

void FinishTimeline(Profile& profile, Times times, int threads) {
  JoinLaunchers(profile.events);
  OrderTimeline(profile, threads);
  if (profile.recorder) {
    DropEvents(KeepRecordedSteps(profile), profile.events);
    OrderTimeline(profile);
  }
  if (times == Times::kRecorded) Repair(profile);
  if (profile.recorder) {
    DropEvents(RemoveRecorderTraces(profile), profile.events);
    OrderTimeline(profile);
  }
  FindCallsOfWaits(profile);
  profile.events.correlation = std::vector<int64_t>();
  FindLostWork(profile);
  AttributeToCode(profile);
}

EventId LastStarted(const Events& events, TrackId track, Kind kind, int64_t time_ns, EventId near) {
  const size_t lane = LaneOf(track, kind);
  // Each start is visited by reference, so its address gives its row.
  const auto by_then = [&](const int64_t& start_ns) {
    const auto id = static_cast<EventId>(&start_ns - events.start_ns.data());
    return std::pair(LaneOf(events, id), start_ns) <= std::pair(lane, time_ns);
  };
  const auto after = PartitionPointNear(events.start_ns.begin(), events.start_ns.end(),
                                        events.start_ns.begin() + std::max(near, 0), by_then);
  const EventId last = static_cast<EventId>(after - events.start_ns.begin()) - 1;
  return last != kNone && LaneOf(events, last) == lane ? last : kNone;
}

}  // namespace proflint
