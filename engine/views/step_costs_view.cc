// `step_costs`: what operators and ranges cost with all that they call, in the mean step of each
// phase.

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "engine/analysis/handovers.h"
#include "engine/analysis/step_plan.h"
#include "engine/views/event_facts.h"

namespace proflint {
namespace {

// So that a summary's size does not follow the profile's. rules/budget.yaml knows this number.
constexpr size_t kMostNames = 1000;

struct Cost {
  int64_t host_ns = 0, device_ns = 0;
  absl::flat_hash_map<int32_t, bool> lost_kernel_in_step;  // The steps in which it launches.

  Cell TracedShare() const {
    if (lost_kernel_in_step.empty()) return {};
    const auto whole =
        std::ranges::count_if(lost_kernel_in_step, [](const auto& step) { return !step.second; });
    return static_cast<double>(whole) / static_cast<double>(lost_kernel_in_step.size());
  }
};
using Costs = absl::flat_hash_map<StringId, Cost>;

struct Phase {
  int64_t steps = 0;
  Costs ops, ranges;
  int64_t float_ops = kNullInt;
  int64_t uncounted_ns = 0;
};

// Warm-up counts for no phase, nor do the steps of the steady phase that were cut short.
class Phases {
 public:
  explicit Phases(const StepPlan& plan) : plan_(plan) {
    const auto steady = std::ranges::find_if(plan.steps, &Step::steady);
    for (const Step& step : plan.steps) {
      const bool of_steady_phase = steady != plan.steps.end() && step.phase == steady->phase;
      const bool counts = of_steady_phase ? step.steady : !step.warmup;
      of_step_.push_back(counts ? &by_name_[step.phase] : nullptr);
      if (counts) ++of_step_.back()->steps;
    }
  }

  // Null if the event is in no step that counts.
  Phase* Of(EventId event) const {
    const int32_t step = plan_.step_of_event[event];
    return step == kNone ? nullptr : of_step_[step];
  }
  const std::map<std::string_view, Phase>& by_name() const { return by_name_; }

 private:
  const StepPlan& plan_;
  std::map<std::string_view, Phase> by_name_;
  std::vector<Phase*> of_step_;
};

// Which host events are or hold a launch call, and which one whose kernel the profile lacks.
class Launches {
 public:
  explicit Launches(const Views& views)
      : events_(views.profile().events),
        handovers_(views.handovers()),
        step_of_event_(views.steps().step_of_event),
        holds_any_(events_.size()),
        holds_lost_(events_.size()) {
    // The runtime's call may hold the driver's, and either may be the one that is linked.
    std::vector<bool> traced(events_.size());
    for (EventId id = 0; id < events_.size(); ++id) {
      if (IsDeviceWork(events_.kind[id])) MarkWithCallers(events_.launcher[id], traced);
    }
    std::vector<EventId> launches;
    for (EventId id = 0; id < events_.size(); ++id) {
      if (IsLaunch(id) && !IsLaunch(events_.parent[id])) launches.push_back(id);
    }
    const int64_t edge_ns = EdgeNs(launches, traced);
    for (const EventId id : launches) {
      MarkWithCallers(id, holds_any_);
      if (!traced[id] && events_.start_ns[id] <= edge_ns) MarkWithCallers(id, holds_lost_);
    }
  }

  void AddTo(Cost& cost, EventId call) const {
    if (holds_any_[call]) cost.lost_kernel_in_step[step_of_event_[call]] |= holds_lost_[call];
  }

 private:
  bool IsLaunch(EventId id) const {
    return id != kNone && events_.kind[id] == Kind::kRuntime &&
           (events_.role[id] == Role::kLaunch || events_.role[id] == Role::kGraphLaunch);
  }

  // A recording that is stopped by the clock ends with a few launches whose kernels had yet to run.
  int64_t EdgeNs(std::span<const EventId> launches, const std::vector<bool>& traced) const {
    constexpr int64_t kLaunchesForEachAtEdge = 20;
    int64_t last_ns = INT64_MIN;
    for (const EventId id : launches) {
      if (traced[id]) last_ns = std::max(last_ns, events_.start_ns[id]);
    }
    const int64_t later =
        std::ranges::count_if(launches, [&](EventId id) { return events_.start_ns[id] > last_ns; });
    return later * kLaunchesForEachAtEdge <= std::ssize(launches) ? last_ns : INT64_MAX;
  }

