#include "engine/replay/critical_path.h"

#include <algorithm>

#include "engine/base/merge_runs.h"

namespace proflint {
namespace {

struct Path {
  std::vector<Interval> host;
  std::vector<std::pair<EventId, Interval>> work;
};

// The wait in which the host was when another thread launched at `aside`; or kNone.
int32_t WaitAround(const Graph& graph, int32_t aside, int32_t before) {
  for (int32_t at = aside + 1; at < before; ++at) {
    const Graph::Node& node = graph.nodes[at];
    if (node.type != Graph::Node::Type::kHost) continue;
    return node.time.start_ns < graph.nodes[aside].time.end_ns ? at : kNone;
  }
  return kNone;
}

void WalkBack(const Graph& graph, const std::vector<int32_t>& instant_before, int32_t node,
              Interval window, Path& path) {
  const auto take = [&](Interval time) {
    const Interval part = Common(time, window);
    window.end_ns = std::min(window.end_ns, time.start_ns);
    return part;
  };
  auto last_wait = static_cast<int32_t>(graph.nodes.size());
  while (node != kNone && window.dur_ns() > 0) {
    // A prefetcher keeps pace with the host, and so with what the host waits for.
    if (graph.nodes[node].type == Graph::Node::Type::kAside) {
      if (const int32_t wait = WaitAround(graph, node, last_wait); wait != kNone) {
        window.end_ns = std::min(window.end_ns, graph.nodes[node].time.end_ns);
        node = last_wait = wait;
      }
    }
    const Graph::Node& own = graph.nodes[node];
    const std::span<const Graph::Edge> edges = graph.EdgesOf(node);
    const auto last = std::ranges::find_if(edges, &Graph::Edge::last);
    const int32_t next = last != edges.end() ? last->from
                         : own.is_work()     ? kNone
                                             : instant_before[node];
    if (own.is_work()) {
      path.work.emplace_back(own.event, take(own.time));
    } else if (last == edges.end() && next != kNone) {
      path.host.push_back(take({graph.nodes[next].time.end_ns, own.time.end_ns}));
    }
    node = next;
  }
}

Path FindPath(const Stretch& stretch, const Graph& graph) {
  std::vector<int32_t> instant_before(graph.nodes.size());
  for (int32_t at = 0, last = kNone; at < std::ssize(graph.nodes); ++at) {
    instant_before[at] = last;
    if (graph.nodes[at].type == Graph::Node::Type::kHost) last = at;
  }
  Path path;
  for (size_t at = 0; at < graph.steps.size(); ++at) {
    const Interval window = stretch.plan.steps[stretch.first + at].window;
    int32_t last = graph.steps[at].end;
    for (const int32_t work : graph.steps[at].last_work) {
      if (graph.nodes[work].time.end_ns > graph.nodes[last].time.end_ns) last = work;
    }
    // The rest is in operators that the step handed to other threads.
    path.host.push_back(Common({graph.nodes[last].time.end_ns, window.end_ns}, window));
    WalkBack(graph, instant_before, last, window, path);
  }
  return path;
}

// Gives each instant of `time` to one thread: to the driver while it runs an operator, or else to a
// thread that works for it, and otherwise to the driver again.
std::vector<Intervals> ShareOut(const Stretch& stretch, const Intervals& time) {
  const Events& events = stretch.profile.events;
  std::vector<Interval> own;
  std::vector<EventId> helping;
  for (const EventId id : stretch.host_events) {
    const Role role = events.role[id];
    const bool works = (events.kind[id] == Kind::kOp || events.kind[id] == Kind::kRuntime ||
                        role == Role::kCollective) &&
                       role != Role::kWrapper && role != Role::kSync;
    if (!works) continue;
    if (events.track[id] == stretch.driver) {
      own.push_back(events.time(id));
    } else {
      helping.push_back(id);
    }
  }
  MergeRuns(std::span(helping),
            [&](EventId a, EventId b) { return events.start_ns[a] < events.start_ns[b]; });
  std::vector<Intervals> threads(stretch.profile.tracks.size());
  const Intervals open = Subtract(time, Unite(std::move(own)));
  std::vector<Interval> taken;
  int64_t since_ns = INT64_MIN;
  for (const EventId id : helping) {
    const Interval turn = {std::max(since_ns, events.start_ns[id]), events.end_ns(id)};
    if (turn.dur_ns() <= 0) continue;
    since_ns = turn.end_ns;
    for (const Interval part : EndingAfter(open, turn.start_ns)) {
      if (part.start_ns >= turn.end_ns) break;
      threads[events.track[id]].push_back(taken.emplace_back(Common(part, turn)));
    }
  }
  for (Intervals& each : threads) each = Unite(std::move(each));
  if (stretch.driver != kNone) threads[stretch.driver] = Subtract(time, Unite(std::move(taken)));
  return threads;
}

}  // namespace

std::vector<Intervals> CriticalTimes(const Stretch& stretch, const Graph& graph) {
  Path path = FindPath(stretch, graph);
  std::vector<Intervals> times = ShareOut(stretch, Unite(std::move(path.host)));
  for (const auto& [work, time] : path.work)
    times[stretch.profile.events.track[work]].push_back(time);
  for (Intervals& each : times) each = Unite(std::move(each));
  return times;
}

std::vector<int64_t> CriticalLengths(const Stretch& stretch, const Graph& graph) {
  const Events& events = stretch.profile.events;
  Path path = FindPath(stretch, graph);
  std::vector<int64_t> lengths(events.size());
  for (const auto& [work, time] : path.work) {
    for (EventId id = work, end = EndOfSubtree(events, work); id < end; ++id) {
      const int64_t dur_ns = Common(time, events.time(id)).dur_ns();
      lengths[id] += dur_ns;
      if (id != work) lengths[events.parent[id]] -= dur_ns;
    }
  }
  std::vector<Cover> threads;
  for (Intervals& time : ShareOut(stretch, Unite(std::move(path.host))))
    threads.emplace_back(std::move(time));
  // An instant is that of the event which began last, since ranges may cross where a step ends.
  std::vector<EventId> open;
  int64_t now_ns = 0;
  const auto advance = [&](int64_t to_ns) {
    for (; !open.empty(); open.pop_back()) {
      const EventId id = open.back();
      const int64_t until_ns = std::clamp(events.end_ns(id), now_ns, std::max(now_ns, to_ns));
      lengths[id] += threads[events.track[id]].Within({std::exchange(now_ns, until_ns), until_ns});
      if (events.end_ns(id) > to_ns) break;
    }
    now_ns = to_ns;
  };
  const auto lane = [&](EventId id) {
    return std::pair(events.track[id], events.kind[id] == Kind::kPython);
  };
  for (const EventId id : stretch.host_events) {
    if (events.kind[id] == Kind::kOverhead) continue;
    if (!open.empty() && lane(open.back()) != lane(id)) advance(INT64_MAX);
    advance(events.start_ns[id]);
    open.push_back(id);
  }
  advance(INT64_MAX);
  for (EventId id = 0; id < events.size(); ++id) {
    lengths[id] = std::clamp<int64_t>(lengths[id], 0, events.self_ns[id]);
  }
  return lengths;
}

}  // namespace proflint
