#include "engine/advisor/verdicts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/base/text.h"

namespace proflint {
namespace {

struct Measure {
  std::string_view field;
  std::array<std::string_view, 2> columns;  // Of `steps`.
  std::string_view sentence;
};

// The same causes as in XProf, to which an upload is input.
constexpr auto kMeasures = std::to_array<Measure>({
    {"input",
     {"input_ns", "host_to_device_ns"},
     "Waits for data, and uploads that no kernel hides, take {} of the step."},
    {"kernel_launch", {"launch_ns"}, "The device waits for launches during {} of the step."},
    {"device_collectives",
     {"collective_ns"},
     "Collectives that no compute hides take {} of the step."},
    {"all_other", {"other_ns"}, "No operator or kernel runs during {} of the step."},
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

double SteadyShare(const Table& steps, const Measure& measure) {
  const Column &steady = steps["steady"], &length = steps["dur_ns"];
  const Column& device = steps["device_compute_ns"];
  const Column &first = steps[measure.columns[0]], &second = steps[measure.columns[1]];
  double part_ns = 0, whole_ns = 0;
  for (size_t row = 0; row < steps.rows(); ++row) {
    // Without the device's events, the host's causes may be mere waiting.
    if (steady.Int(row) == 0 || device.IsNull(row)) continue;
    part_ns += static_cast<double>(first.Int(row)) + static_cast<double>(second.Int(row));
    whole_ns += static_cast<double>(length.Int(row));
  }
  return whole_ns > 0 ? part_ns / whole_ns : 0;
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

void RaiseToMeasuredCauses(const Rule& rule, const TableSource& summaries,
                           std::vector<OverviewVerdict>& verdicts) {
  const auto* measure = std::ranges::find(kMeasures, rule.overview, &Measure::field);
  const Table* steps = summaries.Find("steps");
  if (!rule.built_in || measure == kMeasures.end() || steps == nullptr) return;
  const double share = SteadyShare(*steps, *measure);
  OverviewVerdict verdict{rule.overview, LevelOf(rule, share),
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
