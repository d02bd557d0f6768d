#include <algorithm>

#include "engine/analysis/step_plan.h"
#include "engine/views/event_facts.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

// ROCm gives the size only on the call that asked for the copy.
std::optional<int64_t> CopiedBytes(const Profile& profile, EventId copy) {
  const Events& events = profile.events;
  const std::optional<int64_t> bytes = profile.details.Int(events.details[copy], Detail::kBytes);
  const EventId call = events.launcher[copy];
  if (bytes || call == kNone || events.role[call] != Role::kCopyCall) return bytes;
  return profile.details.Int(events.details[call], Detail::kBytes);
}

}  // namespace

Table BuildTransfersView(const Views& views) {
  using enum ColumnType;
  TableBuilder table({
      {"event", kId, "Row of `events`."},
      {"step", kId, "Row of `steps`; NULL outside all steps."},
      {"name", kText, "The copy's name."},
      {"op", kText, "Operator type that asked for it."},
      {"direction", kText, "`host_to_device`, `device_to_host` or `device_to_device`."},
      {"host_memory", kText, "`pageable` or `pinned`."},
      {"device", kId, "Row of `devices`."},
      {"start_ns", kInt, "Start."},
      {"dur_ns", kInt, "Length."},
      {"exposed_ns", kInt, "Part of it during which that device ran no kernel."},
      {"bytes", kInt, "Size."},
      {"bytes_per_second", kReal, "Size over length."},
  });
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  if (std::ranges::find(events.kind, Kind::kMemcpy) == events.kind.end()) {
    return std::move(table).Finish();
  }
  const std::vector<Intervals> kernel_time =
      TimeByDevice(profile, [](Kind kind) { return kind == Kind::kKernel; });
  const std::span<const EventId> operators = OperatorsOf(views);
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.kind[id] != Kind::kMemcpy) continue;
    const int32_t device = profile.tracks[events.track[id]].device;
    const Interval time = events.time(id);
    const int64_t hidden_ns = device == kNone ? 0 : Overlap(kernel_time[device], time);
    const std::optional<int64_t> bytes = CopiedBytes(profile, id);
    const Cell rate = bytes && time.dur_ns() > 0 ? Cell(1e9 * *bytes / time.dur_ns()) : Cell();
    table.AddRow({id, views.steps().step_of_event[id], profile.strings[events.name[id]],
                  profile.strings[OperatorType(profile, operators, id)], NameOf(events.role[id]),
                  profile.strings[profile.details.Text(events.details[id], Detail::kHostMemory)],
                  device, time.start_ns, time.dur_ns(), time.dur_ns() - hidden_ns, bytes, rate});
  }
  return std::move(table).Finish();
}

}  // namespace proflint
