#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "proflint/intervals.hpp"
#include "proflint/plugin.hpp"
#include "proflint/vocabulary.hpp"

namespace proflint::sdk {

// The time inside `within` that the view `causes`, which the checker must declare, gives to one
// cause. Runs shorter than `least_ns` are left out.
inline Intervals TimeOfCause(const Run& run, Cause cause, const Intervals& within,
                             int64_t least_ns = 0) {
  const Table runs = run.View("causes");
  const Column causes = runs["cause"], start = runs["start_ns"], dur = runs["dur_ns"];
  const int64_t code = causes.CodeOf(NameOf(cause));
  std::vector<Interval> time;
  for (size_t row = 0; row < runs.rows(); ++row) {
    if (causes.Code(row) != code || dur.Int(row) < least_ns) continue;
    time.push_back({start.Int(row), start.Int(row) + dur.Int(row)});
  }
  return Intervals(std::move(time)) & within;
}

}  // namespace proflint::sdk
