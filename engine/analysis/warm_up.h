#pragma once

#include <span>
#include <vector>

#include "engine/analysis/step_plan.h"
#include "engine/analysis/step_signs.h"

namespace proflint {

// What tells whether a step did all its work, and why it was slow.
struct StepContents {
  int64_t launches = 0, kernels = 0, syncs = 0;
  int64_t work = 0;          // Operators, kernels and copies.
  int64_t preparations = 0;  // Compilations, allocations from the driver and library loads.
  int64_t preparing_ns = 0;
  int64_t starting_ns =
      0;  // What the profiler's start prolongs: its overhead, launches, collectives.
  int64_t input_ns = 0;
  int64_t pause_ns = 0;  // Checkpoints and garbage collection.
  int64_t host_ns = 0;   // In operators, and in calls that do not wait.
  int64_t device_ns = 0;
  bool optimizes = false;
};

// One for each step.
std::vector<StepContents> ContentsOfSteps(const Profile& profile, const StepPlan& plan);

// How many of `steps`, the places in the plan of one phase's steps, are warm-up: the leading ones
// that a range names so, or that are slow with a sign of warming.
size_t CountWarmUp(const StepPlan& plan, std::span<const size_t> steps,
                   std::span<const StepContents> contents, const StepSigns& signs);

}  // namespace proflint
