#include "checkers/host/idle_time.h"

#include <algorithm>

#include "proflint/sdk.hpp"

namespace proflint::checkers::host {

using namespace sdk;

namespace {

// From a launch call's end to the start of its work on an idle device.
constexpr int64_t kLaunchLatencyNs = 50'000;

bool Blocks(std::string_view function) {
  return AwaitsThread(function) ||
         Matches(function, {"<built-in function sleep>", "<built-in function select>",
                            "<built-in method poll of select.*", "<built-in method _accept of *"});
}

}  // namespace

double ShareOf(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1));
}

Intervals JudgedTime(const Timeline& timeline) {
  if (timeline.facts().step_origin != "whole" || !timeline.facts().has_device) {
    return timeline.steady_time();
  }
  const Intervals computing = timeline.steady_time() - timeline.no_compute_time();
  if (computing.empty()) return {};
  return Intervals(Interval{computing.front().start_ns, computing.back().end_ns});
}

Intervals StarvedTime(const Run& run, const Intervals& idle) {
  const Timeline& timeline = Timeline::Of(run);
  const Table gaps = run.View("gaps");
  const Column start = gaps["start_ns"], dur = gaps["dur_ns"];
  const Column queued = gaps["queued"], next = gaps["next"];
  std::vector<Interval> starved;
  for (size_t row = 0; row < gaps.rows(); ++row) {
    if (queued.Int(row) != 0) continue;
    Interval gap = {start.Int(row), start.Int(row) + dur.Int(row)};
    const Event work = timeline[static_cast<EventId>(next.Int(row, kNone))];
    if (work && work.launcher()) {
      gap.end_ns = std::min(gap.end_ns, work.launcher().end_ns() + kLaunchLatencyNs);
    }
    starved.push_back(gap);
  }
  return Intervals(std::move(starved)) & idle;
}

int64_t LongestNs(const Intervals& time) {
  int64_t longest_ns = 0;
  for (const Interval& part : time) longest_ns = std::max(longest_ns, Length(part));
  return longest_ns;
}

Severity MostFor(const Timeline& timeline, const Intervals& pauses) {
  const double largest = ShareOf(LongestNs(pauses), pauses.length_ns());
  if (!timeline.repeats()) {
    return pauses.size() >= kManyGaps && largest < 0.25 ? Severity::kWarning : Severity::kNote;
  }
  // An error must not rest on the longest pause alone.
  const int64_t rest_ns = timeline.PerStep(pauses.length_ns() - LongestNs(pauses));
  return timeline.Share(rest_ns) < 0.15 ? Severity::kWarning : Severity::kUnset;
}

void Bound(const Timeline& timeline, Severity most, Finding& finding) {
  finding.most_severity = most;
  if (most == Severity::kNote && !timeline.repeats()) finding.saving_ns.reset();
}

bool AwaitsThread(std::string_view function) {
  return Matches(function, {"<built-in method acquire of _thread.lock *",
                            "<built-in method get of _queue.SimpleQueue *"});
}

bool AwaitsWork(const Timeline& timeline, const Intervals& pauses, double most_other_share) {
  // Other formats do not show whether a job trains.
  if (timeline.facts().format != "pytorch" || timeline.Has(Role::kBackward) ||
      timeline.Has(Role::kOptimizer)) {
    return false;
  }
  const Column names = timeline.code()["name"];
  int64_t waiting_ns = 0, other_ns = 0;
  for (const FrameTime& each : PythonTime(timeline, pauses)) {
    (Blocks(names.Text(each.frame)) ? waiting_ns : other_ns) += each.self_ns;
  }
  return 2 * waiting_ns > pauses.length_ns() &&
         timeline.Share(timeline.PerStep(other_ns)) < most_other_share;
}

}  // namespace proflint::checkers::host
