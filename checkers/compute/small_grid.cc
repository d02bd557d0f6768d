#include <map>

#include "checkers/compute/work.h"

namespace proflint::checkers::compute {
namespace {

// The time in which more than one stream of a device runs a kernel.
Intervals SharedTime(const EventSet& kernels, const Column& device_of_track) {
  std::map<int64_t, int64_t> end_ns;  // By device.
  std::vector<Interval> shared;
  for (const Event kernel : kernels.ByStart()) {
    int64_t& end = end_ns[device_of_track.Int(kernel.track())];
    if (kernel.start_ns() < end)
      shared.push_back({kernel.start_ns(), std::min(end, kernel.end_ns())});
    end = std::max(end, kernel.end_ns());
  }
  return Intervals(std::move(shared));
}

void CheckSmallGrid(const Run& run) {
  const Compute& compute = Compute::Of(run);
  const BusiestDevice device(run);
  if (compute.busy_share < run.Share("busy") || device.devices.rows() == 0) return;
  const int64_t multiprocessors = device.devices["multiprocessors"].Int(device.row);
  const double least_blocks = run.Share("fill") * static_cast<double>(multiprocessors);
  const Column blocks = compute.timeline.Column("blocks");
  EventSet small = compute.work.Where([&](Event kernel) {
    return blocks.Int(kernel.id()) > 0 && blocks.Real(kernel.id()) < least_blocks;
  });
  if (compute.Share(small) < run.Share("share")) return;
  const Intervals shared = SharedTime(compute.work, run.View("tracks")["device"]);
  small = small.Where([&](Event each) { return 2 * shared.Overlap(each.time()) < each.dur_ns(); });
  if (small.empty() || compute.Share(small) < run.Share("share")) return;
  double mean = 0;
  const auto total_ns = static_cast<double>(small.TotalNs());
  for (const Event kernel : small)
    mean += blocks.Real(kernel.id()) * static_cast<double>(kernel.dur_ns()) / total_ns;
  run.Report({.values = {{"compute_share", compute.Share(small)},
                         {"blocks", std::llround(mean)},
                         {"multiprocessors", multiprocessors}},
              .location = UserLocation(small),
              .scope = ScopeOf(small),
              .evidence = TopNames(small)});
}

PROFLINT_CHECKER({.name = "compute/small-grid",
                  .check = CheckSmallGrid,
                  .views = PROFLINT_TIMELINE_VIEWS " devices",
                  .parameters = "share:percent fill:percent busy:percent",
                  .values = "compute_share blocks multiprocessors"});

}  // namespace
}  // namespace proflint::checkers::compute
