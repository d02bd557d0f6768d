// The one sweep that gives every nanosecond of a step its cause.

#include <algorithm>
#include <array>
#include <map>

#include "engine/analysis/input_waits.h"
#include "engine/analysis/step_plan.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

// What can be going on at an instant. Of several, the first decides the cause.
enum class State : uint8_t {
  kKernel,
  kDeviceCollective,
  kDeviceCopy,
  kDownload,
  kInputWait,
  kSaving,
  kCompiling,
  kLaunching,
  kStagingCopy,
  kOperator,
  kHostCollective,  // Runs beside the step, so it is the cause only when nothing else is.
  kNothing,
};
constexpr size_t kStates = static_cast<size_t>(State::kNothing);

constexpr std::array<Cause, kStates + 1> kCauseOf = {
    Cause::kDeviceCompute, Cause::kCollective,  Cause::kDeviceCopy, Cause::kOutput,
    Cause::kInput,         Cause::kOutput,      Cause::kCompile,    Cause::kLaunch,
    Cause::kDeviceCopy,    Cause::kHostCompute, Cause::kCollective, Cause::kOther};

// A copy call that takes longer is moving the data itself, not only enqueueing it.
constexpr int64_t kLongestEnqueueNs = 100'000;

using States = std::array<Intervals, kStates>;

struct Doing {
  State state = State::kNothing;
  bool covers_descendants = false;
};

// Roles that say what the time is for, whatever runs inside them.
std::optional<State> StateOfRole(Role role) {
  switch (role) {
    case Role::kInput:
      return State::kInputWait;
    case Role::kInputStage:
      return State::kNothing;
    case Role::kCompile:
      return State::kCompiling;
    case Role::kCheckpoint:
      return State::kSaving;
    case Role::kCollective:
      return State::kHostCollective;
    default:
      return std::nullopt;
  }
}

State OnDevice(Kind kind, Role role) {
  if (role == Role::kCollective) return State::kDeviceCollective;
  if (role == Role::kInput) return State::kInputWait;
  if (role == Role::kSync || role == Role::kWrapper) return State::kNothing;
  if (role == Role::kDeviceToHost) return State::kDownload;
  return kind == Kind::kKernel ? State::kKernel : State::kDeviceCopy;
}

Doing DoingOf(const Events& events, EventId id, Doing parent, bool background) {
  const Kind kind = events.kind[id];
  const Role role = events.role[id];
  if (IsDeviceWork(kind)) return {OnDevice(kind, role)};
  if (parent.covers_descendants) return parent;
  if (background && role != Role::kCollective) return {};
  if (const auto state = StateOfRole(role)) return {*state, true};
  if (role == Role::kSync || role == Role::kWrapper || role == Role::kGc) return {};
  if (role == Role::kLaunch || role == Role::kGraphLaunch) return {State::kLaunching};
  if (role == Role::kCopyCall) {
    return {events.dur_ns[id] > kLongestEnqueueNs ? State::kStagingCopy : State::kLaunching};
  }
  return kind == Kind::kOp ? Doing{State::kOperator} : parent;
}

// Walks nested events in order; the innermost one decides what its track is doing.
class StateCollector {
 public:
  explicit StateCollector(const Profile& profile) : profile_(profile) {}

  void Visit(EventId id) {
    const Events& events = profile_.events;
    while (!open_.empty() && open_.back().id != events.parent[id]) Close();
    if (!open_.empty()) Record(events.start_ns[id]);
    const Doing parent = open_.empty() ? Doing() : open_.back().doing;
    const bool background = profile_.tracks[events.track[id]].background;
    open_.push_back({id, DoingOf(events, id, parent, background)});
    now_ = events.start_ns[id];
  }

  States Finish() && {
    while (!open_.empty()) Close();
    for (Intervals& intervals : found_) intervals = Unite(std::move(intervals));
    return std::move(found_);
  }

 private:
  struct Open {
    EventId id;
    Doing doing;
  };

  void Close() {
    Record(profile_.events.end_ns(open_.back().id));
    open_.pop_back();
  }

