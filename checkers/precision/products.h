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

// Reports them if they take the rule's `share` of the step. Another type changes results, which is
// worth a warning only once compute bounds the step.
inline void ReportProducts(const Run& run, const EventSet& products, double removed,
                           const char* variant = "", Row values = {}) {
  const Compute& compute = Compute::Of(run);
  if (products.empty() || compute.Share(products) * compute.busy_share < run.Share("share")) return;
  Finding finding = compute.Faster(products, removed);
  AddValues(finding, std::move(values));
  finding.variant = variant;
  const Bottleneck bound = compute.timeline.facts().bottleneck;
  if (bound != Bottleneck::kCompute && bound != Bottleneck::kUnset)
    finding.most_severity = Severity::kNote;
  run.Report(finding);
}

}  // namespace proflint::checkers::precision
