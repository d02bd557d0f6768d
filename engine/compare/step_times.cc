// Tells a usual step from stalls, and from a cost that only some steps pay.

#include <algorithm>

#include "engine/base/statistics.h"
#include "engine/compare/run_measures.h"
#include "engine/model/vocabulary.h"

namespace proflint {
namespace {

using Rows = std::span<const size_t>;

constexpr double kSlowStepRatio = 1.2;
// A stall is a few of the scheduler's time slices. A pause may also be a garbage collection, or a
// container's used-up quota.
constexpr double kShortestStallNs = 1e6, kLongestStallNs = 15e6, kLongestPauseNs = 200e6;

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
    run.step.device_ns += part.device_ns;
  }
  run.step.device_ns = std::min(run.step.device_ns, run.step.host_ns);
  run.step.host_ns -= run.step.device_ns;
}

enum class Slowness : uint8_t { kStalls, kPauses, kRecurringCost };

// Stalls are short, hit whatever runs on the host, and bring no calls.
Slowness KindOf(const Table& steps, Rows usual, Rows slow, const RunMeasures& run) {
  using Names = std::initializer_list<const char*>;
  const auto mean = [&](Names columns, Rows rows) {
    double sum = 0;
    for (const char* name : columns) sum += Mean(Cells(steps[name], rows));
    return sum;
  };
  const auto excess = [&](Names columns) { return mean(columns, slow) - mean(columns, usual); };
  const double lost_ns = excess({"dur_ns"}), most_ns = lost_ns * 2 / 3;
  const bool is_long = lost_ns > kLongestStallNs, several = slow.size() > 1;
  const auto other_gap = [&](size_t a, size_t b) {
    return b - a != slow[1] - slow[0] || b - a == 1;
  };
  const bool regular = slow.size() > 2 && std::ranges::adjacent_find(slow, other_gap) == slow.end();
  const bool outside_operators = lost_ns - excess({"host_compute_ns"}) > most_ns;
  const Names waits = {"input_ns", "output_ns", "compile_ns"}, calls = {"ops", "kernels"};
  const bool new_waits =
      excess(waits) > most_ns && (is_long || mean(waits, usual) < 0.2 * run.step.usual_ns());
  const bool more_calls = !AboutEqual(mean(calls, usual), mean(calls, slow)) && excess(calls) > 0;
  if (((is_long || several) && (new_waits || more_calls)) ||
      excess({"device_compute_ns", "device_copy_ns"}) > most_ns ||
      (regular && (is_long || (outside_operators && !run.stalled)))) {
    return Slowness::kRecurringCost;
  }
  const bool one_operator = std::ranges::any_of(run.parts, [&](const auto& each) {
    const Measure& part = each.second;
    return each.first.first == "op" && 2 * part.usual_ns() < run.step.usual_ns() &&
           (part.mean_ns - part.usual_ns()) * run.steps > most_ns * slow.size();
  });
  const bool pauses = lost_ns > kLongestPauseNs ||
                      (several && lost_ns > std::clamp(run.step.usual_ns(), 2 * kLongestStallNs,
                                                       kLongestPauseNs / 2)) ||
                      (several && is_long && (outside_operators || one_operator));
  return pauses ? Slowness::kPauses : Slowness::kStalls;
}

}  // namespace

void SetExtraTime(double ns, RunMeasures& run) {
  run.step.extra_ns = ns;
  for (auto& [subject, part] : run.parts) {
    const double own_ns = std::min(part.mean_ns - part.usual_ns(), ns);
    part.extra_ns = own_ns > ns / 4 ? own_ns : 0;
  }
}

void MeasureSteps(const Table& steps, Rows rows, RunMeasures& run) {
  const Column& dur = steps["dur_ns"];
  const double fast_ns = Percentile(Cells(dur, rows), 0.25);
  const double slow_ns = std::max(kSlowStepRatio * fast_ns, fast_ns + kShortestStallNs);
  std::vector<size_t> usual, slow;
  for (const size_t row : rows) (dur.Int(row) > slow_ns ? slow : usual).push_back(row);

  run.steps = static_cast<int>(rows.size());
  MeasureCauses(steps, rows, usual, run);
  // Beside a long wait, steps that are a little slow are no more of its kind.
  const auto lost = [&](size_t row) { return static_cast<double>(dur.Int(row)) - fast_ns; };
  const double longest_ns = lost(*std::ranges::max_element(rows, {}, lost));
  std::erase_if(slow,
                [&](size_t row) { return lost(row) < std::min(longest_ns / 4, kLongestStallNs); });
  const Slowness kind = slow.empty() ? Slowness::kStalls : KindOf(steps, usual, slow, run);
  if (kind != Slowness::kStalls) {
    run.recurs = kind == Slowness::kRecurringCost && slow.size() > 1;
    run.slow_steps = static_cast<int>(slow.size());
    SetExtraTime((Mean(Cells(dur, slow)) - run.step.usual_ns()) * run.slow_steps / run.steps, run);
  } else if (Median(Cells(dur, rows)) - run.step.usual_ns() > kLongestStallNs) {
    MeasureCauses(steps, rows, rows, run);  // What most steps take is the usual step.
  } else {
    run.stalled |= !slow.empty();
  }
  for (const char* count : {"ops", "kernels", "launches", "syncs", "compiles"}) {
    run.parts[{"count", count}].work.calls = Mean(Cells(steps[count], rows));
  }
}

}  // namespace proflint
