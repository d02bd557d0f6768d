#include <algorithm>

#include "checkers/memory/holders.h"

namespace proflint::checkers::memory {
namespace {

bool IsExplained(const Run& run, int64_t device) {
  const Table failures = run.View("memory_failures");
  for (size_t row = 0; row < failures.rows(); ++row) {
    if (failures["device"].Int(row) == device) return true;
  }
  return false;
}

void CheckNearCapacity(const Run& run) {
  // A server fills the device on purpose.
  const bool serves = Timeline::Of(run).facts().workload == Workload::kServing;
  const Table peaks = run.View("memory_peaks");
  for (size_t row = 0; row < peaks.rows(); ++row) {
    const auto cell = [&](const char* column) { return peaks[column].Int(row); };
    const int64_t device = peaks["device"].Int(row, kNone), failures = cell("failures");
    // memory/out-of-memory tells of those.
    if (IsExplained(run, device)) continue;
    const int64_t given = device == kNone ? 0 : run.Bytes("capacity");
    const int64_t capacity = given > 0 ? given : cell("capacity_bytes");
    // An allocator that holds twice what it uses is fragmented, not full.
    const int64_t allocated = cell("allocated_bytes"), reserved = cell("reserved_bytes");
    const int64_t peak = reserved / 2 < allocated ? std::max(allocated, reserved) : allocated;
    const double share = capacity > 0 ? static_cast<double>(peak) / capacity : 0;
    if (failures == 0 && (share == 0 || share < run.Share("warning_share") || serves)) continue;

    const bool grave = failures > 0 || share >= run.Share("error_share");
    Finding finding = {.values = {{"device", DeviceName(run, device)},
                                  {"peak_bytes", peak},
                                  {"capacity_bytes", capacity > 0 ? capacity : Value()},
                                  {"peak_share", capacity > 0 ? share : Value()},
                                  {"failures", failures}},
                       .subject = device == kNone ? "host" : "device",
                       .variant = failures > 0 ? "failed" : "",
                       .least_severity = grave ? Severity::kError : Severity::kWarning};
    const auto live = HoldersOf(run, device, {INT64_MIN, cell("time_ns") + 1}, cell("time_ns"));
    if (live) AddHolders(run, *live, 1, finding);
    run.Report(finding);
  }
}

PROFLINT_CHECKER({.name = "memory/near-capacity",
                  .check = CheckNearCapacity,
                  .views = PROFLINT_TIMELINE_VIEWS " devices memory memory_peaks memory_failures",
                  .parameters = "warning_share:percent error_share:percent capacity:bytes",
                  .values = "device peak_bytes capacity_bytes peak_share failures"});

}  // namespace
}  // namespace proflint::checkers::memory
