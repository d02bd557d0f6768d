#include "engine/replay/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/analysis/bottleneck.h"
#include "engine/analysis/lost_work.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

constexpr double kMostError = 0.05, kMostUnchangedError = 0.01;

// What no replay can make up for; empty if there is nothing.
std::string FlawOf(const Stretch& stretch, const Graph& graph) {
  const Profile& profile = stretch.profile;
  if (profile.device_time_unknown) return "an accelerator ran, but its work was not traced";
  if (stretch.plan.concurrent) return "its steps run at the same time, on several threads";
  if (Overlap(UntracedTime(profile), stretch.time) > kMostError * stretch.time.dur_ns()) {
    return "some of its kernels were lost";
  }
  int64_t work = 0, work_ns = 0, unlinked_ns = 0;
  for (const Graph::Node& node : graph.nodes) {
    if (node.type != Graph::Node::Type::kWork) continue;
    ++work;
    work_ns += node.time.dur_ns();
    if (profile.events.launcher[node.event] == kNone) unlinked_ns += node.time.dur_ns();
  }
  if (2 * unlinked_ns > work_ns) return "it does not say what launched the device's work";
  if (graph.out_of_order > kMostError * work) {
    return fmt::format("{} of its kernels and copies start before they are launched",
                       FormatCount(graph.out_of_order));
  }
  return "";
}

}  // namespace

Replay::Replay(Stretch stretch, std::span<const Interval> input_waits)
    : stretch_(std::move(stretch)),
      graph_(stretch_),
      host_(stretch_, input_waits),
      starvation_(stretch_, input_waits),
      unchanged_(stretch_, graph_) {
  const StepPlan& plan = stretch_.plan;
  for (int32_t at = 0; at < std::ssize(plan.steps); ++at) {
    if (!plan.steps[at].steady) continue;
    const auto dur_ns = static_cast<double>(plan.steps[at].window.dur_ns());
    recorded_step_ns_ += dur_ns / plan.steady_steps;
    if (!stretch_.Holds(at)) continue;
    recorded_ns_ += dur_ns;
    ++steps_;
  }
  const Pace pace = host_.PaceUnder({});
  const Schedule first(stretch_, graph_, unchanged_, pace, Lags::kRecorded);
  first_turn_ns_ = first.steps_ns();
  second_turn_ns_ =
      Schedule(stretch_, graph_, unchanged_, pace, Lags::kRecorded, &first).steps_ns();
  if (first.host_ns() > first_turn_ns_) host_scale_ = first_turn_ns_ / first.host_ns();
  if (first.aside_ns() > first_turn_ns_) aside_scale_ = first_turn_ns_ / first.aside_ns();
  Validate();
}

// Replaying the recorded lags proves little, so the graph must also explain the step without them.
void Replay::Validate() {
  Changes usual = unchanged_;
  usual.Apply({.action = Edit::Action::kRemove, .host_time = graph_.unexplained_waits});
  const Pace pace = host_.PaceUnder(usual.host);
  const double usual_ns = Schedule(stretch_, graph_, usual, pace, Lags::kUsual).steps_ns();
  const auto error_of = [&](double steps_ns) {
    return recorded_ns_ > 0 ? std::abs(steps_ns / recorded_ns_ - 1) : 0;
  };
  error_share_ = std::max(error_of(usual_ns), error_of(first_turn_ns_));
  doubt_ = FlawOf(stretch_, graph_);
  if (doubt_.empty() &&
      (error_share_ > kMostError || error_of(first_turn_ns_) > kMostUnchangedError)) {
    doubt_ = fmt::format("{} of the step is gaps that no recorded dependency explains",
                         FormatPercent(error_share_));
  }
}

// Starved steps last as long as their loader takes, which edits change as they change its fetches.
double Replay::LoadingNs(const Pace& pace) const {
  const Intervals& time = starvation_.waits.empty() ? starvation_.fetches : starvation_.waits;
  double left_ns = 0;
  for (const Interval each : time) left_ns += pace.At(each.end_ns) - pace.At(each.start_ns);
  return first_turn_ns_ * (time.empty() ? 1 : left_ns / Length(time));
}

double Replay::StepNs(const Changes& changes, Lags lags) const {
  return Predict(changes, lags, false).step_ns;
}

