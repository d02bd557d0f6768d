#pragma once

#include <cstddef>
#include <span>

#include "engine/compare/run_measures.h"

namespace proflint {

// Measures the step, its causes and its counts over these rows of `steps`. Stalls are left out, and
// a cost that only some steps pay becomes extra time. The operators must be measured already.
void MeasureSteps(const Table& steps, std::span<const size_t> rows, RunMeasures& run);

// The standard error of a median, from the standard deviation of its values.
double ErrorOfMedian(double deviation, size_t values);

}  // namespace proflint
