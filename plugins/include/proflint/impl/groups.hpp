#pragma once

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "proflint/groups.hpp"
#include "proflint/impl/locations.hpp"

namespace proflint::sdk {

namespace impl {

inline std::vector<Group> Sorted(const Timeline& timeline,
                                 std::map<std::string, std::vector<EventId>> by_key) {
  std::vector<std::pair<int64_t, size_t>> order;
  std::vector<Group> groups, sorted;
  for (auto& [key, ids] : by_key) {
    groups.push_back({key, EventSet(timeline, std::move(ids))});
    order.emplace_back(-groups.back().events.TotalNs(), order.size());
  }
  std::sort(order.begin(), order.end());
  sorted.reserve(groups.size());
  for (const auto& [total, place] : order) sorted.push_back(std::move(groups[place]));
  return sorted;
}

// Groups by `key`, which is called once for each value of `code`.
template <typename Code, typename Key>
std::vector<Group> GroupByCode(const EventSet& events, Code code, Key key) {
  std::map<std::string, std::vector<EventId>> by_key;
  std::unordered_map<int64_t, std::vector<EventId>*> by_code;
  for (const Event event : events) {
    std::vector<EventId>*& ids = by_code[code(event)];
    if (ids == nullptr) ids = &by_key[key(event)];
    ids->push_back(event.id());
  }
  return Sorted(events.timeline(), std::move(by_key));
}

}  // namespace impl

PROFLINT_DEFINE std::vector<Group> GroupBy(const EventSet& events,
                                           const std::function<std::string(Event)>& key) {
  std::map<std::string, std::vector<EventId>> by_key;
  for (const Event event : events) by_key[key(event)].push_back(event.id());
  return impl::Sorted(events.timeline(), std::move(by_key));
}

PROFLINT_DEFINE std::vector<Group> GroupByName(const EventSet& events) {
  return impl::GroupByCode(
      events, [](Event event) { return event.name_code(); },
      [](Event event) { return std::string(event.short_name()); });
}

PROFLINT_DEFINE std::vector<Group> GroupByCallSite(const EventSet& events) {
  const Timeline& timeline = events.timeline();
  const impl::UserFrames frames(timeline);
  const auto around = [](Event event) {
    const Event range = impl::NamedRange(event), op = event.OutermostOp();
    return range ? range : op ? op : event;
  };
  constexpr int64_t kKinds = 3;
  return impl::GroupByCode(
      events,
      [&](Event event) {
        const int32_t frame = frames.Innermost(event.frame());
        if (frame != kNone) return kKinds * frame;
        if (event.scope() != kNone) return kKinds * event.scope() + 1;
        return kKinds * around(event).name_code() + 2;
      },
      [&](Event event) {
        // No line number: it would change with every edit above it.
        const Location place = frames.At(frames.Innermost(event.frame()));
        if (!place.file.empty()) return place.file + ": " + place.function;
        if (event.scope() != kNone) return impl::ScopePath(timeline, event.scope());
        return std::string(around(event).name());
      });
}

}  // namespace proflint::sdk
