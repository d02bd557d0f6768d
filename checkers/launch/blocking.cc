// Launch calls that return only when their kernels have ended.

#include "proflint/sdk.hpp"

namespace proflint::checkers::launch {
namespace {

using namespace sdk;

void CheckBlocking(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const int64_t min_kernel_ns = run.Duration("min_kernel");
  const EventSet judged = timeline.AllWhere([&](Event kernel) {
    if (kernel.kind() != Kind::kKernel || kernel.dur_ns() <= min_kernel_ns) return false;
    const Event launch = kernel.launcher();
    return launch && launch.role() == Role::kLaunch && launch.kind() == Kind::kRuntime;
  });
  if (judged.empty() || static_cast<double>(judged.size()) < run.Number("min_launches")) return;
  const EventSet blocked = judged.Where([](Event kernel) {
    const Event launch = kernel.launcher();
    return launch.start_ns() <= kernel.start_ns() && kernel.end_ns() <= launch.end_ns();
  });
  const double share = static_cast<double>(blocked.size()) / static_cast<double>(judged.size());
  if (share == 0 || share < run.Share("min_blocked")) return;
  Finding finding = Describe(timeline, DropWait(timeline.Steady(Role::kLaunch)));
  AddValues(finding, {{"blocked_share", share}, {"launches", judged.size()}});
  finding.variant = run.View("devices")["vendor"].Text(0);
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "launch/blocking",
                  .check = CheckBlocking,
                  .views = PROFLINT_TIMELINE_VIEWS " devices",
                  .parameters = "min_kernel:duration min_launches:number min_blocked:percent"});

}  // namespace
}  // namespace proflint::checkers::launch
