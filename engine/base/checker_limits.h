#pragma once

#include <cstdint>

namespace proflint {

// What one query may spend. Time is the thread's CPU time, so a busy machine fails no query.
struct SqlLimits {
  int64_t time_ns = 10'000'000'000;
  int64_t memory_bytes = int64_t{512} << 20;
};

// What a team's plugin may spend.
struct IsolationLimits {
  int64_t time_ns = 30'000'000'000;  // By the clock, for each task: one that sleeps hangs too.
  int64_t memory_bytes = int64_t{4} << 30;  // Beyond what the process already has.
};

struct CheckerLimits {
  SqlLimits query;
  IsolationLimits plugin;
};

}  // namespace proflint
