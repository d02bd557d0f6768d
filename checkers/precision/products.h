// What the rules on the precision of matmuls and convolutions share.
#pragma once

#include "checkers/compute/work.h"

namespace proflint::checkers::precision {

// The kernels that multiply matrices, last longer than the rule's `least_call`, and pass `test`.
EventSet Products(const Run& run, auto test) {
  return Compute::Of(run).work.LongerThan(run.Duration("least_call")).Where([&](Event kernel) {
    const Event fusion = kernel.category() == Category::kFused ? kernel.Op() : Event();
    return IsProduct(fusion ? fusion.category() : CategoryOfWork(kernel)) && test(kernel);
  });
}

// The part of their time that matrix units remove from products that ran without, at most `most`.
// `rate` is that of the units in the new type, as a part of their 16-bit one. Products gain less
// than the peak rates do: the curve is fitted to the pairs of docs/accuracy.md.
inline double RemovedByMatrixUnits(const Run& run, double most, double rate = 1) {
  constexpr double kWithEqualPeaks = 0.85, kExponent = -0.7;
  const BusiestDevice device(run);
  const double speedup =
      device.devices.rows() > 0 ? device.devices["matrix_speedup"].Real(device.row) : 0;
  if (speedup <= 0) return most;
  return std::min(most, 1 - kWithEqualPeaks * std::pow(std::max(1.0, rate * speedup), kExponent));
}

// Reports them if they take the rule's `share` of the step. Another type changes results, which is
// worth a warning only once compute bounds the step.
inline void ReportProducts(const Run& run, const EventSet& products, double removed,
                           const char* variant = "", Row values = {}, Saving besides = {}) {
  const Compute& compute = Compute::Of(run);
  if (products.empty() || compute.Share(products) * compute.busy_share < run.Share("share")) return;
  Finding finding =
      compute.Faster(products, Scale(products, 1 - removed) + std::move(besides), removed);
  AddValues(finding, std::move(values));
  finding.variant = variant;
  const Bottleneck bound = compute.timeline.facts().bottleneck;
  if (bound != Bottleneck::kCompute && bound != Bottleneck::kUnset)
    finding.most_severity = Severity::kNote;
  run.Report(finding);
}

}  // namespace proflint::checkers::precision
