#include "engine/analysis/owners.h"

#include "engine/analysis/timeline.h"

namespace proflint {
namespace {

// Of a Python call and another event with the same times, the call is the outer one.
bool HoldsAcrossLanes(const Events& events, EventId outer, EventId inner) {
  const Interval around = events.time(outer), time = events.time(inner);
  if (around == time) return events.kind[outer] == Kind::kPython;
  return around.start_ns <= time.start_ns && time.end_ns <= around.end_ns;
}

// The innermost that holds `id` of `other` and its ancestors, if it lies in `owner`; else `owner`.
EventId Nearer(const Events& events, EventId id, EventId owner, EventId other) {
  constexpr int kMostHops = 1000;
  for (int hops = 0; other != kNone && !HoldsAcrossLanes(events, other, id); ++hops) {
    other = hops < kMostHops ? events.parent[other] : kNone;
  }
  return other != kNone && (owner == kNone || HoldsAcrossLanes(events, owner, other)) ? other
                                                                                      : owner;
}

struct LaneRows {
  EventId first, end;
};

// Puts each event of `lane` under the innermost one of `other` around it, if that is the nearer.
void NestInOtherLane(const Events& events, LaneRows lane, LaneRows other,
                     std::vector<EventId>& owners) {
  EventId next = other.first, open = kNone;
  for (EventId id = lane.first; id < lane.end; ++id) {
    for (; next < other.end && events.start_ns[next] <= events.start_ns[id]; ++next) {
      if (events.kind[next] != Kind::kOverhead) open = next;
    }
    while (open != kNone && events.end_ns(open) < events.start_ns[id]) open = events.parent[open];
    owners[id] = Nearer(events, id, events.parent[id], open);
  }
}

}  // namespace

std::vector<EventId> FindOwners(const Events& events, const Handovers& handovers) {
  std::vector<EventId> owners = events.parent;
  for (EventId first = 0, end = 0; first < events.size(); first = end) {
    EventId python = first;
    for (; end < events.size() && events.track[end] == events.track[first]; ++end) {
      if (events.kind[end] != Kind::kPython) python = end + 1;
    }
    if (python == end) continue;
    NestInOtherLane(events, {first, python}, {python, end}, owners);
    NestInOtherLane(events, {python, end}, {first, python}, owners);
  }
  const bool has_python = std::ranges::find(events.kind, Kind::kPython) != events.kind.end();
  EventId call = kNone;
  for (const Handover& handover : handovers.all()) {
    if (handover.caller == kNone) continue;
    if (has_python) {
      call = LastStarted(events, events.track[handover.caller], Kind::kPython,
                         events.start_ns[handover.first], call);
    }
    owners[handover.first] = Nearer(events, handover.first, handover.caller, call);
  }
  for (EventId id = 0; id < events.size(); ++id) {
    const EventId parent = events.parent[id], launcher = events.launcher[id];
    if (launcher == kNone) continue;
    // A range on a stream that nothing launched would cut its kernels off from the host.
    if (parent == kNone || (IsDeviceWork(events.kind[id]) && events.launcher[parent] == kNone)) {
      owners[id] = launcher;
    }
  }
  return owners;
}

}  // namespace proflint
