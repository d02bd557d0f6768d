#include "engine/analysis/main_work.h"

#include <algorithm>
#include <map>

#include "engine/analysis/step_signs.h"
#include "engine/base/merge_runs.h"
#include "engine/base/search.h"

namespace proflint {
namespace {

// One dispatch can give several operators to a thread of the pool.
constexpr int kMostOpsOfDispatch = 4;
// A backward thread launches at most this many times as much as the thread that waits for it.
constexpr int kMostBackwardRatio = 5;

// A thread pool runs operators in no fixed order. The calls that dispatch them have one, and stand
// for them if they are named after them.
bool DispatchesAreNamed(const Events& events) {
  StringId first = kNoString;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.role[id] != Role::kEagerDispatch) continue;
    if (first != kNoString && events.name[id] != first) return true;
    first = events.name[id];
  }
  return false;
}

std::pair<EventId, EventId> RowsOfTrack(const Events& events, TrackId track) {
  const auto [first, last] = std::ranges::equal_range(events.track, track);
  return {first - events.track.begin(), last - events.track.begin()};
}

std::vector<EventId> OutermostOperators(const Events& events, TrackId track) {
  const bool by_dispatch = DispatchesAreNamed(events);
  std::vector<EventId> work;
  int64_t open_until = INT64_MIN;
  for (auto [id, end] = RowsOfTrack(events, track); id < end; ++id) {
    const bool dispatches = by_dispatch && events.role[id] == Role::kEagerDispatch;
    if ((events.kind[id] != Kind::kOp && !dispatches) || events.start_ns[id] < open_until) continue;
    work.push_back(id);
    open_until = events.end_ns(id);
  }
  return work;
}

std::vector<EventId> LaunchedBy(const Events& events, TrackId track) {
  std::vector<EventId> work;
  for (EventId id = 0; id < events.size(); ++id) {
    if (IsDeviceWork(events.kind[id]) && events.track[IssuerOf(events, id)] == track) {
      work.push_back(id);
    }
  }
  MergeRuns(std::span(work), [&](EventId a, EventId b) {
    return events.start_ns[IssuerOf(events, a)] < events.start_ns[IssuerOf(events, b)];
  });
  return work;
}

std::vector<EventId> InnermostRanges(const Events& events, TrackId track) {
  std::vector<EventId> work;
  for (auto [id, end] = RowsOfTrack(events, track); id < end; ++id) {
    if (events.kind[id] != Kind::kAnnotation) continue;
    if (!work.empty() && events.start_ns[id] < events.end_ns(work.back())) work.pop_back();
    work.push_back(id);
  }
  return work;
}

struct Load {
  int64_t forward_ops = 0, launches = 0, events = 0, first_launch_ns = INT64_MAX;
};

std::vector<Load> LoadsOfTracks(const Profile& profile) {
  const Events& events = profile.events;
  const bool by_dispatch = DispatchesAreNamed(events);
  std::vector<Load> loads(profile.tracks.size());
  int64_t backward_until = INT64_MIN;
  for (EventId id = 0; id < events.size(); ++id) {
    const TrackId track = events.track[id];
    if (id == 0 || track != events.track[id - 1]) backward_until = INT64_MIN;
    if (profile.tracks[track].background) continue;
    if (events.role[id] == Role::kBackward) backward_until = events.end_ns(id);
    Load& load = loads[track];
    load.forward_ops += events.kind[id] == Kind::kOp && events.start_ns[id] >= backward_until;
    if (by_dispatch && events.role[id] == Role::kEagerDispatch)
      load.forward_ops += kMostOpsOfDispatch;
    ++load.events;
    if (const EventId call = events.launcher[id]; call != kNone) {
      Load& caller = loads[events.track[call]];
      ++caller.launches;
      caller.first_launch_ns = std::min(caller.first_launch_ns, events.start_ns[call]);
    }
  }
  return loads;
}

TrackId Busiest(std::span<const Load> loads) {
  // Where nothing names the backward thread, it is the one that starts later.
  const int64_t most = std::ranges::max(loads, {}, &Load::launches).launches;
  const auto standing = [&](const Load& load) {
    const bool busy = most > 0 && kMostBackwardRatio * load.launches >= most;
    return std::tuple(load.forward_ops, busy, busy ? -load.first_launch_ns : 0, load.events);
  };
  return static_cast<TrackId>(std::ranges::max_element(loads, {}, standing) - loads.begin());
}

}  // namespace

TrackId MainTrack(const Profile& profile) {
  return profile.events.size() == 0 ? kNone : Busiest(LoadsOfTracks(profile));
}

MainWork::MainWork(const Profile& profile, const Intervals& compiling) : profile_(profile) {
  const Events& events = profile.events;
  if (events.size() == 0) return;
  const std::vector<Load> loads = LoadsOfTracks(profile);
  track_ = Busiest(loads);
  int64_t all_ops = 0;
  for (const Load& load : loads) all_ops += load.forward_ops;
  if (all_ops > 0 && !DispatchesAreNamed(events))
    share_ = 1.0 * loads[track_].forward_ops / all_ops;

  for (const auto find : {OutermostOperators, LaunchedBy, InnermostRanges}) {
    if (work_.empty()) work_ = find(events, track_);
  }
  std::erase_if(work_, [&](EventId id) {
    const Interval issue = events.time(IssuerOf(events, id));
    return !compiling.empty() &&
           Overlap(compiling, {issue.start_ns, issue.end_ns + 1}) > issue.dur_ns();
  });
  for (const EventId id : work_) {
    start_ns_.push_back(events.start_ns[IssuerOf(events, id)]);
    done_ns_.push_back(events.end_ns(id));
  }
  auto later = start_ns_.begin();
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.launcher[id] == kNone) continue;
    const int64_t launch_ns = events.start_ns[events.launcher[id]];
    later = PartitionPointNear(start_ns_.begin(), start_ns_.end(), later,
                               [&](int64_t start_ns) { return start_ns <= launch_ns; });
    const ptrdiff_t issued = later - start_ns_.begin();
    if (issued > 0) done_ns_[issued - 1] = std::max(done_ns_[issued - 1], events.end_ns(id));
  }
  for (size_t at = 1; at < size(); ++at) done_ns_[at] = std::max(done_ns_[at], done_ns_[at - 1]);
}

// A region's name ends in its version, after a slash.
std::vector<StringId> MainWork::Names() const {
  std::map<std::string_view, StringId> regions;
  std::vector<StringId> names;
  names.reserve(work_.size());
  for (const EventId id : work_) {
    StringId& name = names.emplace_back(profile_.events.name[id]);
    if (profile_.events.role[id] != Role::kCompiledCall) continue;
    const std::string_view text = profile_.strings[name];
    name = regions.try_emplace(text.substr(0, text.rfind('/')), name).first->second;
  }
  return names;
}

size_t MainWork::Before(int64_t time_ns) const {
  return std::ranges::lower_bound(start_ns_, time_ns) - start_ns_.begin();
}

int64_t MainWork::end_ns(size_t at) const {
  return profile_.events.end_ns(IssuerOf(profile_.events, work_[at]));
}

}  // namespace proflint
