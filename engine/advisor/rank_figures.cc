#include "engine/advisor/rank_figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_replace.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

using RankFindings = std::span<const Finding* const>;

// What fills the rule's wording.
const Row& ValuesOf(const Finding& finding) {
  static const Row none;
  return finding.evidence.empty() ? none : finding.evidence.front();
}

struct RankSteps {
  double count = 1, mean_ns = 0;
};
using StepsOfRanks = std::map<int64_t, RankSteps>;

StepsOfRanks SteadyStepsOf(const Table& profile) {
  const Column &rank = profile["rank"], &count = profile["steady_steps"],
               &mean = profile["steady_step_ns"];
  StepsOfRanks steps;
  for (size_t row = 0; row < profile.rows(); ++row) {
    steps[rank.Int(row)] = {std::max(AsNumber(count.At(row)).value_or(1), 1.0),
                            AsNumber(mean.At(row)).value_or(0)};
  }
  return steps;
}

RankSteps StepsUnder(const Finding& finding, const StepsOfRanks& steps) {
  const auto found = finding.ranks.empty() ? steps.end() : steps.find(finding.ranks.front());
  return found != steps.end() ? found->second : RankSteps();
}

// As in the bars, every step counts once for a time, and by its length for a share.
double MeanOf(RankFindings group, const StepsOfRanks& steps, bool is_share, auto number_of) {
  double sum = 0, weights = 0;
  for (const Finding* each : group) {
    const RankSteps own = StepsUnder(*each, steps);
    const double weight = own.count * (is_share ? std::max(own.mean_ns, 1.0) : 1);
    sum += weight * static_cast<double>(number_of(*each));
    weights += weight;
  }
  return sum / weights;
}

int64_t SavingAlone(const Finding& finding) {
  return finding.saving_alone_ns.value_or(finding.saving_ns.value_or(0));
}

bool SaveAlike(RankFindings group) {
  const auto saving = [](const Finding* each) { return SavingAlone(*each); };
  const auto [least, most] = std::ranges::minmax(group, {}, saving);
  return saving(least) > 0 && saving(least) >= saving(most) / 2;
}

// `values` with means for its times and shares. Nothing if the ranks name different things.
std::optional<Row> MeanValues(Row values, RankFindings group, const StepsOfRanks& steps) {
  for (auto& [name, value] : values) {
    const auto of = [&name = name](const Finding& each) {
      const Value* found = FindField(ValuesOf(each), name);
      return found != nullptr ? *found : Value();
    };
    const auto agrees = [&, &value = value](const Finding* each) {
      return AsNumber(value) ? AsNumber(of(*each)).has_value() : of(*each) == value;
    };
    if (!std::ranges::all_of(group, agrees)) return std::nullopt;
    const bool is_time = name.ends_with("_ns");
    if (!AsNumber(value) || !(is_time || name.ends_with("share") || name.ends_with("percent")))
      continue;
    const double mean =
        MeanOf(group, steps, !is_time, [&](const Finding& each) { return *AsNumber(of(each)); });
    value = std::holds_alternative<int64_t>(value) && is_time ? Value(int64_t{std::llround(mean)})
                                                              : Value(mean);
  }
  return values;
}

// Fills the wording that gave `text` anew. False if none did, as in an older release's snapshot.
bool Reword(const Wording& wording, const Rule& rule, const Row& old_values, const Row& values,
            std::string& text) {
  std::vector<std::string> unfilled;
  std::vector<std::pair<std::string, std::string>> changes;
  for (const WordingLeaf& leaf : Leaves(wording)) {
    const auto filled = [&](const Row& row) {
      return FillPlaceholders(leaf.wording->text, row, rule.parameters, unfilled);
    };
    if (std::string old = filled(old_values); text.find(old) != std::string::npos)
      changes.emplace_back(std::move(old), filled(values));
  }
  absl::StrReplaceAll(changes, &text);
  return !changes.empty();
}

