#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Text by the cells that it takes on a terminal: two for East Asian scripts and emoji, and none for
// accents.
namespace proflint {

// Colours take none.
size_t WidthOf(std::string_view text);
std::string PadRight(std::string_view text, size_t width);

// These take text with no colour.
std::string_view FirstCells(std::string_view text, size_t width);
// With an ellipsis in place of the end, if it is too wide.
std::string Cut(std::string_view text, size_t width);
// The same in place of a path's first folders or a namespace, or else of the middle: names differ
// at both ends.
std::string Abridge(std::string_view text, size_t width);

}  // namespace proflint
