#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/base/string_pool.h"

namespace proflint {

// The place in a sequence where each turn of a loop begins, and then the end of the last turn.
using Cuts = std::vector<size_t>;

// From 0 to 1: how alike these sizes are, with the large ones counting for more.
double Regularity(std::span<const double> sizes);

// The loops of two or more turns that hold much of the sequence. They may lie inside each other,
// and their turns need not be exactly alike.
std::vector<Cuts> FindLoops(std::span<const StringId> names);

}  // namespace proflint
