#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "engine/base/string_pool.h"

namespace proflint {

// The rows [begin, end) of a sequence repeat every `period`.
struct Loop {
  size_t begin = 0;
  size_t end = 0;
  size_t period = 0;

  size_t length() const { return end - begin; }
};

// The longest loop of two or more turns, if it holds most of the sequence.
std::optional<Loop> MainLoop(std::span<const StringId> names);

}  // namespace proflint
