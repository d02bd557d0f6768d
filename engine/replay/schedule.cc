#include "engine/replay/schedule.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace proflint {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();

int64_t Rounded(double time_ns) { return std::llround(std::clamp(time_ns, -4e18, 4e18)); }

}  // namespace

Schedule::Schedule(const Stretch& stretch, const Graph& graph, const Changes& changes,
                   const Pace& pace, Lags lags, const Schedule* before)
    : stretch_(stretch),
      graph_(graph),
      changes_(changes),
      pace_(pace),
      end_ns_(graph.nodes.size()),
      own_ns_(graph.nodes.size()),
      stream_ends_(stretch.profile.tracks.size(), kNever) {
  using enum Graph::Node::Type;
  const std::vector<TrackId>& tracks = stretch.profile.events.track;
  const int64_t first_start_ns = stretch.plan.steps[stretch.first].window.start_ns;
  const std::vector<double> shifts = before ? ShiftsOfStreams(*before) : std::vector<double>();
  double now_ns = before ? before->end_ns_[graph.steps.back().end] : stretch.marked.start_ns;
  double passed_ns = pace.At(stretch.marked.start_ns), own_ns = 0;
  std::vector<double> aside_ns(stream_ends_.size());
  for (size_t at = 0; at < graph.nodes.size(); ++at) {
    const Graph::Node& node = graph.nodes[at];
    double& end_ns = end_ns_[at];
    if (node.type == kHost) {
      const double more_ns = pace.At(node.time.start_ns) - passed_ns;
      own_ns_[at] = own_ns += more_ns;
      now_ns = end_ns = changes.gone[at] ? now_ns + more_ns : Arrival(at, lags, now_ns + more_ns);
      passed_ns = pace.At(node.time.end_ns);
    } else if (node.type == kAside) {
      end_ns = now_ns + pace.At(node.time.end_ns) - passed_ns;
    } else if (node.type == kEarlierWork) {
      end_ns = static_cast<double>(node.time.end_ns) + (before ? shifts[tracks[node.event]] : 0);
    } else {
      // Before its first step the device was busy, if only with work that was not recorded.
      const double free_ns = before ? before->stream_ends_[tracks[node.event]]
                                    : std::min(first_start_ns, node.time.start_ns);
      end_ns = Arrival(at, lags, free_ns) + changes.factor[at] * node.time.dur_ns();
      if (node.aside && stretch.plan.InSteadyStep(node.event)) {
        aside_ns_ = std::max(
            aside_ns_, aside_ns[tracks[node.event]] += changes.factor[at] * node.time.dur_ns());
      }
      stream_ends_[tracks[node.event]] = std::max(stream_ends_[tracks[node.event]], end_ns);
    }
  }
  MeasureSteps(before ? before->last_end_ns_ : first_start_ns);
}

double Schedule::Arrival(size_t node, Lags lags, double earliest) const {
  for (const Graph::Edge& edge : graph_.EdgesOf(node)) {
    if (lags == Lags::kCertain && edge.link == Link::kStreamWait && edge.inferred && !edge.last)
      continue;
    double lag_ns = lags == Lags::kUsual ? edge.usual_lag_ns : edge.lag_ns;
    // What begins before other work has ended does so at the same point of that work.
    if (lag_ns < 0) lag_ns *= changes_.factor[edge.from];
    earliest = std::max(earliest, end_ns_[edge.from] + (changes_.gone[node] ? 0 : lag_ns));
  }
  return earliest;
}

// By track: what moves the last of its earlier work to where the turn before left the stream.
std::vector<double> Schedule::ShiftsOfStreams(const Schedule& before) const {
  std::vector<double> shifts(stream_ends_.size(), kNever);
  for (const Graph::Node& node : graph_.nodes) {
    if (node.type != Graph::Node::Type::kEarlierWork) continue;
    const TrackId stream = stretch_.profile.events.track[node.event];
    shifts[stream] = before.stream_ends_[stream] - static_cast<double>(node.time.end_ns);
  }
  return shifts;
}