  void MarkWithCallers(EventId id, std::vector<bool>& marks) const {
    while (id != kNone && !marks[id]) {
      marks[id] = true;
      const Handover* handover = events_.parent[id] == kNone ? handovers_.Of(id) : nullptr;
      id = handover != nullptr ? handover->caller : events_.parent[id];
    }
  }

  const Events& events_;
  const Handovers& handovers_;
  std::span<const int32_t> step_of_event_;
  std::vector<bool> holds_any_, holds_lost_;
};

EventId CallerOf(const Events& events, std::span<const EventId> operators, EventId op) {
  return events.parent[op] == kNone ? kNone : operators[events.parent[op]];
}

// Walks the operators in tree order, each followed by the device work that it launched. Only the
// outermost call of a name counts, so that recursion counts once.
class OperatorWalk {
 public:
  OperatorWalk(const Views& views, const Phases& phases, const Launches& launches)
      : profile_(views.profile()),
        operators_(OperatorsOf(views)),
        phases_(phases),
        launches_(launches),
        is_open_(profile_.strings.size()),
        has_operators_(std::ranges::count(profile_.events.kind, Kind::kOp) > 0) {}

  void AddCosts() {
    const Events& events = profile_.events;
    std::vector<EventId> work;
    for (EventId id = 0; id < events.size(); ++id) {
      if (IsDeviceWork(events.kind[id])) work.push_back(id);
    }
    std::ranges::sort(work, {}, [&](EventId id) { return operators_[id]; });
    auto next = work.begin();
    for (EventId op = kNone; op < events.size(); ++op) {
      if (op != kNone && events.kind[op] == Kind::kOp) Open(op);
      for (; next != work.end() && operators_[*next] == op; ++next) AddDeviceWork(*next);
    }
    while (!open_.empty()) Close();
  }

 private:
  struct Call {
    EventId event;
    bool outermost;
    int64_t launched_before_ns;
  };

  void Open(EventId op) {
    const EventId caller = CallerOf(profile_.events, operators_, op);
    while (!open_.empty() && open_.back().event != caller) Close();
    const StringId name = profile_.events.name[op];
    open_.push_back({op, !is_open_[name], launched_ns_});
    is_open_[name] = true;
  }

  void Close() {
    const auto [op, outermost, launched_before_ns] = open_.back();
    open_.pop_back();
    if (!outermost) return;
    const StringId name = profile_.events.name[op];
    is_open_[name] = false;
    if (Phase* phase = phases_.Of(op)) {
      Cost& cost = phase->ops[name];
      cost.host_ns += profile_.events.dur_ns[op];
      cost.device_ns += launched_ns_ - launched_before_ns;
      launches_.AddTo(cost, op);
    }
  }

  // A kernel may state an operator type that no call on the host has. With no operators at all,
  // kernels stand for them, as in `op`.
  void AddDeviceWork(EventId id) {
    const Events& events = profile_.events;
    launched_ns_ += events.self_ns[id];
    StringId type = OperatorType(profile_, operators_, id);
    if (type == kNoString && !has_operators_) type = events.name[id];
    if (Phase* phase = phases_.Of(id); phase != nullptr && type != kNoString && !is_open_[type]) {
      phase->ops[type].device_ns += events.self_ns[id];
    }
  }

