#include "checkers/compute/work.h"

namespace proflint::checkers::precision {
namespace {

void CheckFloat64(const Run& run) {
  const Compute& compute = Compute::Of(run);
  const auto is_typed = [&](Event work) { return !compute.Precision(work).empty(); };
  if (!compute.on_device && !compute.timeline.facts().has_shapes && !compute.work.empty() &&
      compute.work.Where(is_typed).empty()) {
    return run.Skip("shapes");
  }
  // Casts are the cure, or precision/cast-churn's.
  const auto is_cast = [](Event event) { return event.category() == Category::kCast; };
  const EventSet doubles =
      compute.work.Where([&](Event work) { return compute.Precision(work) == "float64"; })
          .Outermost()
          .LongerThan(run.Duration("least_call"))
          .Where([&](Event work) { return !work.Enclosing(is_cast); });
  if (doubles.empty() || compute.Share(doubles) < run.Share("share")) return;
  const Event first = doubles.ByStart().front();
  Finding finding = compute.Faster(doubles, run.Share("removed"));
  AddValues(finding, {{"first", compute.TypeOf(first)}});
  if (Location place = UserLocation(compute.timeline, first.frame()); !place.file.empty())
    finding.location = std::move(place);
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "precision/float64",
                  .check = CheckFloat64,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent removed:percent least_call:duration",
                  .values = PROFLINT_FASTER_VALUES " first"});

}  // namespace
}  // namespace proflint::checkers::precision
