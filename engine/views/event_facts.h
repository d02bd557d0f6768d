#pragma once

#include <span>

#include "engine/model/profile.h"
#include "engine/views/views.h"

// What several views need to know about an event.
namespace proflint {

// The `op` column of `events`: for each event, the operator that it belongs to, or kNone.
std::span<const EventId> OperatorsOf(const Views& views);

// The operator type that an event's time counts for; kNoString if there is none.
StringId OperatorType(const Profile& profile, std::span<const EventId> operators, EventId event);

Category CategoryOf(const Profile& profile, StringId name);

// The `tags` column of a table whose rows have these names, which are borrowed.
Column TagsColumn(const Profile& profile, std::span<const StringId> names);

// The values of one detail, by DetailsId. kNullInt where a set lacks it.
std::vector<int64_t> DetailValues(const Profile& profile, Detail key);

// Adds a column for each detail to a table whose rows have these details, which are borrowed.
void AddDetailColumns(const Profile& profile, std::span<const DetailsId> details, Table& table);

struct NamedRange {
  EventId event = kNone;
  int64_t device_ns = 0;  // Launched from inside it, or by threads that work for it.
};

// The annotations that name a part of the work, less those inside another of their name.
std::vector<NamedRange> NamedRanges(const Views& views);

// The calls and float ops that each event adds to a total.
class EventWeights {
 public:
  explicit EventWeights(const Views& views);

  int64_t Calls(EventId event) const;
  // kNullInt if unknown. An operator and its kernels count once.
  int64_t FloatOps(EventId event) const;

 private:
  const Profile& profile_;
  std::span<const EventId> operators_;
  std::vector<int64_t> calls_;
  std::vector<int64_t> float_ops_;
};

// When any of the events for which `holds(id)` is true ran.
Intervals TimeOf(const Events& events, auto holds) {
  std::vector<Interval> times;
  for (EventId id = 0; id < events.size(); ++id) {
    if (holds(id)) times.push_back(events.time(id));
  }
  return Unite(std::move(times));
}

// For each device, when it ran work of a kind for which `counts` is true.
std::vector<Intervals> TimeByDevice(const Profile& profile, bool (*counts)(Kind));

// A sum that stays NULL until something known is added, and stops at the largest integer.
inline void AddKnown(int64_t& total, int64_t value) {
  if (value == kNullInt) return;
  if (__builtin_add_overflow(total == kNullInt ? 0 : total, value, &total)) total = INT64_MAX;
}

}  // namespace proflint
