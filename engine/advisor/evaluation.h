#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/advisor/needs.h"
#include "engine/host/checkers.h"
#include "engine/model/finding.h"
#include "engine/rules/rule.h"

namespace proflint {

// A finding with its rule, while folding may still change it.
struct Draft {
  Finding finding;
  const Rule* rule = nullptr;
  bool has_floor = false;  // It is reported however little it saves.
  // Of a finding on several ranks: the rank whose figures it gives, if they are far above the rest.
  std::optional<int> outstanding_rank;
};

// Whether the rule is meant for the recording's format.
bool Applies(const Rule& rule, const Recording& recording);

// The shares of the steady step from which a saving is a note, a warning and an error.
double ShareFor(Severity severity);
// Sets the severity from the saving. False if the finding is then too small to report.
bool Grade(Draft& draft, std::optional<int64_t> step_ns);

// What one rule gave on a rank or a job, before folding.
struct Evaluation {
  std::vector<Draft> drafts;
  std::optional<std::string> skipped;
  std::optional<std::string> failure;
  bool over_limit = false;
  std::vector<std::string> unfilled;  // Placeholders and skip reasons that had no value.
};

// Runs the rules that apply and have their data, and words, prices and grades what they measure.
std::vector<Evaluation> Evaluate(std::span<const Rule* const> rules, const Checkers& checkers,
                                 const Recording& recording, int threads);

}  // namespace proflint