  const Profile& profile_;
  std::span<const EventId> operators_;
  const Phases& phases_;
  const Launches& launches_;
  std::vector<bool> is_open_;  // By name.
  bool has_operators_;
  std::vector<Call> open_;
  int64_t launched_ns_ = 0;
};

void AddRanges(const Views& views, const Phases& phases, const Launches& launches) {
  const Events& events = views.profile().events;
  for (const auto [id, device_ns] : NamedRanges(views)) {
    if (Phase* phase = phases.Of(id)) {
      Cost& cost = phase->ranges[events.name[id]];
      cost.host_ns += events.dur_ns[id];
      cost.device_ns += device_ns;
      launches.AddTo(cost, id);
    }
  }
}

bool IsArithmetic(const Profile& profile, StringId name) {
  const Category category = CategoryOf(profile, name);
  return category == Category::kMatmul || category == Category::kConvolution;
}

// One operator of a chain such as linear, addmm and its kernel has the count for all of them.
void AddFloatOps(const Views& views, const Phases& phases) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  const std::span<const EventId> operators = OperatorsOf(views);
  const EventWeights weights(views);
  std::vector<bool> within_count(events.size()), holds_count(events.size());
  for (EventId id = 0; id < events.size(); ++id) {
    if (!IsWork(events.kind[id])) continue;
    const int64_t float_ops = weights.FloatOps(id);
    const EventId caller = events.kind[id] == Kind::kOp ? CallerOf(events, operators, id) : kNone;
    within_count[id] = float_ops != kNullInt || (caller != kNone && within_count[caller]);
    if (float_ops == kNullInt) continue;
    if (Phase* phase = phases.Of(id)) AddKnown(phase->float_ops, float_ops);
    for (EventId op = operators[id]; op != kNone && !holds_count[op];) {
      holds_count[op] = true;
      op = CallerOf(events, operators, op);
    }
  }
  for (EventId id = 0; id < events.size(); ++id) {
    Phase* phase = phases.Of(id);
    if (phase == nullptr || !IsWork(events.kind[id]) || !IsArithmetic(profile, events.name[id])) {
      continue;
    }
    const EventId op = operators[id];
    const bool counted = within_count[id] || holds_count[id] || (op != kNone && within_count[op]);
    if (!counted) phase->uncounted_ns += events.self_ns[id];
  }
}

std::vector<std::pair<StringId, Cost>> Costliest(const Costs& costs, const StringPool& strings) {
  std::vector<std::pair<StringId, Cost>> sorted(costs.begin(), costs.end());
  std::ranges::sort(sorted, {}, [&](const auto& each) {
    return std::pair(-std::max(each.second.host_ns, each.second.device_ns), strings[each.first]);
  });
  sorted.resize(std::min(sorted.size(), kMostNames));
  return sorted;
}

}  // namespace

Table BuildStepCostsView(const Views& views) {
  const Profile& profile = views.profile();
  const Phases phases(views.steps());
  const Launches launches(views);
  OperatorWalk(views, phases, launches).AddCosts();
  AddRanges(views, phases, launches);
  AddFloatOps(views, phases);

  using enum ColumnType;
  TableBuilder table({
      {"phase", kText, "As in `steps`. Figures are means over its steps after warm-up."},
      {"what", kText, "`op`, `range`, or `step` for the one row of the whole step."},
      {"name", kText, "As in `op` or `ranges`. The 1,000 costliest of each are listed."},
      {"host_ns", kInt, "Its time on the host, with all that it calls."},
      {"device_ns", kInt, "Time of the traced device work that it, or what it calls, launched."},
      {"float_ops", kInt, "Of `step`: floating-point operations, where they are known."},
      {"uncounted_ns", kInt, "Of `step`: time of matmuls and convolutions where they are not."},
      {"traced_share", kReal,
       "Of the steps in which it launches kernels, those in which the profile lacks none."},
  });
  for (const auto& [name, phase] : phases.by_name()) {
    const auto mean = [steps = phase.steps](int64_t sum) {
      return sum == kNullInt ? kNullInt : sum / steps;
    };
    table.AddRow({name, "step", {}, {}, {}, mean(phase.float_ops), mean(phase.uncounted_ns)});
    for (const auto& [what, costs] : {std::pair("op", &phase.ops), {"range", &phase.ranges}}) {
      for (const auto& [id, cost] : Costliest(*costs, profile.strings)) {
        table.AddRow({name,
                      what,
                      profile.strings[id],
                      mean(cost.host_ns),
                      mean(cost.device_ns),
                      {},
                      {},
                      cost.TracedShare()});
      }
    }
  }
  return std::move(table).Finish();
}

}  // namespace proflint
