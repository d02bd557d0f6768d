#include "engine/views/event_facts.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/analysis/handovers.h"
#include "engine/model/detail_columns.h"

namespace proflint {
namespace {

Column DetailColumn(const Profile& profile, Detail key, std::span<const DetailsId> details) {
  const ColumnType type = SpecOf(key).type;
  std::vector<int64_t> values = DetailValues(profile, key);
  if (std::count(values.begin(), values.end(), kNullInt) == std::ssize(values)) {
    return Column::Nulls(type);
  }
  if (type != ColumnType::kText) return Column::OwnedInts(std::move(values)).Through(details);

  std::vector<StringId> texts;
  texts.reserve(values.size());
  for (const int64_t value : values) texts.push_back(value == kNullInt ? kNoString : value);
  return Column::OwnedTexts(std::move(texts), profile.strings).Through(details);
}

}  // namespace

std::span<const EventId> OperatorsOf(const Views& views) {
  const Table& events = *views.Find("events");
  return {static_cast<const EventId*>(events["op"].data), events.rows()};
}

StringId OperatorType(const Profile& profile, std::span<const EventId> operators, EventId event) {
  const Events& events = profile.events;
  if (IsDeviceWork(events.kind[event])) {
    const StringId recorded = profile.details.Text(events.details[event], Detail::kOp);
    if (recorded != kNoString) return recorded;
  }
  return operators[event] == kNone ? kNoString : events.name[operators[event]];
}

Category CategoryOf(const Profile& profile, StringId name) {
  return name < profile.categories.size() ? profile.categories[name] : Category::kUnset;
}

Column TagsColumn(const Profile& profile, std::span<const StringId> names) {
  std::vector<StringId> by_name = profile.tags;
  by_name.resize(profile.strings.size());
  return Column::OwnedTexts(std::move(by_name), profile.strings).Through(names);
}

std::vector<int64_t> DetailValues(const Profile& profile, Detail key) {
  std::vector<int64_t> values(profile.details.size());
  for (DetailsId id = 0; id < values.size(); ++id) {
    values[id] = profile.details.Int(id, key).value_or(kNullInt);
  }
  return values;
}

void AddDetailColumns(const Profile& profile, std::span<const DetailsId> details, Table& table) {
  for (int number = 0; number < kDetailCount; ++number) {
    const auto key = static_cast<Detail>(number);
    table.AddLazy(SpecOf(key),
                  [&profile, key, details] { return DetailColumn(profile, key, details); });
  }
}

std::vector<NamedRange> NamedRanges(const Views& views) {
  const Events& events = views.profile().events;
  const Handovers& handovers = views.handovers();
  std::vector<NamedRange> ranges;
  std::vector<int32_t> outer_range;
  std::vector<int32_t> range_around(events.size(), kNone);
  absl::flat_hash_map<StringId, EventId> latest;
  for (EventId id = 0; id < events.size(); ++id) {
    const EventId parent = events.parent[id];
    if (parent != kNone) range_around[id] = range_around[parent];
    if (events.kind[id] != Kind::kAnnotation || events.role[id] == Role::kStep ||
        events.role[id] == Role::kWrapper) {
      continue;
    }
    EventId& same = latest.try_emplace(events.name[id], kNone).first->second;
    if (same != kNone && parent != kNone && events.track[same] == events.track[id] &&
        events.start_ns[id] < events.end_ns(same)) {
      continue;
    }
    same = id;
    outer_range.push_back(std::exchange(range_around[id], static_cast<int32_t>(ranges.size())));
    ranges.push_back({id});
  }
  for (EventId id = 0; id < events.size(); ++id) {
    // Work may pass through several threads.
    constexpr int kMostThreads = 4;
    EventId call = IsDeviceWork(events.kind[id]) ? events.launcher[id] : kNone;
    for (int thread = 0; call != kNone && thread < kMostThreads; ++thread) {
      const int32_t range = range_around[call];
      if (range != kNone) ranges[range].device_ns += events.self_ns[id];
      const Handover* handover = handovers.Of(call);
      const bool leaves = handover != nullptr && handover->caller != kNone &&
                          events.track[handover->caller] != events.track[call];
      call = leaves ? handover->caller : kNone;
    }
  }
  for (size_t range = ranges.size(); range-- > 0;) {
    const int32_t outer = outer_range[range];
    if (outer != kNone) ranges[outer].device_ns += ranges[range].device_ns;
  }
  return ranges;
}

std::vector<Intervals> TimeByDevice(const Profile& profile, bool (*counts)(Kind)) {
  const Events& events = profile.events;
  std::vector<Intervals> times(profile.devices.size());
  for (EventId id = 0; id < events.size(); ++id) {
    const int32_t device = profile.tracks[events.track[id]].device;
    if (device != kNone && counts(events.kind[id])) times[device].push_back(events.time(id));
  }
  for (Intervals& time : times) time = Unite(std::move(time));
  return times;
}

EventWeights::EventWeights(const Views& views)
    : profile_(views.profile()),
      operators_(OperatorsOf(views)),
      calls_(DetailValues(profile_, Detail::kCalls)),
      float_ops_(DetailValues(profile_, Detail::kFloatOps)) {
  for (DetailsId id = 0; id < float_ops_.size(); ++id) {
    const int64_t node = profile_.details.Int(id, Detail::kNode).value_or(kNone);
    if (float_ops_[id] == kNullInt && node >= 0 && node < std::ssize(profile_.nodes)) {
      float_ops_[id] = float_ops_[profile_.nodes[node].details];
    }
  }
}

int64_t EventWeights::Calls(EventId event) const {
  const int64_t calls = calls_[profile_.events.details[event]];
  return calls == kNullInt ? 1 : calls;
}

int64_t EventWeights::FloatOps(EventId event) const {
  const Events& events = profile_.events;
  const EventId op = operators_[event];
  const bool counted = op != kNone && op != event && float_ops_[events.details[op]] != kNullInt;
  return counted ? kNullInt : float_ops_[events.details[event]];
}

}  // namespace proflint
