#include "engine/report/outcome.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/report/wording.h"

namespace proflint {
namespace {

bool IsIncomplete(const Report& report) {
  return std::ranges::count(report.advice.diagnostics, Severity::kError, &Diagnostic::severity) > 0;
}

std::string StatusText(const Report& report) {
  using enum Comparison::Outcome;
  if (IsIncomplete(report)) return "The check failed, since the analysis did not finish.";
  size_t failing = 0;
  for (const Finding& finding : report.advice.findings) {
    if (!Fails(report, finding)) continue;
    if (finding.rule == report.comparison->rule) return "The check against the baseline failed.";
    ++failing;
  }
  if (failing > 0) {
    return fmt::format("The check failed on {} other than the step's time.",
                       Counted(failing, "finding"));
  }
  const Comparison::Outcome outcome = report.comparison->outcome;
  if (outcome != kSlower && outcome != kUnsure) return "The check against the baseline passed.";
  return fmt::format("The check passed only because {} is not set to fail it.",
                     report.comparison->rule);
}

}  // namespace

bool Passes(const Report& report) {
  const auto fails = [&](const Finding& finding) { return Fails(report, finding); };
  return !IsIncomplete(report) && std::ranges::none_of(report.advice.findings, fails);
}

std::string OutcomeText(const Report& report) {
  return StatusText(report) + " " + report.comparison->verdict;
}

std::string OutcomeHeading(const Report& report) {
  const bool told =
      std::ranges::count(report.advice.findings, report.comparison->rule, &Finding::rule) > 0;
  return told ? StatusText(report) : OutcomeText(report);
}

}  // namespace proflint
