#include "checkers/compute/work.h"

namespace proflint::checkers::compute {
namespace {

void CheckGatherScatter(const Run& run) {
  const Compute& compute = Compute::Of(run);
  const EventSet work = compute.WorkOf(compute.timeline.Steady(Category::kGatherScatter));
  const double share = compute.Share(work);
  if (work.empty() || share < run.Share("share")) return;
  run.Report({.values = {{"name", compute.TypeOf(GroupByName(work)[0].events[0])},
                         {"work_ns", compute.StepNs(share)},
                         {"compute_share", share}},
              .location = UserLocation(work),
              .scope = ScopeOf(work),
              .evidence = TopNames(work)});
}

PROFLINT_CHECKER({.name = "compute/gather-scatter",
                  .check = CheckGatherScatter,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent",
                  .values = "name work_ns compute_share"});

}  // namespace
}  // namespace proflint::checkers::compute
