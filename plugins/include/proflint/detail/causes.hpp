// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "proflint/intervals.hpp"
#include "proflint/plugin.hpp"

namespace proflint::sdk::detail {

// The time that the `causes` view gives to one cause, such as "other", inside `within`. Runs
// shorter than `least_ns` are left out.
Intervals TimeOfCause(const Run& run, std::string_view cause, const Intervals& within,
                      int64_t least_ns = 0);

inline Intervals TimeOfCause(const Run& run, std::string_view cause, const Intervals& within,
                             int64_t least_ns) {
  const Table runs = run.View("causes");
  const Column causes = runs["cause"], start = runs["start_ns"], dur = runs["dur_ns"];
  const int64_t code = causes.CodeOf(cause);
  std::vector<Interval> time;
  for (size_t row = 0; row < runs.rows(); ++row) {
    if (causes.Code(row) != code || dur.Int(row) < least_ns) continue;
    time.push_back({start.Int(row), start.Int(row) + dur.Int(row)});
  }
  return Intervals(std::move(time)) & within;
}

}  // namespace proflint::sdk::detail
