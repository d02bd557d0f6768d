#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace proflint {

// A line of Python or of a shell as lines that fit `width` and mean the same: its comment goes
// above it, and it breaks inside brackets or with a backslash. What cannot be broken so stays long.
std::vector<std::string> WrapCode(std::string_view line, size_t width);

}  // namespace proflint
