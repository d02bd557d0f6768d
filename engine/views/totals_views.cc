// Time added up by name: `op`, `kernels` and `ranges`.

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "engine/analysis/step_plan.h"
#include "engine/views/event_facts.h"

namespace proflint {
namespace {

using enum ColumnType;

struct Amount {
  int64_t calls = 0, host_ns = 0, device_ns = 0;

  void operator+=(const Amount& other) {
    calls += other.calls;
    host_ns += other.host_ns;
    device_ns += other.device_ns;
  }
};

struct Total {
  StringId name = kNoString;
  StringId op = kNoString;
  Role role = Role::kUnset;
  Amount all, steady;
  int64_t float_ops = kNullInt;

  void Add(const Amount& amount, bool in_steady_step) {
    all += amount;
    if (in_steady_step) steady += amount;
  }
};

class TotalsByName {
 public:
  explicit TotalsByName(const Profile& profile) : places_(profile.strings.size(), kNone) {}

  Total& operator[](StringId name) {
    if (places_[name] == kNone) {
      places_[name] = static_cast<int32_t>(totals_.size());
      totals_.push_back({name});
    }
    return totals_[places_[name]];
  }
  std::vector<Total> Take() && { return std::move(totals_); }

 private:
  std::vector<int32_t> places_;
  std::vector<Total> totals_;
};

std::vector<Total> CostliestFirst(std::vector<Total> totals, const StringPool& strings) {
  const auto key = [&](const Total& total) {
    return std::tuple(-total.all.host_ns - total.all.device_ns, strings[total.name],
                      strings[total.op]);
  };
  std::sort(totals.begin(), totals.end(),
            [&](const Total& a, const Total& b) { return key(a) < key(b); });
  return totals;
}

// Device time that was not traced is unknown, not zero.
Cell DeviceTime(const Profile& profile, int64_t ns) {
  return profile.device_time_unknown && ns == 0 ? Cell() : Cell(ns);
}

std::vector<Total> OperatorTotals(const Views& views) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  const StepPlan& plan = views.steps();
  const std::span<const EventId> operators = OperatorsOf(views);
  const EventWeights weights(views);
  const InFocus in_focus(views);
  const bool has_operators = std::count(events.kind.begin(), events.kind.end(), Kind::kOp) > 0;

  TotalsByName totals(profile);
  for (EventId id = 0; id < events.size(); ++id) {
    const bool on_device = IsDeviceWork(events.kind[id]);
    if (!on_device && events.kind[id] != Kind::kOp) continue;
    StringId type = OperatorType(profile, operators, id);
    // Where nothing names operators, the kernels are all that there is to rank.
    if (type == kNoString && !has_operators && events.kind[id] == Kind::kKernel) {
      type = events.name[id];
    }
    if (type == kNoString || !in_focus.Event(id)) continue;
    const EventId op = operators[id];
    const bool is_call = !on_device || op == kNone || events.name[op] != type;
    Total& total = totals[type];
    total.Add({is_call ? weights.Calls(id) : 0, on_device ? 0 : events.self_ns[id],
               on_device ? events.self_ns[id] : 0},
              plan.InSteadyStep(id));
    AddKnown(total.float_ops, weights.FloatOps(id));
  }
  for (NodeId node = 0; node < std::ssize(profile.nodes) && events.size() == 0; ++node) {
    const Node& defined = profile.nodes[node];
    if (!in_focus.GraphNode(node)) continue;
    AddKnown(totals[defined.op].float_ops,
             profile.details.Int(defined.details, Detail::kFloatOps).value_or(kNullInt));
  }
  return std::move(totals).Take();
}

}  // namespace

