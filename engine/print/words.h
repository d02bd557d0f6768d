#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace proflint {

// "1 step", "5 steps".
std::string Counted(size_t count, std::string_view noun);
// "device_compute" is "device compute".
std::string Spaced(std::string_view name);
// "wait_ns" heads a column of durations as "wait".
std::string HeadOf(std::string_view name);
// "title: message", on one line.
std::string BriefText(const std::string& title, std::string_view message);

}  // namespace proflint
