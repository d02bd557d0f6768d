#include "checkers/compute/work.h"

namespace proflint::checkers::precision {
namespace {

// The copy inside a conversion has the types of its target and its source.
bool ChangesType(Event cast, const NameSet& copies, const Column& dtypes) {
  const EventSet inner = cast.Descendants().Where(copies);
  const std::string_view types = inner.empty() ? "" : dtypes.Text(inner[0].id());
  const size_t comma = types.find(',');
  return comma != std::string_view::npos &&
         !types.substr(comma + 1).starts_with(types.substr(0, comma));
}

bool IsAskedForByModel(Event cast) {
  using enum Activity;
  const Activity activity = cast.activity();
  return activity != kLoading && activity != kBackward && activity != kOptimizer &&
         !cast.Enclosing([](Event outer) { return IsProduct(outer.category()); });
}

void CheckCastChurn(const Run& run) {
  const Compute& compute = Compute::Of(run);
  const Timeline& timeline = compute.timeline;
  const EventSet all = timeline.Steady(Category::kCast).Outermost();
  if (all.empty() || compute.Share(compute.WorkOf(all)) < run.Share("share")) return;
  const NameSet unsure = timeline.Tagged("may_cast"), copies = timeline.Tagged("strided_copy");
  if (!unsure.empty() && !timeline.facts().has_shapes) return run.Skip("shapes");
  const Column dtypes = timeline.Column("dtypes");
  Shapes shapes(timeline);
  const EventSet casts = compute.WorkOf(all.Where([&](Event cast) {
    return IsAskedForByModel(cast) &&
           (!unsure(cast) || (shapes.Largest(cast) > 1 && ChangesType(cast, copies, dtypes)));
  }));
  if (!casts.empty() && casts.PerStep() >= run.Number("least_calls") &&
      compute.Share(casts) >= run.Share("share"))
    run.Report(compute.Faster(casts, run.Share("removed")));
}

PROFLINT_CHECKER({.name = "precision/cast-churn",
                  .check = CheckCastChurn,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent least_calls:number removed:percent",
                  .values = PROFLINT_FASTER_VALUES});

}  // namespace
}  // namespace proflint::checkers::precision
