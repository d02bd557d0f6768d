#pragma once

#include <algorithm>
#include <functional>
#include <iterator>

#include "proflint/impl/merge_runs.hpp"
#include "proflint/statistics.hpp"
#include "proflint/timeline.hpp"

namespace proflint::sdk {
namespace impl {

inline bool ShareLane(Event a, Event b) {
  return a.track() == b.track() && (a.kind() == Kind::kPython) == (b.kind() == Kind::kPython);
}

// The first row from `id` on that takes part in nesting, if it is in the lane of `beside`.
inline Event NextNested(Event beside, EventId id) {
  const Timeline& timeline = beside.timeline();
  while (id < timeline.size() && timeline[id].kind() == Kind::kOverhead) ++id;
  return id < timeline.size() && ShareLane(beside, timeline[id]) ? timeline[id] : Event();
}

struct Rows {
  EventId begin, end;
};

// The rows of each event and of all that it holds.
inline std::vector<Rows> Subtrees(const EventSet& events) {
  const Timeline& timeline = events.timeline();
  std::vector<Rows> subtrees;
  EventId covered = 0;
  for (const Event event : events) {
    if (event.id() < covered) continue;
    covered = event.DescendantsEnd();
    subtrees.push_back({event.id(), covered});
    if (event.kind() != Kind::kPython) continue;
    // A track's other events are the lane before its Python calls.
    const auto lanes = timeline.lanes();
    const auto own = std::partition_point(lanes.begin(), lanes.end(),
                                          [&](const auto& lane) { return lane.end <= event.id(); });
    if (own == lanes.begin() || own[-1].track != event.track()) continue;
    const Timeline::Lane inside = timeline.StartingIn(own[-1], event.time());
    subtrees.push_back({inside.begin, inside.end});
  }
  return subtrees;
}

}  // namespace impl

template <typename Test>
bool Event::IsOrIsInside(const Test& test) const {
  // Python's own limit is 1000 calls.
  constexpr int kDeepestWithCalls = 2048;
  const Column& owners = timeline_->Owners();
  Event event = *this;
  for (int depth = 0; event && depth < kDeepestWithCalls; ++depth) {
    if (test(event)) return true;
    const int64_t owner = owners.Int(event.id(), kNone);
    const bool known = owner >= 0 && owner < timeline_->size();
    event = known ? Event(timeline_, static_cast<EventId>(owner)) : event.caller();
  }
  return false;
}

PROFLINT_DEFINE bool Event::Inside(Roles roles) const {
  if (std::ranges::none_of(roles, [&](Role role) { return timeline_->Has(role); })) return false;
  return IsOrIsInside([roles](Event event) { return std::ranges::count(roles, event.role()) > 0; });
}

PROFLINT_DEFINE bool Event::Inside(const NameSet& names) const {
  return !names.empty() && IsOrIsInside(names);
}

PROFLINT_DEFINE std::string_view Event::short_name() const {
  const std::string_view text = timeline_->ShortNames().Text(id_);
  return text.empty() ? name() : text;
}

PROFLINT_DEFINE Event Event::Op() const {
  return Enclosing([](Event event) { return event.kind() == Kind::kOp; });
}

PROFLINT_DEFINE Event Event::OutermostOp() const {
  return Outermost([](Event event) { return event.kind() == Kind::kOp; });
}

PROFLINT_DEFINE EventId Event::DescendantsEnd() const {
  EventId end = id_ + 1;
  if (kind() == Kind::kOverhead) return end;
  for (EventId next = end, rows = timeline_->size(); next < rows; ++next) {
    const Event event(timeline_, next);
    if (event.kind() == Kind::kOverhead && event.start_ns() < end_ns()) continue;
    if (event.parent().id() < id_) break;
    end = next + 1;
  }
  return end;
}

PROFLINT_DEFINE Event Event::FirstChild() const {
  const Event next = impl::NextNested(*this, id_ + 1);
  return next && next.parent() == *this ? next : Event();
}

PROFLINT_DEFINE Event Event::NextSibling() const {
  const Event next = impl::NextNested(*this, DescendantsEnd());
  return next && next.parent() == parent() ? next : Event();
}

PROFLINT_DEFINE EventSet Event::Children() const {
  return Descendants().Where([&](Event event) { return event.parent() == *this; });
}

PROFLINT_DEFINE EventSet Event::Descendants() const {
  std::vector<EventId> ids;
  for (EventId id = id_ + 1, end = DescendantsEnd(); id < end; ++id) {
    if ((*timeline_)[id].kind() != Kind::kOverhead) ids.push_back(id);
  }
  return EventSet(*timeline_, std::move(ids));
}

PROFLINT_DEFINE EventSet::EventSet(const Timeline& timeline, std::vector<EventId> ids)
    : timeline_(&timeline), ids_(std::move(ids)) {
  impl::MergeRuns(std::span(ids_), std::less());
  ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
}

PROFLINT_DEFINE EventSet EventSet::LongerThan(int64_t dur_ns) const {
  return Where([dur_ns](Event event) { return event.dur_ns() > dur_ns; });
}

PROFLINT_DEFINE EventSet EventSet::Foreground() const {
  return Where([](Event event) { return !event.background(); });
}

PROFLINT_DEFINE EventSet EventSet::Outermost() const {
  EventId covered = 0;
  return Where([&](Event event) {
    if (event.id() < covered) return false;
    covered = event.DescendantsEnd();
    return true;
  });
}

PROFLINT_DEFINE EventSet EventSet::WithDescendants() const {
  std::vector<EventId> ids;
  for (const impl::Rows rows : impl::Subtrees(*this)) {
    for (EventId id = rows.begin; id < rows.end; ++id) ids.push_back(id);
  }
  return EventSet(*timeline_, std::move(ids));
}

PROFLINT_DEFINE EventSet EventSet::DeviceWork() const {
  // An executor hands an operator to another thread, which launches it.
  constexpr int kMostHandovers = 4;
  const auto on_device = [](Event event) { return event.on_device(); };
  std::vector<EventId> work = Where(on_device).ids_;
  EventSet hosts = Where([](Event event) { return !event.on_device(); });
  for (int round = 0; round <= kMostHandovers && !hosts.empty(); ++round) {
    std::vector<EventId> handed_over;
    for (const impl::Rows rows : impl::Subtrees(hosts)) {
      for (const EventId id : timeline_->LaunchedBy(rows.begin, rows.end)) {
        ((*timeline_)[id].on_device() ? work : handed_over).push_back(id);
      }
    }
    hosts = EventSet(*timeline_, std::move(handed_over));
  }
  return EventSet(*timeline_, std::move(work));
}

PROFLINT_DEFINE EventSet operator|(const EventSet& a, const EventSet& b) {
  EventSet both(*a.timeline_);
  std::set_union(a.ids_.begin(), a.ids_.end(), b.ids_.begin(), b.ids_.end(),
                 std::back_inserter(both.ids_));
  return both;
}

PROFLINT_DEFINE EventSet operator-(const EventSet& a, const EventSet& b) {
  EventSet rest(*a.timeline_);
  std::set_difference(a.ids_.begin(), a.ids_.end(), b.ids_.begin(), b.ids_.end(),
                      std::back_inserter(rest.ids_));
  return rest;
}

PROFLINT_DEFINE Intervals EventSet::Time() const {
  std::vector<Interval> times;
  times.reserve(size());
  for (const Event event : *this) times.push_back(event.time());
  return Intervals(std::move(times));
}

PROFLINT_DEFINE int64_t EventSet::TotalNs() const {
  int64_t sum = 0;
  for (const Event event : *this) {
    if (__builtin_add_overflow(sum, event.dur_ns(), &sum)) return INT64_MAX / 2;
  }
  return sum;
}

PROFLINT_DEFINE int64_t EventSet::MedianNs() const {
  std::vector<int64_t> durations;
  durations.reserve(size());
  for (const Event event : *this) durations.push_back(event.dur_ns());
  return Median(std::move(durations));
}

PROFLINT_DEFINE std::vector<Event> EventSet::Longest(size_t count) const {
  std::vector<Event> longest;
  for (const Event event : *this) {
    const auto place = std::partition_point(longest.begin(), longest.end(), [&](Event kept) {
      return kept.dur_ns() >= event.dur_ns();
    });
    if (static_cast<size_t>(place - longest.begin()) >= count) continue;
    longest.insert(place, event);
    if (longest.size() > count) longest.pop_back();
  }
  return longest;
}

PROFLINT_DEFINE std::vector<Event> EventSet::ByStart() const {
  std::vector<Event> sorted;
  sorted.reserve(size());
  for (const Event event : *this) sorted.push_back(event);
  impl::MergeRuns(std::span(sorted), [](Event a, Event b) { return a.start_ns() < b.start_ns(); });
  return sorted;
}

PROFLINT_DEFINE double EventSet::PerStep() const {
  return static_cast<double>(size()) / std::max(timeline_->steady_steps(), 1);
}

PROFLINT_DEFINE int EventSet::Steps() const {
  std::vector<int32_t> steps;
  for (const Event event : *this) {
    if (event.step() == kNone || (!steps.empty() && steps.back() == event.step())) continue;
    steps.push_back(event.step());
  }
  impl::MergeRuns(std::span(steps), std::less());
  return static_cast<int>(std::unique(steps.begin(), steps.end()) - steps.begin());
}

PROFLINT_DEFINE bool EventSet::InMostSteps() const {
  return 2 * Steps() > timeline_->steady_steps();
}

}  // namespace proflint::sdk
