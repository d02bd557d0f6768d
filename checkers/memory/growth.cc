#include <optional>
#include <vector>

#include "checkers/memory/holders.h"

namespace proflint::checkers::memory {
namespace {

struct Level {
  Interval host;  // Of the step.
  int64_t bytes = 0;
};

// What is in use as each steady step ends. A step with no sample keeps the level before it.
std::vector<Level> LevelsAfterSteps(const Run& run, int64_t device) {
  const Table memory = run.View("memory");
  const Column devices = memory["device"], time = memory["time_ns"],
               allocated = memory["allocated_bytes"];
  std::vector<Level> levels;
  std::optional<int64_t> level;
  size_t row = 0;
  for (const Step& step : Timeline::Of(run).steps()) {
    for (; row < memory.rows() && time.Int(row) < step.host.end_ns; ++row) {
      if (devices.Int(row, kNone) == device && !allocated.IsNull(row)) level = allocated.Int(row);
    }
    if (step.steady && level) levels.push_back({step.host, *level});
  }
  return levels;
}

// Without attention there are no keys and values to keep.
bool MayBeDecoding(const Timeline& timeline) {
  return timeline.facts().workload != Workload::kTraining &&
         !(timeline.Steady(Category::kAttention) | timeline.Steady(Category::kSoftmax)).empty();
}

void CheckGrowthOf(const Run& run, int64_t device, int64_t capacity) {
  const std::vector<Level> levels = LevelsAfterSteps(run, device);
  std::vector<int64_t> rises;  // Of the last steps, as far back as each ends above the one before.
  for (size_t at = levels.size(); at > 1 && levels[at - 1].bytes > levels[at - 2].bytes; --at) {
    rises.push_back(levels[at - 1].bytes - levels[at - 2].bytes);
  }
  const int steps = static_cast<int>(rises.size());
  // A level that goes up and down with the size of the batch can end on a few rises.
  if (steps == 0 || steps < run.Number("min_steps") || 2 * rises.size() < levels.size()) return;
  const int64_t rise = Median(rises);
  if (rise < run.Bytes("min_rise")) return;

  // The last step is left out: its results are still in use for good reason.
  const Interval last = levels.back().host;
  const auto kept =
      HoldersOf(run, device, {levels.rbegin()[steps].host.start_ns, last.start_ns}, last.end_ns);
  // A KV cache is replaced by a larger one in each step of decoding, so no block is kept.
  double kept_bytes = 0;
  for (size_t at = 0; kept && at < kept->size(); ++at) kept_bytes += (*kept)[at].bytes;
  const bool replaced = kept && 2 * kept_bytes < static_cast<double>(rise) * steps;
  if (replaced && MayBeDecoding(Timeline::Of(run))) return;

  const int64_t room = capacity - levels.back().bytes;
  Finding finding = {.values = {{"device", DeviceName(run, device)},
                                {"rise_bytes", rise},
                                {"steps", steps},
                                {"steps_left", room > 0 ? Value(room / rise) : Value()}},
                     .subject = device == kNone ? "host" : "device",
                     .variant = room > 0 ? "will_fill" : ""};
  if (kept && !replaced) AddHolders(run, *kept, steps, finding);
  run.Report(finding);
}

void CheckGrowth(const Run& run) {
  // A server's caches are meant to fill.
  if (Timeline::Of(run).facts().workload == Workload::kServing) return;
  const Table peaks = run.View("memory_peaks");
  for (size_t row = 0; row < peaks.rows(); ++row) {
    CheckGrowthOf(run, peaks["device"].Int(row, kNone), peaks["capacity_bytes"].Int(row));
  }
}

PROFLINT_CHECKER({.name = "memory/growth",
                  .check = CheckGrowth,
                  .views = PROFLINT_TIMELINE_VIEWS " devices memory memory_peaks",
                  .parameters = "min_steps:number min_rise:bytes",
                  .values = "device rise_bytes steps steps_left"});

}  // namespace
}  // namespace proflint::checkers::memory