// As in the recording, a step lasts until its work has ended, and starts no sooner than that of the
// one before has.
void Schedule::MeasureSteps(double start_ns) {
  last_end_ns_ = start_ns;
  for (size_t at = 0; at < graph_.steps.size(); ++at) {
    const Graph::StepNodes& nodes = graph_.steps[at];
    const Step& step = stretch_.plan.steps[stretch_.first + at];
    start_ns = std::max(last_end_ns_, end_ns_[nodes.start]);
    double end_ns = std::max(start_ns, end_ns_[nodes.end]);
    int64_t recorded_ns = std::max(step.window.start_ns, graph_.nodes[nodes.end].time.end_ns);
    for (const int32_t work : nodes.last_work) {
      end_ns = std::max(end_ns, end_ns_[work]);
      recorded_ns = std::max(recorded_ns, graph_.nodes[work].time.end_ns);
    }
    // The step may also last for operators that it handed to other threads.
    if (recorded_ns < step.window.end_ns) {
      end_ns += pace_.At(step.window.end_ns) - pace_.At(recorded_ns);
    }
    last_end_ns_ = end_ns;
    if (!step.steady) continue;
    steady_steps_.push_back({Rounded(start_ns), Rounded(end_ns)});
    steps_ns_ += end_ns - start_ns;
    host_ns_ += own_ns_[nodes.end] - own_ns_[nodes.start];
  }
}

Schedule::Clock::Clock(const Schedule& schedule) : schedule_(schedule) {
  const std::vector<Graph::Node>& nodes = schedule.graph_.nodes;
  for (size_t at = 0; at < nodes.size(); ++at) {
    if (nodes[at].type == Graph::Node::Type::kHost) instants_.push_back(at);
  }
}

double Schedule::Clock::At(int64_t time_ns) const {
  const std::vector<Graph::Node>& nodes = schedule_.graph_.nodes;
  const auto next = std::ranges::upper_bound(instants_, time_ns, {},
                                             [&](size_t at) { return nodes[at].time.end_ns; });
  const size_t last = next == instants_.begin() ? *next : next[-1];
  const auto own_until = [&](int64_t until_ns) {
    const Pace& pace = schedule_.pace_;
    return schedule_.end_ns_[last] + pace.At(until_ns) - pace.At(nodes[last].time.end_ns);
  };
  if (next == instants_.end() || time_ns <= nodes[*next].time.start_ns) return own_until(time_ns);
  const Interval blocked = nodes[*next].time;
  return std::lerp(own_until(blocked.start_ns), schedule_.end_ns_[*next],
                   static_cast<double>(time_ns - blocked.start_ns) / blocked.dur_ns());
}

Interval Schedule::Clock::Moved(Interval time) const {
  return {Rounded(At(time.start_ns)), Rounded(At(time.end_ns))};
}

Interval Schedule::TimeOfWork(size_t node) const {
  const double dur_ns = changes_.factor[node] * graph_.nodes[node].time.dur_ns();
  return {Rounded(end_ns_[node] - dur_ns), Rounded(end_ns_[node])};
}

States Schedule::StatesOf(const HostTime& host) const {
  const Events& events = stretch_.profile.events;
  const Clock clock(*this);
  States states;
  for (size_t state = 0; state < kStates; ++state) {
    for (const Interval time : host.states()[state]) states[state].push_back(clock.Moved(time));
  }
  for (size_t at = 0; at < graph_.nodes.size(); ++at) {
    const Graph::Node& node = graph_.nodes[at];
    if (!node.is_work()) continue;
    const State state = StateOnDevice(events.kind[node.event], events.role[node.event]);
    if (state != State::kNothing) states[static_cast<size_t>(state)].push_back(TimeOfWork(at));
  }
  for (Intervals& each : states) each = Unite(std::move(each));
  return states;
}

}  // namespace proflint
