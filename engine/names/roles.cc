#include "engine/names/roles.h"

#include <algorithm>
#include <tuple>

namespace proflint {
namespace {

void DescribeDeviceWork(const NameFacts& facts, EventId id, Profile& profile) {
  Events& events = profile.events;
  if (IsDeviceWork(facts.kind)) events.kind[id] = facts.kind;
  if (events.role[id] == Role::kUnset) events.role[id] = facts.role;
  if (!facts.host_memory.empty() && !profile.details.Int(events.details[id], Detail::kHostMemory)) {
    events.details[id] = profile.details.With(events.details[id], Detail::kHostMemory,
                                              profile.strings.Intern(facts.host_memory));
  }
}

// A team's step markers take the place of those that the reader chose.
void MarkTeamSteps(KnownNames& names, std::vector<EventId> markers, Profile& profile) {
  Events& events = profile.events;
  std::ranges::replace(events.role, Role::kStep, Role::kUnset);
  profile.step_marks.clear();
  profile.step_marks_guessed_from.clear();
  profile.steps_are_contiguous = true;
  std::ranges::sort(markers, {}, [&](EventId id) {
    return std::tuple(events.start_ns[id], -events.dur_ns[id], id);
  });
  for (const EventId id : markers) {
    const bool nested =
        !profile.step_marks.empty() && events.end_ns(id) <= profile.step_marks.back().end_ns;
    if (nested || events.dur_ns[id] < 0) continue;
    const std::string_view phase = names.OfEvent(id).phase;
    // Between a server's steps it waits for requests.
    if (!phase.empty()) profile.steps_are_contiguous = false;
    const TrackId track = events.track[id];
    events.role[id] = Role::kStep;
    profile.step_marks.push_back({.start_ns = events.start_ns[id],
                                  .end_ns = events.end_ns(id),
                                  .name = std::string(profile.strings[events.name[id]]),
                                  .phase = std::string(phase),
                                  .track = profile.tracks[track].nests ? track : kNone});
  }
}

}  // namespace

void GiveRoles(KnownNames& names, Profile& profile) {
  Events& events = profile.events;
  std::vector<EventId> markers;
  for (EventId id = 0; id < events.size(); ++id) {
    const NameFacts& facts = names.OfEvent(id);
    const bool on_device = IsDeviceWork(events.kind[id]);
    if (on_device) DescribeDeviceWork(facts, id, profile);
    if (!facts.role_is_teams) continue;
    if (facts.role == Role::kStep) {
      if (!on_device) markers.push_back(id);
    } else if (facts.role == Role::kInput && profile.tracks[events.track[id]].background) {
      events.role[id] = Role::kInputStage;
    } else {
      events.role[id] = facts.role;
    }
  }
  if (!markers.empty()) MarkTeamSteps(names, std::move(markers), profile);
}

}  // namespace proflint
