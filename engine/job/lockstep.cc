#include "engine/job/lockstep.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "engine/analysis/bottleneck.h"
#include "engine/base/statistics.h"
#include "engine/base/text.h"
#include "engine/views/replay_views.h"

namespace proflint {
namespace {

// A step goes by its name if no other has that, since ranks may begin to record at different ones.
using StepKey = std::pair<std::string_view, size_t>;

struct StepOfRank {
  StepKey key;
  Interval window;
  double collectives_ns = 0;
};

// By row of `steps`.
std::vector<StepOfRank> StepsOf(const EditedRank& rank) {
  const StepPlan& plan = rank.views.steps();
  std::set<std::string_view> names;
  for (const Step& step : plan.steps) names.insert(step.name);
  std::vector<StepOfRank> steps;
  for (const Step& step : plan.steps) {
    const StepKey key =
        names.size() == plan.steps.size() ? StepKey(step.name, 0) : StepKey("", steps.size());
    steps.push_back({key, step.window, static_cast<double>(Overlap(rank.held_up, step.window))});
  }
  for (const EventId id : DeviceCollectives(rank.views)) {
    steps[plan.step_of_event[id]].collectives_ns +=
        static_cast<double>(rank.views.profile().events.dur_ns[id]);
  }
  return steps;
}

class Lockstep {
 public:
  explicit Lockstep(std::span<const EditedRank> ranks) : ranks_(ranks) {
    for (const EditedRank& rank : ranks) {
      double total_ns = 0;
      for (const StepOfRank& step : steps_.emplace_back(StepsOf(rank))) {
        total_ns += step.collectives_ns;
        if (step.collectives_ns == 0) continue;
        double& least_ns = transfer_ns_.try_emplace(step.key, step.collectives_ns).first->second;
        least_ns = std::min(least_ns, step.collectives_ns);
      }
      communicates_ &= total_ns > 0;
    }
  }

  bool communicates() const { return communicates_; }
  bool in_step() const { return communicates_ && ranks_.size() > 1; }

  // In each step, its collectives are as short as on the rank that came last, which waited for
  // none.
  Changes Unhindered(size_t at, Changes changes) const {
    if (!in_step()) return changes;
    const EditedRank& rank = ranks_[at];
    const auto factor_of = [&](const StepOfRank& step) {
      return step.collectives_ns > 0 ? transfer_ns_.at(step.key) / step.collectives_ns : 1;
    };
    const std::vector<Graph::Node>& nodes = rank.replay->graph().nodes;
    for (size_t node = 0; node < nodes.size(); ++node) {
      const EventId work = nodes[node].event;
      if (nodes[node].type != Graph::Node::Type::kWork ||
          rank.views.profile().events.role[work] != Role::kCollective)
        continue;
      const int32_t step = rank.views.steps().step_of_event[work];
      if (step != kNone) changes.factor[node] *= factor_of(steps_[at][step]);
    }
    for (const StepOfRank& step : steps_[at]) {
      for (const Interval time : EndingAfter(rank.held_up, step.window.start_ns)) {
        if (time.start_ns >= step.window.end_ns) break;
        changes.host.push_back({kNone, Common(time, step.window), factor_of(step)});
      }
    }
    return changes;
  }

  // The mean over the steps of one rank's length in each: the quickest's at 0, the slowest's at 1.
  double StepNs(std::span<const Replay::Outcome> outcomes, double place = 1) const {
    std::map<StepKey, std::vector<double>> lengths;
    std::vector<double> means;
    for (size_t at = 0; at < outcomes.size(); ++at) {
      means.push_back(outcomes[at].step_ns);
      auto length = outcomes[at].each_ns.begin();
      for (size_t step = 0; step < steps_[at].size() && length != outcomes[at].each_ns.end();
           ++step) {
        if (ranks_[at].views.steps().steps[step].steady)
          lengths[steps_[at][step].key].push_back(*length++);
      }
    }
    if (!in_step()) return Mean(means);
    std::vector<double> common;
    for (auto& [key, each] : lengths) {
      if (2 * each.size() > ranks_.size()) common.push_back(Percentile(std::move(each), place));
    }
    return common.empty() ? Percentile(std::move(means), place) : Mean(common);
  }

