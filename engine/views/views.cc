#include "engine/views/views.h"

#include <algorithm>
#include <mutex>
#include <optional>

#include "engine/analysis/activity.h"
#include "engine/analysis/input_waits.h"
#include "engine/analysis/step_plan.h"
#include "engine/memory/allocations.h"
#include "engine/replay/replay.h"

namespace proflint {

struct Views::State {
  struct Slot {
    std::once_flag once;
    Table table;
  };

  std::string phase;
  std::once_flag steps_once, handovers_once, activities_once, input_waits_once, replay_once;
  std::once_flag allocations_once;
  StepPlan steps;
  std::optional<Handovers> handovers;
  Activities activities;
  std::optional<Allocations> allocations;
  Intervals input_waits;
  std::unique_ptr<Replay> replay;
  std::vector<Slot> slots = std::vector<Slot>(ViewDefinitions().size());
};

Views::Views(const Profile& profile, std::string phase, Focus focus)
    : profile_(profile), focus_(std::move(focus)), state_(std::make_unique<State>()) {
  state_->phase = std::move(phase);
}

Views::~Views() = default;

std::vector<std::string> Views::Names() const {
  std::vector<std::string> names;
  for (const ViewDefinition& view : ViewDefinitions()) names.emplace_back(view.name);
  return names;
}

const Table* Views::Find(std::string_view name) const {
  const std::span<const ViewDefinition> views = ViewDefinitions();
  for (size_t place = 0; place < views.size(); ++place) {
    if (views[place].name != name) continue;
    State::Slot& slot = state_->slots[place];
    std::call_once(slot.once, [&] {
      slot.table = views[place].build(*this);
      slot.table.SetRank(profile_.rank.value_or(0));
    });
    return &slot.table;
  }
  return nullptr;
}

const StepPlan& Views::steps() const {
  std::call_once(state_->steps_once, [&] { state_->steps = PlanSteps(profile_, state_->phase); });
  return state_->steps;
}

const Handovers& Views::handovers() const {
  std::call_once(state_->handovers_once, [&] { state_->handovers.emplace(profile_); });
  return *state_->handovers;
}

const Activities& Views::activities() const {
  std::call_once(state_->activities_once,
                 [&] { state_->activities = FindActivities(profile_, steps(), handovers()); });
  return state_->activities;
}

const Allocations& Views::allocations() const {
  std::call_once(state_->allocations_once,
                 [&] { state_->allocations.emplace(profile_, steps(), activities()); });
  return *state_->allocations;
}

const Intervals& Views::inferred_input_waits() const {
  std::call_once(state_->input_waits_once,
                 [&] { state_->input_waits = InferInputWaits(profile_, steps(), activities()); });
  return state_->input_waits;
}

std::unique_ptr<Replay> Views::MakeReplay(int64_t most_events) const {
  const auto [first, end] = ChooseStretch(steps(), most_events);
  return first == end ? nullptr : MakeReplay(first, end);
}

std::unique_ptr<Replay> Views::MakeReplay(int32_t first, int32_t end) const {
  const bool records_input =
      std::ranges::find(profile_.events.role, Role::kInput) != profile_.events.role.end();
  return std::make_unique<Replay>(Stretch(profile_, steps(), handovers(), first, end),
                                  records_input ? Intervals() : inferred_input_waits());
}

const Replay* Views::replay() const {
  // Each finding replays them, which should cost about a millisecond.
  constexpr int64_t kMostEvents = 40'000;
  std::call_once(state_->replay_once, [&] { state_->replay = MakeReplay(kMostEvents); });
  return state_->replay.get();
}

const TableSource& EmptyViews() {
  static const Profile nothing;
  static const Views views(nothing);
  return views;
}

}  // namespace proflint
