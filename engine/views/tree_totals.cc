#include "engine/views/tree_totals.h"

#include <algorithm>

#include "engine/analysis/step_plan.h"
#include "engine/views/event_facts.h"

namespace proflint {
namespace {

using enum ColumnType;
using Sums = std::vector<int64_t>;

struct OwnTotals {
  explicit OwnTotals(size_t size)
      : calls(size),
        host_ns(size),
        device_ns(size),
        steady_host_ns(size),
        steady_device_ns(size),
        parameters(size, kNullInt),
        float_ops(size, kNullInt),
        requested_bytes(size, kNullInt) {}

  Sums calls, host_ns, device_ns, steady_host_ns, steady_device_ns;
  Sums parameters, float_ops, requested_bytes;
};

// How much of a set of intervals lies in a window, in logarithmic time.
class Coverage {
 public:
  explicit Coverage(Intervals intervals) : intervals_(std::move(intervals)) {
    for (const Interval& each : intervals_) before_.push_back(before_.back() + each.dur_ns());
  }
  int64_t In(Interval window) const { return Until(window.end_ns) - Until(window.start_ns); }

 private:
  int64_t Until(int64_t time) const {
    const std::span<const Interval> rest = EndingAfter(intervals_, time);
    const int64_t part = rest.empty() ? 0 : std::max<int64_t>(0, time - rest.front().start_ns);
    return before_[intervals_.size() - rest.size()] + part;
  }

  Intervals intervals_;
  Sums before_ = {0};
};

bool IsHostWork(Kind kind) { return kind == Kind::kOp || kind == Kind::kRuntime; }

// Python's own time: that of the calls on the step's thread while no operator runs anywhere.
void AddPythonTime(const Views& views, std::span<const TreeId> of_event, OwnTotals& own) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  if (std::find(events.kind.begin(), events.kind.end(), Kind::kPython) == events.kind.end()) return;

  const Intervals busy = TimeOf(events, [&](EventId id) {
    const EventId parent = events.parent[id];
    const bool outermost = parent == kNone || !IsHostWork(events.kind[parent]);
    return IsHostWork(events.kind[id]) && outermost && !profile.tracks[events.track[id]].background;
  });
  Intervals all, steady;
  std::vector<bool> drives(profile.tracks.size());
  const InFocus in_focus(views);
  int32_t number = 0;
  for (const Step& step : views.steps().steps) {
    if (!in_focus.Step(number++)) continue;
    all.push_back(step.marked);
    if (step.steady) steady.push_back(step.marked);
    if (step.track != kNone) drives[step.track] = true;
  }

