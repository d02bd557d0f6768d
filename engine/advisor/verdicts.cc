#include "engine/advisor/verdicts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/base/text.h"

namespace proflint {
namespace {

// A field of the overview page that stands for a cause.
struct Measure {
  std::string_view field;
  Cause cause;
  Bottleneck bottleneck;
  std::string_view sentence;
};

constexpr auto kMeasures = std::to_array<Measure>({
    {"input", Cause::kInput, Bottleneck::kInput,
     "Waits for data, and host-to-device copies that no kernel hides, take {} of the step."},
    {"kernel_launch", Cause::kLaunch, Bottleneck::kLaunch,
     "The device waits for launches during {} of the step."},
    {"device_collectives", Cause::kCollective, Bottleneck::kCommunication,
     "Collectives that no compute hides take {} of the step."},
    {"all_other", Cause::kOther, Bottleneck::kOther,
     "No operator or kernel runs during {} of the step."},
});

// Empty below `moderate`.
std::string LevelOf(const Rule& rule, double share) {
  for (const auto& [level, like] :
       {std::pair("high", Severity::kError), {"moderate", Severity::kWarning}}) {
    const Parameter* own = FindParameter(rule.parameters, level);
    const std::optional<double> least = own ? AsNumber(own->quantity.value) : std::nullopt;
    if (share >= least.value_or(ShareFor(like))) return level;
  }
  return "";
}

}  // namespace

void AddVerdict(OverviewVerdict verdict, std::vector<OverviewVerdict>& verdicts) {
  const auto held = std::ranges::lower_bound(verdicts, verdict.field, {}, &OverviewVerdict::field);
  if (held == verdicts.end() || held->field != verdict.field) {
    verdicts.insert(held, std::move(verdict));
  } else if (verdict.level == "high" && held->level != "high") {
    *held = std::move(verdict);
  }
}

std::optional<OverviewVerdict> VerdictOf(std::span<const Draft> drafts,
                                         std::optional<int64_t> step_ns) {
  if (drafts.empty() || drafts[0].rule->overview.empty()) return std::nullopt;
  const Rule& rule = *drafts[0].rule;
  const Finding* largest = &drafts[0].finding;
  double saving_ns = 0;
  for (const Draft& draft : drafts) {
    const Finding& finding = draft.finding;
    saving_ns += static_cast<double>(finding.saving_ns.value_or(0));
    if (finding.saving_ns > largest->saving_ns) largest = &finding;
  }
  std::string level = largest->severity == Severity::kError ? "high" : "moderate";
  if (largest->saving_ns && step_ns)
    level = LevelOf(rule, saving_ns / static_cast<double>(*step_ns));
  if (level.empty()) return std::nullopt;
  return OverviewVerdict{rule.overview, level, largest->message, largest->fix};
}

void RaiseToMeasuredCauses(const Rule& rule, const Bound& bound,
                           std::vector<OverviewVerdict>& verdicts) {
  const auto* measure = std::ranges::find(kMeasures, rule.overview, &Measure::field);
  if (!rule.built_in || measure == kMeasures.end()) return;
  // To XProf, whose page this is, a copy to the device is input.
  const double share =
      bound[measure->cause] + (measure->cause == Cause::kInput ? bound.host_to_device_share : 0);
  const double weight = bound.bottleneck == measure->bottleneck ? bound.share : 0;
  OverviewVerdict verdict{rule.overview, LevelOf(rule, std::max(share, weight)),
                          fmt::format(fmt::runtime(measure->sentence), FormatPercent(share))};
  if (share <= 0 || verdict.level.empty()) return;
  const auto held = std::ranges::find(verdicts, rule.overview, &OverviewVerdict::field);
  if (held != verdicts.end()) {
    verdict.statement += " " + held->statement;
    verdict.fix = held->fix;
  }
  AddVerdict(std::move(verdict), verdicts);
}

}  // namespace proflint
