#pragma once

#include <span>

#include "engine/advisor/evaluation.h"
#include "engine/advisor/needs.h"

namespace proflint {

// A report's verdict and bars are means over all ranks. So `merged`, which starts as a copy of one
// of `group`, gets means too if every rank has it and they are alike, and otherwise says whose
// figures it gives.
void SettleFigures(std::span<const Finding* const> group, const Recording& job, Draft& merged);

}  // namespace proflint