  const auto add = [&](Intervals steps, Sums& sums) {
    const Coverage idle(Subtract(Unite(std::move(steps)), busy));
    for (EventId id = 0; id < events.size(); ++id) {
      if (events.kind[id] != Kind::kPython || !drives[events.track[id]]) continue;
      const EventId parent = events.parent[id];
      const int64_t time =
          idle.In(Common(events.time(id), events.time(parent == kNone ? id : parent)));
      if (of_event[id] != kNone) sums[of_event[id]] += time;
      if (parent != kNone && of_event[parent] != kNone) sums[of_event[parent]] -= time;
    }
    for (int64_t& sum : sums) sum = std::max<int64_t>(sum, 0);
  };
  add(std::move(all), own.host_ns);
  add(std::move(steady), own.steady_host_ns);
}

void AddEvents(const Views& views, std::span<const TreeId> of_event, OwnTotals& own) {
  const Events& events = views.profile().events;
  const StepPlan& plan = views.steps();
  const EventWeights weights(views);
  const InFocus in_focus(views);
  for (EventId id = 0; id < events.size(); ++id) {
    const TreeId at = of_event[id];
    const bool on_device = IsDeviceWork(events.kind[id]);
    if (at == kNone || !(on_device || IsHostWork(events.kind[id]))) continue;
    if (!in_focus.Event(id)) continue;
    if (events.kind[id] == Kind::kOp) own.calls[at] += weights.Calls(id);
    (on_device ? own.device_ns : own.host_ns)[at] += events.self_ns[id];
    if (plan.InSteadyStep(id)) {
      (on_device ? own.steady_device_ns : own.steady_host_ns)[at] += events.self_ns[id];
    }
    AddKnown(own.float_ops[at], weights.FloatOps(id));
  }
}

void AddNodes(const Views& views, const TreeShape& shape, OwnTotals& own) {
  const Profile& profile = views.profile();
  const InFocus in_focus(views);
  for (NodeId id = 0; id < std::ssize(profile.nodes); ++id) {
    const Node& node = profile.nodes[id];
    const TreeId at = shape.of_node(id);
    if (at == kNone || !in_focus.GraphNode(id)) continue;
    AddKnown(own.parameters[at], node.parameters);
    AddKnown(own.requested_bytes[at], node.requested_bytes);
    if (profile.events.size() == 0) {
      AddKnown(own.float_ops[at],
               profile.details.Int(node.details, Detail::kFloatOps).value_or(kNullInt));
    }
  }
}

Column WithDescendants(Sums sums, const TreeShape& shape) {
  for (auto id = shape.order.rbegin(); id != shape.order.rend(); ++id) {
    if (shape.parents[*id] != kNone) AddKnown(sums[shape.parents[*id]], sums[*id]);
  }
  return Column::OwnedInts(std::move(sums));
}

Column Depths(const TreeShape& shape) {
  std::vector<int32_t> depths(shape.parents.size());
  for (const TreeId id : shape.order) {
    if (shape.parents[id] != kNone) depths[id] = depths[shape.parents[id]] + 1;
  }
  return Column::OwnedIds(std::move(depths));
}

}  // namespace

Table TreeTotals(const Views& views, TreeShape shape) {
  const Profile& profile = views.profile();
  const size_t size = shape.parents.size();
  OwnTotals own(size);
  if (size > 0) {
    if (!views.focus().accounts) AddPythonTime(views, shape.of_event, own);
    AddEvents(views, shape.of_event, own);
    AddNodes(views, shape, own);
  }
  if (profile.device_time_unknown) {
    std::replace(own.device_ns.begin(), own.device_ns.end(), int64_t{0}, kNullInt);
    std::replace(own.steady_device_ns.begin(), own.steady_device_ns.end(), int64_t{0}, kNullInt);
  }

  Table table(size);
  table.Add({"id", kId, "Row number within the rank."}, Column::RowNumbers());
  table.Add({"parent", kId, "Its parent; NULL at the top."}, Column::OwnedIds(shape.parents));
  table.Add({"name", kText, "Its own name."},
            Column::OwnedTexts(std::move(shape.names), profile.strings));
  table.Add({"depth", kId, "Number of ancestors."}, Depths(shape));

  const auto add = [&](const std::string& name, const char* doc, Sums& sums) {
    table.Add({name, kInt, doc}, Column::OwnedInts(std::move(sums)));
  };
  const auto add_with_total = [&](const std::string& name, const char* doc, Sums& sums) {
    Column total = WithDescendants(sums, shape);
    add(name, doc, sums);
    table.Add({"total_" + name, kInt, "The same with its descendants."}, std::move(total));
  };
  add("calls", "Operator calls of its own.", own.calls);
  add_with_total("host_ns", "Its own host time: operators, runtime calls and Python.", own.host_ns);
  add_with_total("device_ns", "Its own device time.", own.device_ns);
  add("steady_host_ns", "Its own host time in steady steps.", own.steady_host_ns);
  add("steady_device_ns", "Its own device time in steady steps.", own.steady_device_ns);
  add_with_total("parameters", "Elements of its own variables.", own.parameters);
  add_with_total("float_ops", "Floating-point operations of its own calls; with no run, of one.",
                 own.float_ops);
  add_with_total("requested_bytes", "Memory that it asked for in a step.", own.requested_bytes);
  return table;
}

}  // namespace proflint
