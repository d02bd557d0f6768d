#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "proflint/sdk.hpp"

namespace proflint::checkers::comm {

using namespace sdk;

// A column of `steps` on which one rank can spend more than another.
struct CauseColumn {
  const char* column;
  const char* words;
  const char* variant;
};
inline constexpr std::array<CauseColumn, 8> kOwnCauses = {{
    {"device_compute_ns", "device compute", "slower_device"},
    {"device_copy_ns", "copies", ""},
    {"input_ns", "input", "input"},
    {"output_ns", "output", "output"},
    {"compile_ns", "compiling", "compile"},
    {"launch_ns", "launching kernels", ""},
    {"host_compute_ns", "host compute", ""},
    {"other_ns", "time outside operators", ""},
}};

// One rank in one step.
struct Arrival {
  int64_t rank = 0;
  size_t row = 0;            // Of `steps`.
  double collective_ns = 0;  // The summed length of its collectives.
  double exposed_ns = 0;     // The part of the step in which it did nothing else.
  double late_ns = 0;        // How much longer the typical rank waited.
};

// A step that most ranks recorded as steady.
struct CommonStep {
  std::vector<Arrival> arrivals;
  size_t typical = 0;  // The place of the rank with the median wait.
  size_t latest = 0;
};

// Who waits for whom in a job, from the summary views. It compares lengths only, never clocks. The
// work is linear in ranks.
class Waits {
 public:
  static const Waits& Of(const Run& run) { return run.Shared<Waits>("comm/waits"); }
  explicit Waits(const Run& run);

  // None for one rank, or for a pipeline, whose stages differ by design.
  const std::vector<CommonStep>& steps() const { return steps_; }
  double step_ns() const { return step_ns_; }

  // By place in kOwnCauses, adds what `late` spent beyond the step's typical rank.
  using Excess = std::array<double, kOwnCauses.size()>;
  void AddExcess(const CommonStep& step, const Arrival& late, Excess& excess) const;

 private:
  Table table_;
  std::vector<Column> causes_;
  std::vector<CommonStep> steps_;
  double step_ns_ = 0;
};

}  // namespace proflint::checkers::comm
