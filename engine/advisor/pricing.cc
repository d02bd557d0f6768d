#include "engine/advisor/pricing.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"
#include "engine/replay/replay.h"

namespace proflint {
namespace {

Changes With(Changes changes, const std::vector<Edit>& edits) {
  for (const Edit& edit : edits) changes.Apply(edit);
  return changes;
}

// How many more of the things that are edited the mean steady step has than the mean replayed one.
double FrequencyRatio(const std::vector<Edit>& edits, const Replay& replay, Interval replayed) {
  const Stretch& stretch = replay.stretch();
  double all = 0, own = 0;
  for (const Edit& edit : edits) {
    for (const EventId event : edit.events) {
      const int32_t step = stretch.plan.step_of_event[event];
      if (step == kNone || !stretch.plan.steps[step].steady) continue;
      ++all;
      if (stretch.Holds(step)) ++own;
    }
    for (const Interval time : edit.host_time) {
      ++all;
      if (time.start_ns < replayed.end_ns && time.end_ns > replayed.start_ns) ++own;
    }
  }
  return own == 0 ? 1 : (all / stretch.plan.steady_steps) / (own / replay.steps());
}

// What turns the replay's saving into that of the mean steady step. 0 if the replayed steps have
// too little of the problem to tell, as with a rare stall.
double WeightOf(const Finding& finding, double saved_ns, const Replay& replay) {
  constexpr double kMostWeight = 4;
  const Stretch& stretch = replay.stretch();
  if (replay.steps() == stretch.plan.steady_steps) return 1;
  const Interval replayed = {stretch.plan.steps[stretch.first].window.start_ns,
                             stretch.time.end_ns};
  // The replay's figures are scaled to the mean of all steps already.
  const double unscaled = replay.own_step_ns() / replay.recorded_step_ns();
  const double all_ns = static_cast<double>(Length(finding.claims)) / stretch.plan.steady_steps;
  const double own_ns = static_cast<double>(Overlap(finding.claims, replayed)) / replay.steps();
  const double base_ns = std::max(own_ns, saved_ns * unscaled);
  if (!(base_ns > 0)) return all_ns > 0 ? 0 : 1;
  // A short wait may cost far more than its own length, and then its length says little. So what is
  // saved beyond the claimed time goes by how often the problem occurs.
  const double weight =
      all_ns / base_ns + (1 - own_ns / base_ns) * FrequencyRatio(*finding.edits, replay, replayed);
  return weight > kMostWeight ? 0 : weight * unscaled;
}

void Price(Draft& draft, const Replay& replay) {
  Finding& finding = draft.finding;
  const Changes changes = With(replay.unchanged(), *finding.edits);
  const double saved_ns = std::max(0.0, replay.unchanged_step_ns() - replay.StepNs(changes));
  finding.replayed_part = WeightOf(finding, saved_ns, replay);
  if (finding.replayed_part == 0) return;
  finding.saving_ns = std::llround(finding.replayed_part * saved_ns);
  if (saved_ns >= ShareFor(Severity::kWarning) * replay.recorded_step_ns()) {
    finding.next_limit = replay.WithCauses(changes).bound.bottleneck;
  }
}

// While one wait is left, the host gets no lead from dropping another. So where several pay mostly
// together, each gets a part of what all of them save, by how much would be lost without it.
void PriceWaitsTogether(std::span<Draft* const> waits, const Replay& replay) {
  constexpr size_t kMostWaits = 16;
  if (waits.size() < 2 || waits.size() > kMostWaits) return;
  const auto saved_without = [&](const Draft* left_out) {
    Changes changes = replay.unchanged();
    for (const Draft* each : waits) {
      if (each != left_out) changes = With(std::move(changes), *each->finding.edits);
    }
    return replay.unchanged_step_ns() - replay.StepNs(changes);
  };
  const double together_ns = saved_without(nullptr);
  double alone_ns = 0, all_needed_ns = 0;
  for (const Draft* each : waits) alone_ns += static_cast<double>(*each->finding.saving_ns);
  if (together_ns <= 2 * alone_ns) return;
  std::vector<double> needed_ns;
  auto edits = std::make_shared<std::vector<Edit>>();
  for (const Draft* each : waits) {
    all_needed_ns += needed_ns.emplace_back(std::max(0.0, together_ns - saved_without(each)));
    edits->insert(edits->end(), each->finding.edits->begin(), each->finding.edits->end());
  }
  for (size_t at = 0; at < waits.size() && all_needed_ns > 0; ++at) {
    if (needed_ns[at] == 0) continue;
    Finding& finding = waits[at]->finding;
    waits[at]->finding.edits = edits;
    waits[at]->finding.replayed_part = needed_ns[at] / all_needed_ns;
    finding.saving_ns = std::llround(waits[at]->finding.replayed_part * together_ns);
    finding.next_limit = Bottleneck::kUnset;
    finding.message += " The saving comes only once the other waits for the device are gone too.";
  }
}

// Those of a rule that are worth a replay: the largest, unless they are far too small to report.
std::vector<Draft*> Candidates(Evaluation& evaluation, const Recording& recording) {
  constexpr size_t kMostOfRule = 100;
  const double least_ns =
      ShareFor(Severity::kNote) / 4 * static_cast<double>(recording.step_ns.value_or(0));
  std::vector<Draft*> drafts;
  for (Draft& each : evaluation.drafts) {
    if (each.finding.edits == nullptr) continue;
    const std::optional<int64_t> exposed_ns = each.finding.saving_ns;
    if (!exposed_ns || *exposed_ns >= least_ns || OnlyDropsWaits(each)) drafts.push_back(&each);
  }
  std::ranges::stable_sort(drafts, std::greater(),
                           [](const Draft* each) { return each->finding.saving_ns; });
  drafts.resize(std::min(drafts.size(), kMostOfRule));
  return drafts;
}

}  // namespace

bool OnlyDropsWaits(const Draft& draft) {
  return draft.finding.edits != nullptr &&
         std::ranges::all_of(*draft.finding.edits, [](const Edit& edit) {
           return edit.action == Edit::Action::kDropWait;
         });
}

void PriceAlone(std::span<Evaluation> evaluations, const Recording& recording) {
  std::vector<Draft*> waits;
  for (Evaluation& evaluation : evaluations) {
    for (Draft* draft : Candidates(evaluation, recording)) {
      const Replay* replay = recording.tables.replay();
      if (replay == nullptr) return;
      draft->finding.saving_is_bound = !replay->doubt().empty();
      if (draft->finding.saving_is_bound) continue;
      Price(*draft, *replay);
      if (draft->finding.replayed_part == 0) continue;
      // A team's note must not move the savings of the built-in rules.
      if (OnlyDropsWaits(*draft) && draft->rule->built_in) waits.push_back(draft);
    }
  }
  if (!waits.empty()) PriceWaitsTogether(waits, *recording.tables.replay());
}

void ExplainLargerSaving(Draft& draft, const Recording& recording) {
  Finding& finding = draft.finding;
  if (!draft.rule->built_in || finding.replayed_part == 0 || finding.evidence.empty()) return;
  if (!recording.step_ns || finding.message.find("The saving") != std::string::npos) return;
  const double saved =
      static_cast<double>(finding.saving_alone_ns.value_or(finding.saving_ns.value_or(0))) /
      static_cast<double>(*recording.step_ns);
  for (const auto& [name, value] : finding.evidence.front()) {
    if (name != "share" && name != "time_share") continue;
    if (saved > AsNumber(value).value_or(1) + ShareFor(Severity::kNote) &&
        finding.message.find(FormatValue(name, value)) != std::string::npos) {
      finding.message +=
          " The saving is larger, as the part that runs beside other work delays the step too.";
      return;
    }
  }
}

int64_t FixesInTurn::AddedSavingNs(const Draft& draft) {
  const auto part_of = [&](double saved_ns) {
    return std::llround(draft.finding.replayed_part * std::max(0.0, saved_ns));
  };
  tried_.reset();
  if (const auto known = saved_ns_.find(draft.finding.edits); known != saved_ns_.end()) {
    return part_of(known->second);
  }
  const Replay& replay = *recording_.tables.replay();
  if (!kept_) kept_ = {replay.unchanged(), replay.unchanged_step_ns()};
  tried_ = {With(kept_->changes, *draft.finding.edits)};
  tried_->step_ns = replay.StepNs(tried_->changes);
  return part_of(kept_->step_ns - tried_->step_ns);
}

void FixesInTurn::Keep(const Draft& draft) {
  if (!kept_ || !tried_) return;
  saved_ns_[draft.finding.edits] = kept_->step_ns - tried_->step_ns;
  kept_ = std::exchange(tried_, std::nullopt);
}

}  // namespace proflint
