#include "engine/views/replay_views.h"

#include <algorithm>
#include <cmath>

#include "engine/replay/critical_path.h"
#include "engine/replay/replay.h"

namespace proflint {
namespace {

Stretch AllSteps(const Views& views) {
  return {views.profile(), views.steps(), views.handovers(), 0,
          static_cast<int32_t>(views.steps().steps.size())};
}

bool HasCriticalPath(const Views& views) {
  const StepPlan& plan = views.steps();
  return !plan.steps.empty() && !plan.concurrent && !views.profile().device_time_unknown;
}

}  // namespace

std::vector<int64_t> CriticalLengthsOf(const Views& views) {
  if (!HasCriticalPath(views)) return std::vector<int64_t>(views.profile().events.size(), kNullInt);
  const Stretch stretch = AllSteps(views);
  return CriticalLengths(stretch, Graph(stretch));
}

std::vector<Intervals> CriticalTimesOf(const Views& views) {
  if (!HasCriticalPath(views)) return {};
  const Stretch stretch = AllSteps(views);
  return CriticalTimes(stretch, Graph(stretch));
}

std::vector<EventId> DeviceCollectives(const Views& views) {
  const Events& events = views.profile().events;
  const StepPlan& plan = views.steps();
  std::vector<EventId> collectives;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.role[id] == Role::kCollective && IsDeviceWork(events.kind[id]) &&
        plan.InSteadyStep(id)) {
      collectives.push_back(id);
    }
  }
  return collectives;
}

Table BuildLinksView(const Views& views) {
  using enum ColumnType;
  TableBuilder table({
      {"source", kId, "Row of `events`: what is waited for."},
      {"target", kId, "Row of `events`: what waits. NULL if the host waits in no recorded call."},
      {"kind", kText,
       "Work follows its `launch`, the work before it on its `stream`, or work on another stream "
       "(`stream_wait`). The host waits in a `sync`, for its own `copy`, or for room in the "
       "`queue`."},
      {"inferred", kInt,
       "1 if the profile does not record the link, and calls or times suggest it."},
      {"binding", kInt, "1 if the target was held up by this link, and by no other for longer."},
  });
  if (views.steps().steps.empty()) return std::move(table).Finish();
  const Graph graph(AllSteps(views));
  for (size_t at = 0; at < graph.nodes.size(); ++at) {
    for (const Graph::Edge& edge : graph.EdgesOf(at)) {
      const EventId source = graph.nodes[edge.from].event;
      // Every launch has an edge for the queue's depth, which is of interest only where it binds.
      if (source == kNone || (edge.link == Link::kQueue && !edge.last)) continue;
      table.AddRow({source, graph.nodes[at].event, NameOf(edge.link), edge.inferred, edge.last});
    }
  }
  return std::move(table).Finish();
}

Table BuildReplayView(const Views& views) {
  using enum ColumnType;
  TableBuilder table({
      {"steps", kInt, "How many steady steps are replayed to price findings."},
      {"error_share", kReal,
       "How far off those are when [no unexplained gap is "
       "kept](analysis.md#when-the-replay-is-not-trusted)."},
      {"doubt", kText, "Why the replay is not trusted; NULL if it is."},
      {"step_ns", kInt, "The steady step, replayed as it is."},
      {"half_collectives_step_ns", kInt, "That if collectives on a device took half as long."},
      {"no_collectives_step_ns", kInt, "That if they took no time."},
  });
  const Replay* replay = views.replay();
  if (replay == nullptr) return std::move(table).Finish();
  Edit edit = {.events = DeviceCollectives(views)};
  const auto step_at = [&](double factor) -> Cell {
    if (edit.events.empty() || !replay->doubt().empty()) return {};
    edit.factor = factor;
    Changes changes = replay->unchanged();
    changes.Apply(edit);
    return std::llround(replay->StepNs(changes));
  };
  table.AddRow({replay->steps(), replay->error_share(), replay->doubt(),
                std::llround(replay->unchanged_step_ns()), step_at(0.5), step_at(0)});
  return std::move(table).Finish();
}

}  // namespace proflint