 private:
  std::span<const EditedRank> ranks_;
  std::vector<std::vector<StepOfRank>> steps_;
  std::map<StepKey, double> transfer_ns_;
  bool communicates_ = true;
};

// The mean of the ranks' causes. What a rank has less than the job, it waits in collectives.
Bound CausesOfJob(std::span<const Replay::Outcome> outcomes, double step_ns) {
  Bound bound;
  double own_ns = 0;
  for (const Replay::Outcome& each : outcomes) own_ns += each.step_ns / std::ssize(outcomes);
  const double whole_ns = std::max(step_ns, own_ns);
  if (whole_ns <= 0) return bound;
  for (const Replay::Outcome& each : outcomes) {
    for (size_t cause = 0; cause < kCauseCount; ++cause) {
      bound.shares[cause] +=
          each.bound.shares[cause] * each.step_ns / (whole_ns * std::ssize(outcomes));
    }
  }
  bound.shares[static_cast<size_t>(Cause::kCollective)] += 1 - own_ns / whole_ns;
  return JudgeShares(bound);
}

// A replay without the waits for other ranks or for a loader splits the step a little differently.
// That is not the edits' doing, so it is taken out, as far as they left those causes alone.
Bound AsRecorded(Bound edited, double edited_ns, const Bound& unedited, const Bound& recorded,
                 double recorded_ns) {
  constexpr double kVisibleShare = 0.001;
  if (edited_ns <= 0) return edited;
  double weight = recorded_ns / edited_ns;
  for (size_t cause = 0; cause < kCauseCount; ++cause) {
    const double share = unedited.shares[cause];
    if (share > 0 && std::abs(recorded.shares[cause] - share) > kVisibleShare)
      weight = std::min(weight, edited.shares[cause] / share);
  }
  for (size_t cause = 0; cause < kCauseCount; ++cause) {
    double& share = edited.shares[cause];
    if (share > 0 || unedited.shares[cause] == 0)
      share = std::max(0.0, share + weight * (recorded.shares[cause] - unedited.shares[cause]));
  }
  return JudgeShares(edited);
}

}  // namespace

EditedRank::EditedRank(const Views& views, std::unique_ptr<Replay> made)
    : views(views), replay(std::move(made)), changes(replay->unchanged()) {
  if (!DeviceCollectives(views).empty()) return;
  const Table& causes = *views.Find("causes");
  const Column &cause = causes["cause"], &step = causes["step"];
  const Column &start = causes["start_ns"], &dur = causes["dur_ns"];
  for (size_t row = 0; row < causes.rows(); ++row) {
    if (cause.Text(row) == NameOf(Cause::kCollective) &&
        views.steps().steps[step.Int(row)].steady) {
      held_up.push_back({start.Int(row), start.Int(row) + dur.Int(row)});
    }
  }
  held_up = Unite(std::move(held_up));
}

void PredictJob(std::span<const EditedRank> ranks, Prediction& prediction) {
  constexpr double kNotableDifference = 0.02;
  const Lockstep job(ranks);
  std::vector<double> unchanged;
  std::vector<Replay::Outcome> own, edited, certain, overlapped;
  for (size_t at = 0; at < ranks.size(); ++at) {
    const Replay& replay = *ranks[at].replay;
    Changes changes = job.Unhindered(at, ranks[at].changes);
    unchanged.push_back(replay.doubt().empty() ? replay.unchanged_step_ns()
                                               : replay.recorded_step_ns());
    own.push_back(replay.WithCauses(job.Unhindered(at, replay.unchanged())));
    edited.push_back(replay.WithCauses(changes));
    certain.push_back(replay.Predict(changes, Lags::kCertain));
    if (!job.communicates()) continue;
    changes.Apply(
        {Edit::Action::kOverlap, 1, DeviceCollectives(ranks[at].views), ranks[at].held_up});
    overlapped.push_back(replay.Predict(changes));
  }
  // What the recording took beyond that, as ranks are late by turns within a step, stays in
  // proportion.
  const double own_ns = job.StepNs(own), scale = own_ns > 0 ? Mean(unchanged) / own_ns : 1;
  const double step_ns = prediction.predicted_ns = scale * job.StepNs(edited);
  prediction.after =
      AsRecorded(CausesOfJob(edited, step_ns), step_ns, CausesOfJob(own, Mean(unchanged)),
                 prediction.before, Mean(unchanged));
  if (job.communicates())
    prediction.overlapped_ns = std::min(scale * job.StepNs(overlapped), step_ns);
  if (job.in_step())
    prediction.no_straggler_ns =
        std::min(scale * job.StepNs(edited, ranks.size() > 2 ? 0.5 : 0), step_ns);
  if (const double least_ns = scale * job.StepNs(certain);
      least_ns < (1 - kNotableDifference) * step_ns) {
    prediction.notes.push_back(fmt::format(
        "Without the waits between streams that were only inferred, the step would take {}.",
        FormatDuration(least_ns)));
  }
  if (!prediction.matches.empty() &&
      std::ranges::any_of(edited, &Replay::Outcome::waits_for_loader)) {
    prediction.notes.emplace_back(
        "The loader's workers are taken to set the pace, since the steps keep waiting for them. To "
        "see the step with a loader that keeps up, scale its fetches by 0 too.");
  }
}

}  // namespace proflint
