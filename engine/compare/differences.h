#pragma once

#include <span>
#include <vector>

#include "engine/compare/run_measures.h"

namespace proflint {

struct Difference {
  Change change;
  Work base_work, work;
  double proven_ns =
      0;  // Growth beyond noise and beyond the other operators'; negative if it shrank.

  double grown_ns() const { return change.now - change.base; }
};

// What a time is multiplied by, or what share of it is noise.
struct Factors {
  double host = 1, device = 1;

  double Of(const Measure& measure) const {
    return host * measure.host_ns + device * measure.device_ns;
  }
};

// What the state of the caches alone changes in a step, which matters if the step is short.
double CacheNoiseNs(const RunMeasures& run);

// What the operators whose work is the same were multiplied by: the median of their ratios.
Factors UsualRatio(const RunMeasures& from, const RunMeasures& to);

// How much more extra time `after` has. Steps that were slow before count, whatever slowed them,
// and a recording may hold one more of them by chance.
double ExtraGrowthNs(const Measure& before, const Measure& after, const RunMeasures& from,
                     const RunMeasures& to);

// Whether the spread between steps cannot explain `grown_ns`, at a speed of `ratio`.
bool IsSteadyGrowth(const Measure& before, const Measure& after, const Factors& ratio,
                    double noise_ns);

// Every part against `base`, one of the baseline's runs. Growth is proven against all of them.
// By `what`; within each, the largest first.
std::vector<Difference> FindDifferences(std::span<const RunMeasures> baseline,
                                        const RunMeasures& base, const RunMeasures& now);

}  // namespace proflint
