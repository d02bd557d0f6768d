#include "engine/advisor/evaluation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/str_split.h"
#include "engine/advisor/pricing.h"

namespace proflint {
namespace {

std::string Word(const Wording& wording, const Rule& rule, const Measurement& measurement,
                 const Recording& recording, Evaluation& evaluation) {
  std::vector<std::string_view> keys = {measurement.variant};
  for (const auto word : absl::StrSplit(measurement.variant, ' ')) {
    keys.emplace_back(word.data(), word.size());
  }
  keys.insert(keys.end(), {recording.server, recording.trainer, recording.framework,
                           recording.format, recording.vendor});
  return FillPlaceholders(wording.Pick(keys), measurement.values, rule.parameters,
                          evaluation.unfilled);
}

void Skip(const Rule& rule, const std::string& key, const Recording& recording,
          Evaluation& evaluation) {
  for (const Wording& wording : rule.skips) {
    if (wording.key != key) continue;
    evaluation.skipped = Word(wording, rule, {}, recording, evaluation);
    return;
  }
  evaluation.skipped = ReasonForLacking(recording, key);
  if (!evaluation.skipped->empty()) return;
  evaluation.skipped = fmt::format("the profile lacks {}", key.empty() ? "its data" : key);
  evaluation.unfilled.push_back("skips: " + key);
}

void LimitSeverity(const SeverityPolicy& policy, const Measurement& measurement, Draft& draft) {
  const Severity own_least = measurement.least_severity.value_or(Severity::kNote);
  const Severity own_most = measurement.most_severity.value_or(Severity::kError);
  Finding& finding = draft.finding;
  if (policy.fixed) {
    finding.most_severity = std::min(std::max(*policy.fixed, own_least), own_most);
    finding.least_severity = finding.most_severity;
  } else {
    finding.most_severity = std::min(policy.most.value_or(Severity::kError), own_most);
    finding.least_severity = std::min(std::max(policy.least.value_or(Severity::kNote), own_least),
                                      finding.most_severity);
  }
  draft.has_floor = policy.fixed || policy.least || measurement.least_severity;
}

Draft ToDraft(const Rule& rule, Measurement measurement, const Recording& recording,
              Evaluation& evaluation) {
  Draft draft{{.rule = rule.id,
               .subject = std::move(measurement.subject),
               .summary = rule.summary,
               .message = Word(rule.message, rule, measurement, recording, evaluation),
               .fix = Word(rule.fix, rule, measurement, recording, evaluation),
               .saving_ns = measurement.saving_ns,
               .scope = std::move(measurement.scope),
               .evidence = std::move(measurement.evidence),
               .advice_key = rule.advice_key,
               .claims = std::move(measurement.claims)},
              &rule};
  LimitSeverity(rule.severity, measurement, draft);
  if (!measurement.edits.empty()) {
    draft.finding.edits = std::make_shared<const std::vector<Edit>>(std::move(measurement.edits));
  }
  Finding& finding = draft.finding;
  if (!measurement.location.file.empty()) finding.location = std::move(measurement.location);
  if (const Value* value = rule.job_scope ? FindField(measurement.values, "rank") : nullptr) {
    const double rank = AsNumber(*value).value_or(-1);
    if (rank >= 0 && rank <= INT32_MAX) finding.ranks = {static_cast<int>(rank)};
  }
  if (!measurement.values.empty()) {
    finding.evidence.insert(finding.evidence.begin(), std::move(measurement.values));
  }
  return draft;
}

// Ranks are merged, and baselines compared, by subject.
void MakeSubjectsDistinct(std::vector<Draft>& drafts) {
  std::map<std::pair<std::vector<int>, std::string>, int> seen;
  for (Draft& each : drafts) {
    const int count = ++seen[{each.finding.ranks, each.finding.subject}];
    if (count > 1) each.finding.subject += fmt::format("#{}", count);
  }
}

void TakeOutcome(const Rule& rule, Outcome outcome, const Recording& recording,
                 Evaluation& evaluation) {
  evaluation.failure = std::move(outcome.failure);
  evaluation.over_limit = outcome.over_limit;
  if (evaluation.failure) return;
  if (outcome.skipped) Skip(rule, *outcome.skipped, recording, evaluation);
  for (Measurement& measurement : outcome.measurements) {
    evaluation.drafts.push_back(ToDraft(rule, std::move(measurement), recording, evaluation));
  }
}

}  // namespace

bool Applies(const Rule& rule, const Recording& recording) {
  return rule.formats.empty() || recording.format.empty() ||
         std::find(rule.formats.begin(), rule.formats.end(), recording.format) !=
             rule.formats.end();
}

double ShareFor(Severity severity) {
  return std::array{0.01, 0.05, 0.2}[static_cast<size_t>(severity)];
}

bool Grade(Draft& draft, std::optional<int64_t> step_ns) {
  Finding& finding = draft.finding;
  finding.severity = finding.least_severity;
  if (!finding.saving_ns || !step_ns) return true;
  const double share = static_cast<double>(finding.saving_alone_ns.value_or(*finding.saving_ns)) /
                       static_cast<double>(*step_ns);
  for (const Severity level : {Severity::kWarning, Severity::kError}) {
    if (share < ShareFor(level)) break;
    finding.severity = std::min(std::max(level, finding.least_severity), finding.most_severity);
  }
  return draft.has_floor || share >= ShareFor(Severity::kNote);
}

std::vector<Evaluation> Evaluate(std::span<const Rule* const> rules, const Checkers& checkers,
                                 const Recording& recording, int threads) {
  std::vector<Evaluation> evaluations(rules.size());
  std::vector<const Rule*> runnable;
  std::vector<Evaluation*> results;
  for (size_t at = 0; at < rules.size(); ++at) {
    const Rule& rule = *rules[at];
    if (!Applies(rule, recording)) continue;
    const auto lacking = std::find_if(rule.needs.begin(), rule.needs.end(),
                                      [&](const auto& need) { return Lacks(recording, need); });
    if (lacking != rule.needs.end()) {
      Skip(rule, *lacking, recording, evaluations[at]);
    } else {
      runnable.push_back(&rule);
      results.push_back(&evaluations[at]);
    }
  }
  std::vector<Outcome> outcomes = checkers.Run(runnable, recording.tables, threads);
  for (size_t at = 0; at < runnable.size(); ++at) {
    TakeOutcome(*runnable[at], std::move(outcomes[at]), recording, *results[at]);
  }
  PriceAlone(evaluations, recording);
  for (Evaluation& each : evaluations) {
    std::vector<Draft> large;
    for (Draft& draft : each.drafts) {
      if (Grade(draft, recording.step_ns)) large.push_back(std::move(draft));
    }
    each.drafts = std::move(large);
    MakeSubjectsDistinct(each.drafts);
  }
  return evaluations;
}

}  // namespace proflint
