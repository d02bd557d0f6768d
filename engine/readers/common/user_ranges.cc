#include "engine/readers/common/user_ranges.h"

#include <algorithm>

#include "engine/analysis/step_ranges.h"
#include "engine/readers/common/pytorch_names.h"

namespace proflint {
namespace {

bool IsPlainRange(const Events& events, EventId id) {
  return events.kind[id] == Kind::kAnnotation && events.role[id] == Role::kUnset;
}

// Asks `compute` once for each name.
template <typename T>
class ByName {
 public:
  ByName(const StringPool& strings, T (*compute)(std::string_view))
      : strings_(strings), compute_(compute), known_(strings.size()) {}
  const T& operator[](StringId name) {
    if (!known_[name]) known_[name] = compute_(strings_[name]);
    return *known_[name];
  }

 private:
  const StringPool& strings_;
  T (*compute_)(std::string_view);
  std::vector<std::optional<T>> known_;
};

}  // namespace

void MarkStepsFromRanges(Profile& profile) {
  Events& events = profile.events;
  for (const EventId id : ChooseStepRanges(profile)) {
    events.role[id] = Role::kStep;
    const std::string_view name = profile.strings[events.name[id]];
    const PyTorchName meaning = ClassifyPyTorchName(name);
    // Between a server's steps it waits for requests.
    if (!meaning.phase.empty()) profile.steps_are_contiguous = false;
    const TrackId track = events.track[id];
    profile.step_marks.push_back({.start_ns = events.start_ns[id],
                                  .end_ns = events.end_ns(id),
                                  .name = std::string(name),
                                  .phase = std::string(meaning.phase),
                                  .track = profile.tracks[track].nests ? track : kNone});
  }
}

Role RoleOfWait(std::string_view name) {
  const NameFacts facts = BuiltInNames().Of(Kind::kAnnotation, name);
  if (facts.Has("waits_for_device")) return Role::kSync;
  return facts.Has("waits_for_input") ? Role::kInput : Role::kUnset;
}

void MarkWaitingRanges(Profile& profile) {
  Events& events = profile.events;
  const bool has_input = std::ranges::find(events.role, Role::kInput) != events.role.end();
  std::vector<std::pair<TrackId, int64_t>> syncs;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.role[id] == Role::kSync) syncs.emplace_back(events.track[id], events.start_ns[id]);
  }
  std::ranges::sort(syncs);
  const auto holds_sync = [&](EventId id) {
    const auto next =
        std::ranges::lower_bound(syncs, std::pair(events.track[id], events.start_ns[id]));
    return next != syncs.end() && *next < std::pair(events.track[id], events.end_ns(id));
  };
  ByName<Role> roles(profile.strings, RoleOfWait);
  for (EventId id = 0; id < events.size(); ++id) {
    const Role role = IsPlainRange(events, id) ? roles[events.name[id]] : Role::kUnset;
    if (role == Role::kInput ? !has_input : role == Role::kSync && !holds_sync(id)) {
      events.role[id] = role;
    }
  }
}

}  // namespace proflint
