#include <string>

#include "checkers/tfprof/decimals.h"
#include "proflint/plugin.hpp"

namespace proflint::checkers::tfprof {

using namespace sdk;

namespace {

// One finding for each accelerator. `proflint tfprof` gives each its own span, as tfprof measures
// it.
void CheckUtilization(const Run& run) {
  const Table devices = run.View("devices"), profile = run.View("profile");
  const int64_t steady_ns =
      profile.rows() == 0 ? 0 : profile["steady_step_ns"].Int(0) * profile["steady_steps"].Int(0);
  for (size_t row = 0; row < devices.rows(); ++row) {
    const int64_t span_ns = devices["span_ns"].Int(row, steady_ns);
    if (span_ns <= 0 || devices["events"].Int(row, 1) == 0) continue;
    const double busy = devices["busy_ns"].Real(row) / static_cast<double>(span_ns);
    std::string name(devices["name"].Text(row));
    if (name.empty()) name = "GPU " + std::to_string(devices["number"].Int(row));
    run.Report({.values = {{"device", name},
                           {"busy_share", busy},
                           {"ratio", TwoDecimals(busy)},
                           {"report", row}},
                .subject = name,
                .variant = busy < run.Share("low") ? "low" : ""});
  }
}

PROFLINT_CHECKER({.name = "tfprof/accelerator-utilization",
                  .check = CheckUtilization,
                  .views = "profile devices",
                  .parameters = "low:percent",
                  .values = "device busy_share ratio"});

}  // namespace
}  // namespace proflint::checkers::tfprof