Table BuildOpView(const Views& views) {
  const Profile& profile = views.profile();
  TableBuilder table({
      {"name", kText,
       "Operator type. Kernels stand in for a compiled region or a graph, and in a profile that "
       "names no operators."},
      {"category", kText, "As in `events`."},
      {"calls", kInt, "Calls. For TFLite, this and the times are of one mean inference."},
      {"host_ns", kInt, "Self time on the host."},
      {"device_ns", kInt, "Time of the device work that it launched itself."},
      {"steady_calls", kInt, "The calls in steady steps."},
      {"steady_host_ns", kInt, "The host time in steady steps."},
      {"steady_device_ns", kInt, "The device time in steady steps."},
      {"float_ops", kInt, "Floating-point operations of all calls, where they are known."},
      {"tags", kText, "As in `events`."},
      {"short_name", kText, "As in `events`."},
  });
  for (const Total& op : CostliestFirst(OperatorTotals(views), profile.strings)) {
    table.AddRow({profile.strings[op.name], NameOf(CategoryOf(profile, op.name)), op.all.calls,
                  op.all.host_ns, DeviceTime(profile, op.all.device_ns), op.steady.calls,
                  op.steady.host_ns, DeviceTime(profile, op.steady.device_ns), op.float_ops,
                  TagsOf(profile, op.name), profile.strings[ShortNameOf(profile, op.name)]});
  }
  return std::move(table).Finish();
}

Table BuildKernelsView(const Views& views) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  const StepPlan& plan = views.steps();
  const std::span<const EventId> operators = OperatorsOf(views);
  absl::flat_hash_map<std::pair<StringId, StringId>, size_t> places;
  const InFocus in_focus(views);
  std::vector<Total> totals;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.kind[id] != Kind::kKernel || !in_focus.Event(id)) continue;
    const std::pair key(events.name[id], OperatorType(profile, operators, id));
    const auto [place, added] = places.try_emplace(key, totals.size());
    if (added) totals.push_back({key.first, key.second, events.role[id]});
    totals[place->second].Add({1, 0, events.self_ns[id]}, plan.InSteadyStep(id));
  }

  TableBuilder table({
      {"name", kText, "Kernel."},
      {"category", kText, "As in `events`."},
      {"role", kText, "`collective` for communication."},
      {"op", kText, "Operator type that launched it."},
      {"calls", kInt, "Runs."},
      {"device_ns", kInt, "Their time."},
      {"steady_calls", kInt, "The runs in steady steps."},
      {"steady_device_ns", kInt, "Their time."},
      {"tags", kText, "As in `events`."},
      {"short_name", kText, "As in `events`."},
  });
  for (const Total& kernel : CostliestFirst(std::move(totals), profile.strings)) {
    table.AddRow({profile.strings[kernel.name], NameOf(CategoryOf(profile, kernel.name)),
                  NameOf(kernel.role), profile.strings[kernel.op], kernel.all.calls,
                  kernel.all.device_ns, kernel.steady.calls, kernel.steady.device_ns,
                  TagsOf(profile, kernel.name),
                  profile.strings[ShortNameOf(profile, kernel.name)]});
  }
  return std::move(table).Finish();
}

Table BuildRangesView(const Views& views) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  TotalsByName totals(profile);
  const InFocus in_focus(views);
  for (const auto [id, device_ns] : NamedRanges(views)) {
    if (!in_focus.Step(views.steps().step_of_event[id])) continue;
    Total& total = totals[events.name[id]];
    total.role = events.role[id];
    total.Add({1, events.dur_ns[id], device_ns}, views.steps().InSteadyStep(id));
  }

  TableBuilder table({
      {"name", kText, "The range's name."},
      {"role", kText, "As in `events`; NULL for a range that only its author knows."},
      {"calls", kInt, "Times that it was entered."},
      {"host_ns", kInt, "Its time on the host, with all inside it."},
      {"device_ns", kInt,
       "Time of the device work launched inside it, also by threads that work for it, as in a "
       "backward pass."},
      {"steady_calls", kInt, "The calls in steady steps."},
      {"steady_host_ns", kInt, "The host time in steady steps."},
      {"steady_device_ns", kInt, "The device time in steady steps."},
  });
  for (const Total& range : CostliestFirst(std::move(totals).Take(), profile.strings)) {
    table.AddRow({profile.strings[range.name], NameOf(range.role), range.all.calls,
                  range.all.host_ns, DeviceTime(profile, range.all.device_ns), range.steady.calls,
                  range.steady.host_ns, DeviceTime(profile, range.steady.device_ns)});
  }
  return std::move(table).Finish();
}

}  // namespace proflint
