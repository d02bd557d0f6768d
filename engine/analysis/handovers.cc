#include "engine/analysis/handovers.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "engine/analysis/timeline.h"

namespace proflint {
namespace {

struct HostThread {
  bool marks_steps = false, runs_backward = false, loads = false;
  int64_t named_ns = 0, syncs = 0;
  TrackId stream = kNone;  // The one that gets most of its kernels.
  TrackId helps = kNone;

  // Of the threads that share a stream, the highest is the one that the others work for.
  auto standing() const { return std::tuple(marks_steps, !runs_backward, named_ns, syncs); }
};

std::vector<HostThread> DescribeThreads(const Profile& profile) {
  const Events& events = profile.events;
  std::vector<HostThread> threads(profile.tracks.size());
  for (const StepMark& mark : profile.step_marks) {
    if (mark.track != kNone) threads[mark.track].marks_steps = true;
  }
  for (EventId id = 0; id < events.size(); ++id) {
    HostThread& thread = threads[events.track[id]];
    const Role role = events.role[id];
    thread.runs_backward |= role == Role::kBackward && events.parent[id] == kNone;
    thread.loads |= role == Role::kInput || role == Role::kInputStage;
    thread.syncs += role == Role::kSync;
    if (events.kind[id] == Kind::kAnnotation && events.parent[id] == kNone) {
      thread.named_ns += events.dur_ns[id];
    }
  }
  return threads;
}

// Fills each thread's `stream`, and gives for each stream the thread of highest standing.
std::vector<TrackId> LeadersOfStreams(const Profile& profile, std::vector<HostThread>& threads) {
  const Events& events = profile.events;
  std::vector<TrackId> leaders(threads.size(), kNone);
  std::vector<int64_t> most(threads.size());
  absl::flat_hash_map<std::pair<TrackId, TrackId>, int64_t> kernels;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.kind[id] != Kind::kKernel || events.launcher[id] == kNone) continue;
    const TrackId thread = events.track[events.launcher[id]], stream = events.track[id];
    if (profile.tracks[thread].background || profile.tracks[thread].device != kNone) continue;
    if (const int64_t count = ++kernels[{thread, stream}]; count > most[thread]) {
      most[thread] = count;
      threads[thread].stream = stream;
    }
    TrackId& leader = leaders[stream];
    if (leader == kNone || threads[thread].standing() > threads[leader].standing()) leader = thread;
  }
  return leaders;
}

EventId InnermostAround(const Events& events, TrackId track, Interval time, EventId& near) {
  constexpr int kDeepest = 256;
  EventId id = near = LastStarted(events, track, Kind::kOp, time.start_ns, near);
  for (int depth = 0; id != kNone && depth < kDeepest; ++depth, id = events.parent[id]) {
    if (events.end_ns(id) >= time.end_ns) return id;
  }
  return kNone;
}

// Whether `other` is in no operator or runtime call during nearly all launches of `thread`.
bool TakesTurns(const Events& events, TrackId thread, TrackId other) {
  constexpr int64_t kLaunchesForEachClash = 20;
  const auto [first, end] = std::ranges::equal_range(events.track, thread);
  int64_t launches = 0, clashes = 0;
  EventId near = kNone;
  for (auto id = static_cast<EventId>(first - events.track.begin());
       id < end - events.track.begin(); ++id) {
    if (events.role[id] != Role::kLaunch && events.role[id] != Role::kGraphLaunch) continue;
    ++launches;
    const EventId last = LastStarted(events, other, Kind::kOp, events.end_ns(id), near);
    const EventId around = InnermostAround(events, other, events.time(id), near);
    for (const EventId call : {last, around}) {
      if (call == kNone || events.kind[call] == Kind::kAnnotation) continue;
      if (events.end_ns(call) <= events.start_ns[id]) continue;
      ++clashes;
      break;
    }
  }
  return launches > 0 && clashes * kLaunchesForEachClash <= launches;
}

std::vector<HostThread> FindHelpers(const Profile& profile) {
  std::vector<HostThread> threads = DescribeThreads(profile);
  const std::vector<TrackId> leaders = LeadersOfStreams(profile, threads);
  const TrackId driver = profile.step_marks.empty() ? kNone : profile.step_marks.front().track;
  for (TrackId id = 0; id < std::ssize(threads); ++id) {
    HostThread& thread = threads[id];
    if (thread.marks_steps || profile.tracks[id].background) continue;
    const TrackId leader = thread.stream == kNone ? id : leaders[thread.stream];
    if (thread.runs_backward) {
      thread.helps = leader == id ? driver : leader;
    } else if (leader != id && !thread.loads && TakesTurns(profile.events, id, leader)) {
      thread.helps = leader;
    }
  }
  return threads;
}

}  // namespace

EventId EndOfSubtree(const Events& events, EventId root) {
  EventId end = root + 1;
  while (end < events.size() && events.parent[end] >= root) ++end;
  return end;
}

Handovers::Handovers(const Profile& profile) {
  const Events& events = profile.events;
  const std::vector<HostThread> threads = FindHelpers(profile);
  EventId near = kNone;
  for (EventId id = 0; id < events.size(); ++id) {
    const Kind kind = events.kind[id];
    if (events.parent[id] != kNone || kind == Kind::kPython || kind == Kind::kOverhead) continue;
    const Track& track = profile.tracks[events.track[id]];
    if (track.device != kNone || track.background || IsDeviceWork(kind)) continue;
    const TrackId helps = threads[events.track[id]].helps;
    if (events.launcher[id] == kNone && helps == kNone) continue;
    all_.push_back({id, EndOfSubtree(events, id),
                    events.launcher[id] != kNone
                        ? events.launcher[id]
                        : InnermostAround(events, helps, events.time(id), near)});
  }
  for (uint32_t at = 0; at < all_.size(); ++at) {
    first_of_block_.resize((all_[at].end - 1) / kEventsInBlock + 1, at);
  }
}

const Handover* Handovers::Of(EventId event) const {
  if (event < 0 || all_.empty() || event >= all_.back().end) return nullptr;
  const Handover* found = &all_[first_of_block_[event / kEventsInBlock]];
  while (found->end <= event) ++found;
  return found->first <= event ? found : nullptr;
}

}  // namespace proflint
