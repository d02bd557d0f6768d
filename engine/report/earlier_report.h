#pragma once

#include <cstddef>
#include <string_view>

namespace proflint {

// A binary message has no mark at its start, so IsEarlierReport needs all of it.
inline constexpr size_t kLongestMessageBytes = size_t{64} << 20;

// Whether this is what `check`, `diff` or tfprof's text output wrote, in any format and release.
bool IsEarlierReport(std::string_view content);

}  // namespace proflint