bool TakeMeans(RankFindings group, const StepsOfRanks& steps, std::optional<int64_t> step_ns,
               Draft& merged) {
  if (!SaveAlike(group)) return false;
  Draft mean = merged, median = merged;
  Finding& finding = mean.finding;
  for (const auto member :
       {&Finding::saving_ns, &Finding::added_saving_ns, &Finding::saving_alone_ns}) {
    const auto has = [&](const Finding* each) { return (each->*member).has_value(); };
    const auto of = [&](const Finding& each) {
      return (each.*member).value_or(each.saving_ns.value_or(0));
    };
    if (std::ranges::any_of(group, has))
      finding.*member = std::llround(MeanOf(group, steps, false, of));
  }
  // Ranks wait for the slowest, so one that loses less must not average an error away.
  Grade(median, step_ns);
  Grade(mean, step_ns);
  if (finding.severity < median.finding.severity) return false;

  const Rule& rule = *merged.rule;
  const std::optional<Row> means = MeanValues(ValuesOf(finding), group, steps);
  if (!means || !Reword(rule.message, rule, ValuesOf(finding), *means, finding.message))
    return false;
  Reword(rule.fix, rule, ValuesOf(finding), *means, finding.fix);
  if (!finding.evidence.empty()) finding.evidence.front() = *means;
  merged = std::move(mean);
  return true;
}

// The rank's shares are of its own step.
std::string RankPrefix(int rank, double own_step_ns, double job_step_ns) {
  constexpr double kSameStep = 0.02;
  if (own_step_ns <= 0 || std::abs(own_step_ns - job_step_ns) <= kSameStep * job_step_ns)
    return fmt::format("On rank {}: ", rank);
  return fmt::format("On rank {}, whose step takes {}: ", rank, FormatDuration(own_step_ns));
}

// Where ranks do not wait for each other, one may save more than the whole mean step.
void FitToMeanStep(double own_step_ns, double job_step_ns, Finding& finding) {
  constexpr double kOutOfStep = 1.25;
  if (SavingAlone(finding) <= 0 || job_step_ns <= 0 || own_step_ns <= kOutOfStep * job_step_ns)
    return;
  finding.message +=
      fmt::format(" A fix saves {} on that rank, which counts as the same share of the mean step.",
                  FormatDuration(static_cast<double>(SavingAlone(finding))));
  for (auto* saving : {&finding.saving_ns, &finding.added_saving_ns, &finding.saving_alone_ns}) {
    if (*saving) *saving = std::llround(static_cast<double>(**saving) * job_step_ns / own_step_ns);
  }
}

}  // namespace

void SettleFigures(RankFindings group, const Recording& job, Draft& merged) {
  Finding& finding = merged.finding;
  const Table* ranks = job.tables.Find("profile");
  if (ranks == nullptr || ranks->rows() < 2 || finding.ranks.empty()) return;
  // Such a rule has the job in view, and names the rank itself.
  if (merged.rule->job_scope && group.size() == 1) return;
  const bool everywhere = group.size() == ranks->rows();
  const auto says_the_same = [&](const Finding* each) {
    return each->message == finding.message && each->saving_ns == finding.saving_ns;
  };
  if (everywhere && std::ranges::all_of(group, says_the_same)) return;

  const StepsOfRanks steps = SteadyStepsOf(*ranks);
  const double own_step_ns = StepsUnder(finding, steps).mean_ns;
  const auto job_step_ns = static_cast<double>(job.step_ns.value_or(0));
  const std::string prefix = RankPrefix(finding.ranks.front(), own_step_ns, job_step_ns);
  const auto has_figure = [](const std::string& text) {
    return text.find_first_of("0123456789") != std::string::npos;
  };
  for (Symptom& symptom : finding.symptoms) {
    if (has_figure(symptom.message)) symptom.message.insert(0, prefix);
  }
  if (everywhere && TakeMeans(group, steps, job.step_ns, merged)) return;
  if (finding.saving_ns || has_figure(finding.message)) finding.message.insert(0, prefix);
  FitToMeanStep(own_step_ns, job_step_ns, finding);
}

}  // namespace proflint