// The steady steps of the stretch under some changes. Times are sums over them.
struct Replay::Run {
  Run(const Replay& replay, const Changes& changes, Lags lags)
      : pace(replay.host_.PaceUnder(changes.host)) {
    const Stretch& stretch = replay.stretch_;
    if (replay.starvation_.starves) {
      loading_ns = replay.LoadingNs(pace);
      std::vector<HostChange> fed = changes.host;
      for (const Interval wait : replay.starvation_.waits) fed.push_back({kNone, wait, 0});
      pace = replay.host_.PaceUnder(fed);
    }
    first.emplace(stretch, replay.graph_, changes, pace, lags);
    // A host that no longer waits gains its lead in one step and uses it in the next. So the steps
    // are run twice over, where they are a loop.
    if (changes.drops_waits && stretch.profile.steps_are_contiguous && replay.second_turn_ns_ > 0 &&
        stretch.plan.origin != StepPlan::Origin::kWholeProfile) {
      second.emplace(stretch, replay.graph_, changes, pace, lags, &*first);
      scale = replay.first_turn_ns_ / replay.second_turn_ns_;
    }
    replayed_ns = scale * schedule().steps_ns();
    // A lead that the host had at the start would not last.
    host_ns = std::max(replayed_ns, schedule().host_ns() * replay.host_scale_);
    // Nor can steps be shorter than what runs beside them.
    const double aside_ns = schedule().aside_ns() * replay.aside_scale_;
    const Changes::Beside beside = std::ranges::max(
        {{std::min(changes.beside.dur_ns, replay.first_turn_ns_), changes.beside.cause},
         Changes::Beside{std::max(loading_ns, aside_ns), Cause::kInput}},
        {}, &Changes::Beside::dur_ns);
    steps_ns = std::max(host_ns, beside.dur_ns);
    waits = {{{host_ns - replayed_ns, Cause::kHostCompute}, {steps_ns - host_ns, beside.cause}}};
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  const Schedule& schedule() const { return second ? *second : *first; }

  Pace pace;
  std::optional<Schedule> first, second;
  double scale = 1;  // On the schedule's times.
  double loading_ns = 0, replayed_ns = 0, host_ns = 0, steps_ns = 0;
  std::array<Changes::Beside, 2> waits;  // By which `steps_ns` is longer than `replayed_ns`.
};

Replay::Outcome Replay::Predict(const Changes& changes, Lags lags, bool with_causes) const {
  if (recorded_ns_ <= 0) return {};
  const Run run(*this, changes, lags);
  Outcome outcome = {.step_ns = run.steps_ns / recorded_ns_ * recorded_step_ns_,
                     .waits_for_loader = run.loading_ns > run.host_ns};
  for (const Interval step : run.schedule().steady_steps()) {
    const double own_ns =
        run.scale * static_cast<double>(step.dur_ns()) + (run.steps_ns - run.replayed_ns) / steps_;
    outcome.each_ns.push_back(own_ns / own_step_ns() * recorded_step_ns_);
  }
  if (!with_causes || run.steps_ns <= 0) return outcome;

  const auto add = [&](double dur_ns, Cause cause) {
    outcome.bound.shares[static_cast<size_t>(cause)] += dur_ns / run.steps_ns;
  };
  const States states = run.schedule().StatesOf(host_);
  for (const Interval step : run.schedule().steady_steps()) {
    SweepCauses(states, step, [&](Interval time, Cause cause) {
      add(run.scale * static_cast<double>(time.dur_ns()), cause);
    });
  }
  for (const auto [dur_ns, cause] : run.waits) add(dur_ns, cause);
  outcome.bound = JudgeShares(outcome.bound);
  return outcome;
}

Replay::Timeline Replay::TimelineOf(int32_t step, const Changes& changes) const {
  const Events& events = stretch_.profile.events;
  const std::span<const Step> steps = stretch_.plan.steps;
  const Run run(*this, changes, Lags::kRecorded);
  const Interval own = run.schedule().steady_steps()[std::ranges::count_if(
      steps.subspan(stretch_.first, step - stretch_.first), &Step::steady)];
  const auto place = [&](Interval time) {
    const auto at = [&](int64_t time_ns) -> int64_t {
      return steps[step].window.start_ns +
             std::llround(run.scale * static_cast<double>(time_ns - own.start_ns));
    };
    return Interval{at(time.start_ns), at(time.end_ns)};
  };
  Timeline timeline{.window = place(own)};
  const auto add = [&](EventId id, Interval time) {
    time = Common(time, own);
    if (time.dur_ns() > 0) timeline.events.emplace_back(id, place(time));
  };

  const Schedule::Clock clock(run.schedule());
  for (const EventId id : stretch_.host_events) add(id, clock.Moved(events.time(id)));
  for (size_t at = 0; at < graph_.nodes.size(); ++at) {
    if (graph_.nodes[at].is_work()) add(graph_.nodes[at].event, run.schedule().TimeOfWork(at));
  }
  SweepCauses(run.schedule().StatesOf(host_), own, [&](Interval time, Cause cause) {
    timeline.causes.emplace_back(cause, place(time));
  });
  for (const auto [dur_ns, cause] : run.waits) {
    const Interval wait = {timeline.window.end_ns,
                           timeline.window.end_ns + std::llround(dur_ns / steps_)};
    if (wait.dur_ns() > 0) timeline.causes.emplace_back(cause, wait);
    timeline.window.end_ns = wait.end_ns;
  }
  return timeline;
}

}  // namespace proflint
