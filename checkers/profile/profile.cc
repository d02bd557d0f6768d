// How far a recording can be trusted.

#include <algorithm>

#include "proflint/detail/launches.hpp"
#include "proflint/detail/profiler_cost.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::profile {

using namespace sdk;

namespace {

// Recording costs nothing while the device has work queued.
void CheckOverhead(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const int64_t cost_ns = timeline.PerStep(detail::ProfilerCostNs(timeline, timeline.idle_time()));
  const double share = timeline.Share(cost_ns);
  // An estimate from a few dozen events means nothing.
  constexpr int64_t kLeastCostNs = 50'000;
  if (cost_ns < kLeastCostNs || share < run.Share("note_from")) return;
  const Facts& facts = timeline.facts();
  run.Report({.values = {{"cost_ns", cost_ns}, {"cost_share", share}},
              .variant = timeline.Has(Kind::kPython) ? "stacks"
                         : facts.has_shapes          ? "shapes"
                                                     : "",
              .least_severity =
                  share >= run.Share("warning_from") ? Severity::kWarning : Severity::kNote});
}

void CheckIncomplete(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const auto report = [&](const char* fault, Row values) {
    run.Report({.values = std::move(values), .subject = fault, .variant = fault});
  };
  if (timeline.facts().cut_off) report("cut_off", {{"events", timeline.size()}});
  if (!timeline.Has(Role::kLaunch) && !timeline.facts().device_time_unknown) return;
  const detail::LaunchCounts& counts = detail::LaunchCounts::Of(run);
  if (!timeline.facts().has_device || timeline.facts().device_time_unknown) {
    // The kernels of a file that is cut off were in the part that is lost.
    if (!timeline.facts().cut_off) report("untraced", {{"launches", counts.launches}});
    return;
  }
  if (const Interval untraced = detail::UntracedTime(timeline);
      timeline.Share(timeline.PerStep(Length(untraced))) > run.Share("max_lost")) {
    report("stops_early", {{"missing_ns", Length(untraced)}});
  }
  const auto launches = static_cast<double>(std::max<size_t>(counts.launches, 1));
  if (const double share = static_cast<double>(counts.lost) / launches;
      share > run.Share("max_lost")) {
    report("lost", {{"lost", counts.lost}, {"lost_share", share}});
  }
  if (static_cast<double>(counts.early) / launches > run.Share("max_lost")) {
    report("clocks", {{"early", counts.early}});
  }
}

PROFLINT_CHECKER({.name = "profile/overhead",
                  .check = CheckOverhead,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "note_from:percent warning_from:percent"});

PROFLINT_CHECKER({.name = "profile/incomplete",
                  .check = CheckIncomplete,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "max_lost:percent"});

}  // namespace
}  // namespace proflint::checkers::profile
