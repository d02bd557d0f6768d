// Tells a usual step from stalls, and from a cost that only some steps pay.

#include <algorithm>

#include "engine/compare/run_measures.h"
#include "engine/model/statistics.h"
#include "engine/model/vocabulary.h"

namespace proflint {
namespace {

using Rows = std::span<const size_t>;

constexpr double kSlowStepRatio = 1.2;
// A stall is a few of the scheduler's time slices. A lone one may also be a garbage collection or a
// container's used-up quota.
constexpr double kShortestStallNs = 1e6, kLongestStallNs = 15e6, kLongestLoneStallNs = 100e6;

std::vector<double> Cells(const Column& column, Rows rows) {
  std::vector<double> cells;
  for (const size_t row : rows) cells.push_back(static_cast<double>(column.Int(row)));
  return cells;
}

Measure Over(const Column& column, Rows all, Rows usual) {
  const std::vector<double> cells = Cells(column, all);
  return {.host_ns = Median(Cells(column, usual)),
          .mean_ns = Mean(cells),
          .fast_ns = Percentile(cells, 0.1)};
}

void MeasureCauses(const Table& steps, Rows all, Rows usual, RunMeasures& run) {
  run.step = Over(steps["dur_ns"], all, usual);
  for (const PooledString& name : CauseNames().subspan(1)) {
    const std::string cause(name.data, name.size);
    Measure& part = run.parts[{"cause", cause}] = Over(steps[cause + "_ns"], all, usual);
    if (!cause.starts_with("device_")) continue;
    std::swap(part.host_ns, part.device_ns);
    const double moved_ns = std::min(part.device_ns, run.step.host_ns);
    run.step.device_ns += moved_ns;
    run.step.host_ns -= moved_ns;
  }
}

// Stalls hit whatever runs on the host. So where slow steps lose most of their time in one part, on
// a device, in what is usually short or for longer than a stall, the job itself spends it there.
double OwnExcessNs(const Subject& subject, const Measure& part, const RunMeasures& run,
                   double total_ns, size_t slow_steps) {
  const double excess_ns = (part.mean_ns - part.fast_ns.value_or(part.mean_ns)) * run.steps;
  const double share = part.usual_ns() / run.step.usual_ns();
  if (excess_ns < total_ns * 2 / 3 || subject.first == "range" || subject.second == "host_compute")
    return 0;
  const bool on_device = subject.second.starts_with("device_");
  // Among many operators, stalls are bound to favour one.
  const bool rare =
      run.stalled ? share < 0.1 && subject.first == "cause" : std::pow(share, slow_steps) < 0.02;
  const bool unlikely = rare && slow_steps > (total_ns > kLongestStallNs ? 1 : 2);
  const bool too_long =
      (share < 0.5 || subject.first == "cause") &&
      total_ns / slow_steps > (slow_steps > 1 ? kLongestStallNs : kLongestLoneStallNs);
  return on_device || unlikely || too_long ? std::min(excess_ns, total_ns) : 0;
}

void FindExtraTime(const Table& steps, Rows usual, Rows slow, RunMeasures& run) {
  const auto calls = [&](size_t row) { return steps["ops"].Int(row) + steps["kernels"].Int(row); };
  int64_t usual_calls = 0;
  for (const size_t row : usual) usual_calls = std::max(usual_calls, calls(row));
  std::vector<double> excess, with_more_calls;
  for (const size_t row : slow) {
    excess.push_back(static_cast<double>(steps["dur_ns"].Int(row)) - run.step.usual_ns());
    if (calls(row) > usual_calls && !AboutEqual(usual_calls, calls(row))) {
      with_more_calls.push_back(excess.back());
    }
  }
  const auto take = [&](const std::vector<double>& paid, double total_ns) {
    if (total_ns <= run.step.extra_ns * run.steps) return;
    run.step.extra_ns = total_ns / run.steps;
    run.slow_steps = static_cast<int>(paid.size());
    run.longest_ns = std::ranges::max(paid);
  };
  if (with_more_calls.size() > 1 || Mean(with_more_calls) > kLongestStallNs) {
    take(with_more_calls, Median(with_more_calls) * with_more_calls.size());
  }
  const double total_ns = Mean(excess) * excess.size();
  if (excess.size() > 1 && Mean(excess) > kLongestLoneStallNs) take(excess, total_ns);
  for (const auto& [subject, part] : run.parts) {
    take(excess, OwnExcessNs(subject, part, run, total_ns, excess.size()));
  }
  for (auto& [subject, part] : run.parts) {
    const double extra_ns = std::min(part.mean_ns - part.usual_ns(), run.step.extra_ns);
    if (extra_ns > run.step.extra_ns / 4) part.extra_ns = extra_ns;
  }
}

}  // namespace

void MeasureSteps(const Table& steps, Rows rows, RunMeasures& run) {
  const Column& dur = steps["dur_ns"];
  const double fast_ns = Percentile(Cells(dur, rows), 0.25);
  const double slow_ns = std::max(kSlowStepRatio * fast_ns, fast_ns + kShortestStallNs);
  std::vector<size_t> usual, slow;
  for (const size_t row : rows) (dur.Int(row) > slow_ns ? slow : usual).push_back(row);

  run.steps = static_cast<int>(rows.size());
  MeasureCauses(steps, rows, usual, run);
  if (!slow.empty()) FindExtraTime(steps, usual, slow, run);
  if (!slow.empty() && run.step.extra_ns == 0) {
    // What most steps lose, and for longer than a stall lasts, is the usual step.
    const bool stalls = Median(Cells(dur, rows)) - run.step.usual_ns() <= kLongestStallNs;
    if (!stalls) MeasureCauses(steps, rows, rows, run);
    run.stalled |= stalls;
  }
  for (const char* count : {"ops", "kernels", "launches", "syncs", "compiles"}) {
    run.parts[{"count", count}].work.calls = Mean(Cells(steps[count], rows));
  }
}

}  // namespace proflint
