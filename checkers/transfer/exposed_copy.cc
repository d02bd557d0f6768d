#include <algorithm>
#include <set>

#include "checkers/transfer/copies.h"

namespace proflint::checkers::transfer {
namespace {

// Whether most of the time is in copies of pinned memory, on streams that run no kernels.
bool AreAlreadyAsynchronous(const EventSet& copies) {
  std::set<int32_t> computing;
  for (const Event kernel : copies.timeline().Steady(Kind::kKernel))
    computing.insert(kernel.track());
  const Column memory = copies.timeline().Column("host_memory");
  const EventSet apart = copies.Where([&](Event copy) {
    return memory.Text(copy.id()) == "pinned" && !computing.contains(copy.track());
  });
  return 2 * apart.TotalNs() > copies.TotalNs();
}

void CheckExposedCopy(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet copies = SteadyCopies(timeline);
  if (!copies.InMostSteps()) return;
  Saving saving = AllOf(timeline, ExposedCopyTime(copies));
  if (timeline.Share(saving.claims) < run.Share("min_share")) return;
  // A copy can hide only behind compute.
  const Intervals computing = timeline.steady_time() - timeline.no_compute_time();
  const auto most_ns =
      std::min(timeline.PerStep(computing.length_ns()), timeline.facts().headroom_ns);
  Finding finding = DescribeCopies(copies, std::move(saving).AtMost(most_ns));
  if (finding.variant == "upload" && AreAlreadyAsynchronous(copies)) finding.variant = "prefetched";
  if (timeline.Tagged("offload")(copies.Longest(1)[0])) finding.variant = "offload";
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "transfer/exposed-copy",
                  .check = CheckExposedCopy,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_share:percent",
                  .values = "calls time_ns time_share"});

}  // namespace
}  // namespace proflint::checkers::transfer
