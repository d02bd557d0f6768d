#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/compare/compare.h"
#include "engine/compare/differences.h"

namespace proflint {

// The outcome for one phase of one rank.
struct Judgement {
  Comparison::Outcome outcome = Comparison::Outcome::kSame;
  // Why it is slower or unsure: a key of the gate's fixes in rules/steps-regression.yaml.
  std::string_view reason;
  const RunMeasures* base = nullptr;  // The baseline's median run.
  const RunMeasures* now = nullptr;
  double noise_ns = 0;
  double calibration = 1;  // What this machine multiplies the times of that run by.
  std::vector<Difference> parts;

  double grown_ns() const { return now->step.ns() - base->step.ns(); }
};

// The result points into the arguments.
Judgement Judge(std::span<const RunMeasures> baseline, const RunMeasures& now,
                const Tolerance& tolerance);

}  // namespace proflint
