#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proflint/sdk.hpp"

namespace proflint::checkers::comm {

using namespace sdk;

// What one rank does more of than another, in each steady step.
struct RankDifference {
  struct Entry {
    std::string name;
    double extra_ns = 0;
    double own_ns = 0;  // The first rank's whole time.
  };
  // Compares device time if `on_device`, and else host time. Collectives are left out.
  static RankDifference Between(const Run& run, int64_t rank, int64_t other, bool on_device);

  std::vector<Entry> ranges, operators;  // The largest first.
  Location location;                     // The user's function with the most extra time.
  double location_extra_ns = 0;
  double work_ratio = 0;  // Of float ops, or else of operator calls; 0 is unknown.
};

}  // namespace proflint::checkers::comm
