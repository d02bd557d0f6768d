#include "engine/job/what_if.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/analysis/bottleneck.h"
#include "engine/base/text.h"
#include "engine/job/lockstep.h"
#include "engine/job/named_events.h"

namespace proflint {
namespace {

// What an edit came to, over all ranks.
struct Reach {
  bool matches = false, in_steady_steps = false, feeds_input = false, collectives = false;
  bool drops_waits = false;
  double blocked_ns = 0;  // In a step: for which the host waits for the device in its events.
};

// Adds the device work that an edit covers, and the waits that it holds.
void Probe(const Replay& replay, Edit edit, double ranks, Prediction::Match& match, Reach& reach) {
  edit.action = Edit::Action::kRemove;
  Changes removed = replay.unchanged();
  removed.Apply(edit);
  reach.drops_waits |= removed.drops_waits;
  for (size_t at = 0; at < removed.factor.size(); ++at) {
    const Graph::Node& node = replay.graph().nodes[at];
    const double dur_ns = static_cast<double>(node.time.dur_ns()) / (ranks * replay.steps());
    if (node.is_work())
      match.device_ns += (1 - removed.factor[at]) * dur_ns;
    else if (removed.gone[at])
      reach.blocked_ns += dur_ns;
  }
}

void Apply(EditedRank& rank, double ranks, Prediction::Match& match, Reach& reach) {
  const Profile& profile = rank.views.profile();
  const Events& events = profile.events;
  const std::optional<double> factor = match.edit.factor;
  Edit edit = {factor ? Edit::Action::kScale : Edit::Action::kDropWait, factor.value_or(0),
               EventsNamed(profile, match.edit.pattern)};
  reach.matches |= !edit.events.empty();
  std::vector<Interval> transfers, own;
  EventId covered_end = 0;
  for (const EventId id : edit.events) {
    const bool transfers_data = events.role[id] == Role::kCollective;
    if (transfers_data) transfers.push_back(events.time(id));
    if (id < covered_end || !rank.views.steps().InSteadyStep(id)) continue;
    covered_end = EndOfSubtree(events, id);
    reach.in_steady_steps = true;
    reach.collectives |= transfers_data;
    match.events += 1 / (ranks * rank.replay->steps());
    if (IsDeviceWork(events.kind[id])) continue;
    const bool leads = rank.replay->stretch().Leads(id);
    reach.feeds_input |= !leads && !transfers_data;
    if (leads && !transfers_data) own.push_back(events.time(id));
    match.host_ns += static_cast<double>(events.dur_ns[id]) / (ranks * rank.replay->steps());
  }
  // A collective on the host counts where it holds up the step, unless the call that waits is
  // edited.
  if (!rank.held_up.empty()) {
    edit.host_time =
        Subtract(Intersect(Unite(std::move(transfers)), rank.held_up), Unite(std::move(own)));
    std::erase_if(edit.events, [&](EventId id) { return events.role[id] == Role::kCollective; });
  }
  rank.changes.Apply(edit);
  Probe(*rank.replay, std::move(edit), ranks, match, reach);
}

void Remark(const Prediction::Match& match, const Reach& reach, Prediction& prediction) {
  const NamedEdit& edit = match.edit;
  constexpr double kNotableInput = 0.05;
  if (!reach.in_steady_steps) {
    prediction.notes.push_back(
        fmt::format("\"{}\" matches nothing in the steady steps.", edit.pattern));
  } else if (!edit.factor && !reach.drops_waits) {
    prediction.notes.push_back(
        fmt::format("The host does not wait for a device in \"{}\", so there is no wait to drop.",
                    edit.pattern));
  } else if (edit.factor && *edit.factor < 1 && 2 * reach.blocked_ns > match.host_ns &&
             2 * match.device_ns < reach.blocked_ns) {
    prediction.notes.push_back(
        fmt::format("\"{}\" mostly waits for the device, which no factor changes. Try --drop-wait.",
                    edit.pattern));
  } else if (reach.feeds_input && prediction.before[Cause::kInput] >= kNotableInput &&
             prediction.doubt.empty()) {
    prediction.doubt = fmt::format(
        "\"{}\" runs on a background thread, and the replay does not know how that bears on the "
        "waits for input",
        edit.pattern);
  }
}

// What follows from the ranks together.
void Remark(std::span<const EditedRank> ranks, bool edits_collectives, Prediction& prediction) {
  const int world_size = ranks.front().views.profile().world_size.value_or(0);
  if (world_size <= prediction.ranks || !prediction.overlapped_ns) return;
  const std::string missing = fmt::format(
      "with only {} of the {} ranks, waiting for the others cannot be told from the transfer",
      prediction.ranks, world_size);
  if (edits_collectives && prediction.doubt.empty())
    prediction.doubt = missing;
  else
    prediction.notes.push_back("The overlap may gain less: " + missing + ".");
}

}  // namespace

absl::StatusOr<Prediction> WhatIf(std::span<const Views* const> all,
                                  std::span<const NamedEdit> edits) {
  std::vector<EditedRank> ranks;
  std::vector<const Table*> steps;
  Prediction prediction;
  for (const Views* views : all) {
    std::unique_ptr<Replay> replay = views->MakeReplay();
    if (replay == nullptr) continue;
    if (prediction.doubt.empty()) prediction.doubt = replay->doubt();
    prediction.steps = std::max(prediction.steps, replay->steps());
    prediction.step_ns += replay->recorded_step_ns();
    steps.push_back(views->Find("steps"));
    ranks.emplace_back(*views, std::move(replay));
  }
  if (ranks.empty()) {
    return absl::InvalidArgumentError(all.front()->profile().source +
                                      ": there is no steady step to replay");
  }
  prediction.ranks = static_cast<int>(ranks.size());
  prediction.step_ns /= prediction.ranks;
  prediction.before = JudgeSteps(Concatenate(steps));
  bool edits_collectives = false;
  for (const NamedEdit& edit : edits) {
    Prediction::Match& match = prediction.matches.emplace_back(Prediction::Match{edit});
    Reach reach;
    for (EditedRank& rank : ranks) Apply(rank, prediction.ranks, match, reach);
    if (!reach.matches) return NothingIsNamed(edit.pattern, all);
    Remark(match, reach, prediction);
    edits_collectives |= reach.collectives;
  }
  PredictJob(ranks, prediction);
  Remark(ranks, edits_collectives, prediction);
  return prediction;
}

}  // namespace proflint
