#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/analysis/step_plan.h"
#include "engine/model/intervals.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

// Past this many rows, calls of different sizes share a row, which keeps a snapshot small.
constexpr size_t kMostRowsBySize = 1024;

struct Call {
  EventId event;
  int32_t step;
  int64_t position = 0;
  int64_t exposed_ns = 0;
};

struct Batch {
  Call first;
  int64_t calls = 0;
  int64_t dur_ns = 0;
  int64_t shortest_ns = INT64_MAX;
  int64_t exposed_ns = 0;
  std::optional<double> bytes;
};

Intervals ExposedTime(const Views& views) {
  const Table& causes = *views.Find("causes");
  const Column &cause = causes["cause"], &start = causes["start_ns"], &dur = causes["dur_ns"];
  std::vector<Interval> exposed;
  for (size_t row = 0; row < causes.rows(); ++row) {
    if (cause.Text(row) != NameOf(Cause::kCollective)) continue;
    exposed.push_back({start.Int(row), start.Int(row) + dur.Int(row)});
  }
  return Unite(std::move(exposed));
}

// In time order. An instant in which several are exposed goes to the one that began first.
std::vector<Call> CallsInSteps(const Views& views) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  std::vector<Call> calls;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.role[id] != Role::kCollective) continue;
    if (events.parent[id] != kNone && events.role[events.parent[id]] == Role::kCollective) continue;
    const int32_t step = views.steps().step_of_event[id];
    if (step != kNone) calls.push_back({id, step});
  }
  if (calls.empty()) return calls;
  std::ranges::stable_sort(calls, {},
                           [&](const Call& call) { return events.start_ns[call.event]; });
  const Intervals exposed = ExposedTime(views);
  std::map<std::pair<int32_t, StringId>, int64_t> positions;
  int64_t covered_ns = INT64_MIN;
  for (Call& call : calls) {
    const StringId group = profile.details.Text(events.details[call.event], Detail::kGroup);
    call.position = positions[{call.step, group}]++;
    const Interval own = {std::max(covered_ns, events.start_ns[call.event]),
                          events.end_ns(call.event)};
    if (own.dur_ns() <= 0) continue;
    call.exposed_ns = Overlap(exposed, own);
    covered_ns = own.end_ns;
  }
  return calls;
}

std::vector<Batch> Batches(const Profile& profile, const std::vector<Call>& calls, bool by_size) {
  std::vector<Batch> batches;
  std::map<std::tuple<int32_t, StringId, StringId, int64_t>, size_t> places;
  for (const Call& call : calls) {
    const DetailsId details = profile.events.details[call.event];
    const std::optional<int64_t> bytes = profile.details.Int(details, Detail::kBytes);
    const auto [place, added] = places.try_emplace(
        {call.step, profile.details.Text(details, Detail::kGroup),
         profile.details.Text(details, Detail::kCollective), by_size ? bytes.value_or(-1) : 0},
        batches.size());
    if (added) batches.push_back({call});
    Batch& batch = batches[place->second];
    const int64_t dur_ns = profile.events.dur_ns[call.event];
    ++batch.calls;
    batch.dur_ns += std::min(dur_ns, INT64_MAX - batch.dur_ns);
    batch.shortest_ns = std::min(batch.shortest_ns, dur_ns);
    batch.exposed_ns += call.exposed_ns;
    if (bytes) batch.bytes = batch.bytes.value_or(0) + static_cast<double>(*bytes);
  }
  return batches;
}

}  // namespace

Table BuildCollectivesView(const Views& views) {
  using enum ColumnType;
  TableBuilder table({
      {"step", kId, "Row of `steps`."},
      {"process_group", kText, "Name of the group of ranks, where the profile gives it."},
      {"position", kInt,
       "Place of the first of these calls among the group's collectives in the step, from 0. The "
       "same on every rank of the group."},
      {"collective", kText, "Type, as in `events`."},
      {"group_size", kInt, "Ranks in the group."},
      {"calls", kInt, "Calls of this type and size in the step. In a long profile, of any size."},
      {"bytes", kInt, "Payload of all these calls."},
      {"dur_ns", kInt, "Their summed length, which includes waiting for other ranks."},
      {"shortest_ns", kInt, "Length of the shortest."},
      {"exposed_ns", kInt, "Part of the step in which one of them ran and nothing computed."},
  });
  const Profile& profile = views.profile();
  const std::vector<Call> calls = CallsInSteps(views);
  std::vector<Batch> batches = Batches(profile, calls, true);
  if (batches.size() > kMostRowsBySize) batches = Batches(profile, calls, false);
  for (const Batch& batch : batches) {
    const DetailsId details = profile.events.details[batch.first.event];
    const auto text = [&](Detail key) {
      return profile.strings[profile.details.Text(details, key)];
    };
    table.AddRow(
        {batch.first.step, text(Detail::kGroup), batch.first.position, text(Detail::kCollective),
         profile.details.Int(details, Detail::kGroupSize), batch.calls,
         batch.bytes ? static_cast<int64_t>(std::clamp(*batch.bytes, 0.0, 9e18)) : kNullInt,
         batch.dur_ns, batch.shortest_ns, batch.exposed_ns});
  }
  return std::move(table).Finish();
}

}  // namespace proflint