  void Record(int64_t until) {
    const State state = open_.back().doing.state;
    if (until <= now_) return;
    if (state != State::kNothing) {
      Intervals& intervals = found_[static_cast<size_t>(state)];
      if (!intervals.empty() && intervals.back().end_ns == now_) {
        intervals.back().end_ns = until;
      } else {
        intervals.push_back({now_, until});
      }
    }
    now_ = until;
  }

  const Profile& profile_;
  std::vector<Open> open_;
  int64_t now_ = 0;
  States found_;
};

// Steps that run at once each see only their own events; otherwise all share entry kNone.
std::map<TrackId, States> CollectStates(const Profile& profile, const StepPlan& plan) {
  std::map<TrackId, StateCollector> collectors;
  StateCollector* collector = &collectors.try_emplace(kNone, profile).first->second;
  for (EventId id = 0; id < profile.events.size(); ++id) {
    if (plan.concurrent && profile.events.parent[id] == kNone) {
      const int32_t step = plan.step_of_event[id];
      const TrackId driver = step == kNone ? kNone : plan.steps[step].track;
      collector = &collectors.try_emplace(driver, profile).first->second;
    }
    collector->Visit(id);
  }
  std::map<TrackId, States> states;
  for (auto& [driver, each] : collectors) states[driver] = std::move(each).Finish();
  return states;
}

struct Runs {
  std::vector<int32_t> step;
  std::vector<int64_t> start_ns, dur_ns;
  std::vector<Cause> cause;

  void Reserve(size_t rows) {
    [rows](auto&... columns) { (columns.reserve(rows), ...); }(step, start_ns, dur_ns, cause);
  }

  void Add(int32_t in_step, Interval time, Cause why) {
    if (!step.empty() && step.back() == in_step && cause.back() == why) {
      dur_ns.back() += time.dur_ns();
      return;
    }
    step.push_back(in_step);
    start_ns.push_back(time.start_ns);
    dur_ns.push_back(time.dur_ns());
    cause.push_back(why);
  }
};

void Sweep(const States& states, int32_t step, Interval window, Runs& runs) {
  std::array<std::span<const Interval>, kStates> ahead;
  for (size_t at = 0; at < kStates; ++at) {
    ahead[at] = EndingAfter(states[at], window.start_ns);
  }
  for (int64_t now = window.start_ns; now < window.end_ns;) {
    int64_t until = window.end_ns;
    size_t winner = 0;
    for (; winner < kStates; ++winner) {
      std::span<const Interval>& next = ahead[winner];
      while (!next.empty() && next.front().end_ns <= now) next = next.subspan(1);
      if (next.empty()) continue;
      const bool active = next.front().start_ns <= now;
      until = std::min(until, active ? next.front().end_ns : next.front().start_ns);
      if (active) break;
    }
    runs.Add(step, {now, until}, kCauseOf[winner]);
    now = until;
  }
}

}  // namespace

Table BuildCausesView(const Views& views) {
  const StepPlan& plan = views.steps();
  std::map<TrackId, States> states = CollectStates(views.profile(), plan);
  Intervals& waits = states[kNone][static_cast<size_t>(State::kInputWait)];
  if (waits.empty()) waits = InferInputWaits(views.profile(), plan, views.activities());
  Runs runs;
  // Each interval starts at most two runs. Pages that stay untouched cost nothing.
  size_t most_runs = plan.steps.size();
  for (const auto& [driver, each] : states) {
    for (const Intervals& intervals : each) most_runs += 2 * intervals.size();
  }
  runs.Reserve(most_runs);
  for (size_t at = 0; at < plan.steps.size(); ++at) {
    const Step& step = plan.steps[at];
    Sweep(states[plan.concurrent ? step.track : kNone], static_cast<int32_t>(at), step.window,
          runs);
  }

  using enum ColumnType;
  Table table(runs.step.size());
  table.Add({"step", kId, "Row of `steps`."}, Column::OwnedIds(std::move(runs.step)));
  table.Add({"start_ns", kInt, "Start."}, Column::OwnedInts(std::move(runs.start_ns)));
  table.Add({"dur_ns", kInt, "Length."}, Column::OwnedInts(std::move(runs.dur_ns)));
  table.Add({"cause", kText, "One of the causes of `steps`, without `_ns`."},
            Column::OwnedEnums(std::move(runs.cause), CauseNames()));
  return table;
}

}  // namespace proflint
