#include "engine/drawing/remarks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/analysis/step_plan.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

bool SavingsDiffer(double a_ns, double b_ns) {
  constexpr double kRounding = 0.01;
  return std::abs(a_ns - b_ns) > kRounding * std::max(a_ns, b_ns);
}

double GainNs(const Views& views, const ReplayedStep& replayed) {
  return static_cast<double>(views.steps().steps[replayed.step].window.end_ns -
                             replayed.window.end_ns);
}

double StatedSavingNs(const Finding& finding) {
  return static_cast<double>(finding.saving_alone_ns.value_or(finding.saving_ns.value_or(0)));
}

// As it was priced, before other findings took their parts.
double UnsharedSavingNs(const Replay& replay, const Finding& own) {
  Changes changes = replay.unchanged();
  for (const Edit& edit : *own.edits) changes.Apply(edit);
  return own.replayed_part * (replay.unchanged_step_ns() - replay.StepNs(changes));
}

bool IsMeanOfRanks(const Wish& wish) {
  return wish.own != nullptr &&
         SavingsDiffer(StatedSavingNs(*wish.reported), StatedSavingNs(*wish.own));
}

std::string WhatMean(const Views& views, bool is_of_ranks) {
  if (is_of_ranks) return "is a mean for all ranks";
  const int steps = views.steps().steady_steps;
  return steps > 1 ? fmt::format("is the mean of {} steps", FormatCount(steps)) : "";
}

}  // namespace

std::string WhyNoReplay(const Finding* own, const Replay* replay) {
  if (own == nullptr) return "A finding of the whole job is not replayed.";
  if (replay == nullptr) return "Only steady steps are replayed, and this instance is in none.";
  if (!replay->doubt().empty())
    return fmt::format("The step cannot be replayed: {}.", replay->doubt());
  if (StatedSavingNs(*own) == 0) return "There is no replay, as the finding states no saving.";
  if (own->edits == nullptr) return "There is no replay, as this rule does not model its fix.";
  return "There is no replay, as the finding takes too little of the steps that savings are priced "
         "on.";
}

std::string WhyAnotherSaving(const Views& views, const Wish& wish, const ReplayedStep& replayed) {
  const double stated_ns = StatedSavingNs(*wish.reported), own_ns = StatedSavingNs(*wish.own);
  if (stated_ns <= 0 || !SavingsDiffer(stated_ns, GainNs(views, replayed))) return "";
  std::string why = WhatMean(views, IsMeanOfRanks(wish));
  const double unshared_ns = UnsharedSavingNs(*views.replay(), *wish.own);
  if (replayed.needs_other_fixes || (unshared_ns > own_ns && SavingsDiffer(unshared_ns, own_ns)))
    why += fmt::format("{}leaves out what counts for other findings", why.empty() ? "" : ", and ");
  return why.empty() ? "" : fmt::format("The finding's {} {}.", FormatDuration(stated_ns), why);
}

std::string RemarkOnAllFixes(const Views& views, std::span<const Wish> wishes,
                             const ReplayedStep& replayed) {
  double stated_ns = 0;
  for (const Wish& wish : wishes) {
    const Finding& finding = *wish.reported;
    if (StatedSavingNs(finding) > 0 && (wish.own == nullptr || wish.own->replayed_part == 0))
      return "Fixes that cannot be replayed are left out.";
    stated_ns +=
        static_cast<double>(finding.added_saving_ns.value_or(finding.saving_ns.value_or(0)));
  }
  if (!SavingsDiffer(stated_ns, GainNs(views, replayed))) return "";
  const std::string why = WhatMean(views, std::ranges::any_of(wishes, IsMeanOfRanks));
  return why.empty() ? "" : fmt::format("Each finding's saving {}.", why);
}

}  // namespace proflint
