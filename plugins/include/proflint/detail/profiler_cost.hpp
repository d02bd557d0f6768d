// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "proflint/savings.hpp"

namespace proflint::sdk::detail {

// An estimate of what recording the host's events that start within `time` cost, with the
// profiler's own events. A sum, not for each step.
int64_t ProfilerCostNs(const Timeline& timeline, const Intervals& time);
// Takes out host time that the profiler has stretched, but for what the profiler cost.
Saving RemoveAllButProfiler(const Timeline& timeline, Intervals time);

inline int64_t ProfilerCostNs(const Timeline& timeline, const Intervals& time) {
  if (time.empty()) return 0;
  const Facts& facts = timeline.facts();
  int64_t cost_ns = 0;
  for (const Timeline::Lane& lane : timeline.lanes()) {
    if (lane.device || lane.background) continue;
    auto part = time.begin();
    for (EventId id = lane.begin; id < lane.end; ++id) {
      // An event is recorded just before it starts, so one at the very end counts.
      const int64_t start_ns = timeline[id].start_ns();
      const auto is_over = [start_ns](const Interval& each) { return each.end_ns < start_ns; };
      // Usually the next part is the one, but a thread with few events passes over many.
      if (is_over(*part)) ++part;
      if (part != time.end() && is_over(*part)) {
        part = std::partition_point(part, time.end(), is_over);
      }
      if (part == time.end()) break;
      if (start_ns < part->start_ns) continue;
      const Kind kind = timeline[id].kind();
      if (kind == Kind::kPython) cost_ns += facts.python_overhead_ns;
      if (kind == Kind::kOp || kind == Kind::kAnnotation) cost_ns += facts.op_overhead_ns;
    }
  }
  cost_ns += (timeline.profiler_time() & time).length_ns();
  return std::min(cost_ns, time.length_ns());
}

inline Saving RemoveAllButProfiler(const Timeline& timeline, Intervals time) {
  const auto cost_ns = static_cast<double>(ProfilerCostNs(timeline, time));
  const double kept = time.empty() ? 0 : cost_ns / static_cast<double>(time.length_ns());
  return ScaleHost(timeline, std::move(time), kept);
}

}  // namespace proflint::sdk::detail
