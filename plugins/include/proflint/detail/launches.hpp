// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <cstdint>

#include "proflint/timeline.hpp"

namespace proflint::sdk::detail {

// How many launch calls have their kernels in the profile.
struct LaunchCounts {
  static LaunchCounts Of(const Run& run) {
    const Table steps = run.View("steps"), runs = run.View("lost_kernels");
    const Column made = steps["launches"], missing = runs["launches"], at_end = runs["at_end"];
    LaunchCounts counts;
    for (size_t row = 0; row < steps.rows(); ++row) counts.launches += made.Int(row);
    for (size_t row = 0; row < runs.rows(); ++row) {
      if (at_end.Int(row) == 0) counts.lost += missing.Int(row);
    }
    return counts;
  }

  // Whether so many are missing that a gap on the device proves nothing.
  bool GapsAreUnreliable() const { return 20 * lost > launches; }

  int64_t launches = 0;
  int64_t lost = 0;  // Those with no kernel, before the last one that has a kernel.
};

}  // namespace proflint::sdk::detail
