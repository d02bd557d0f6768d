#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/compare/compare.h"
#include "engine/compare/run_measures.h"

namespace proflint {

inline constexpr double kTimeSliceNs = 4.5e6;  // The most that one stall usually adds.

// What a time is multiplied by, or what share of it is noise.
struct Factors {
  double host = 1, device = 1;

  double Of(const Measure& time) const { return host * time.host_ns + device * time.device_ns; }
};

struct Difference {
  Change change;
  std::string more_work;  // "4 times the FLOPs"; empty if it gained none.
  double proven_ns = 0;   // Its growth, if that is beyond noise.

  double grown_ns() const { return change.now - change.base; }
};

// The outcome for one phase of one rank.
struct Judgement {
  const RunMeasures* base = nullptr;  // The baseline's median run.
  const RunMeasures* now = nullptr;
  Comparison::Outcome outcome = Comparison::Outcome::kSame;
  std::string_view reason;  // Why it is slower or unsure: a key of the gate's messages.
  double noise_ns = 0;
  double calibration = 1;         // What this machine multiplies the times of that run by.
  double speed = 1;               // The most that this, or the baseline's spread, may account for.
  Factors ratio;                  // The median one of the operators whose work is the same.
  std::vector<Difference> parts;  // By `what`; within each, the largest first.

  double grown_ns() const { return now->step.ns() - base->step.ns(); }
  // What cold caches add, which matters in a short step. Each stall empties them.
  double cache_noise_ns() const {
    return (now->stalled ? 0.6 : 0.2) * std::min(base->step.host_ns, 1e6);
  }
};

// The result points into the arguments, whose extra time is settled here.
Judgement Judge(std::span<RunMeasures> baseline, RunMeasures& now, const Tolerance& tolerance);

// In differences.cc.
Factors UsualRatio(const RunMeasures& from, const RunMeasures& to);
// How much more than `expected_ns` a thing takes even in its fast steps, extra time included.
double SureGrowthNs(const Measure& before, const Measure& after, double expected_ns,
                    const Judgement& runs);
// Growth counts as proven only beyond `ratio`, and beyond every run of the baseline.
std::vector<Difference> FindDifferences(std::span<const RunMeasures> baseline,
                                        const Judgement& runs, const Factors& ratio);

}  // namespace proflint
