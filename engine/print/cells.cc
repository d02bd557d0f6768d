#include "engine/print/cells.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace proflint {
namespace {

// For the character that starts at this byte; 0 for a byte inside one. A symbol that only some
// terminals draw wide counts as wide, so that a line is never longer than it was measured.
size_t CellsAt(std::string_view text, size_t at) {
  const auto lead = static_cast<uint8_t>(text[at]);
  if (lead < 0xc0) return lead < 0x80 ? 1 : 0;
  if (lead >= 0xf0) return 2;
  char32_t code = lead & 0x1f;
  for (const char byte : text.substr(at + 1, lead >= 0xe0 ? 2 : 1))
    code = (code << 6) | (byte & 0x3f);
  if (code >= 0x300 && code <= 0x36f) return 0;
  constexpr auto kWide = std::to_array<std::pair<char32_t, char32_t>>({{0x1100, 0x115f},
                                                                       {0x231a, 0x232a},
                                                                       {0x23e9, 0x23f3},
                                                                       {0x25fd, 0x27bf},
                                                                       {0x2b1b, 0x2b55},
                                                                       {0x2e80, 0xd7a3},
                                                                       {0xf900, 0xfaff},
                                                                       {0xfe10, 0xfe6f},
                                                                       {0xff01, 0xff60},
                                                                       {0xffe0, 0xffe6}});
  const auto holds = [code](auto range) { return code >= range.first && code <= range.second; };
  return std::ranges::any_of(kWide, holds) ? 2 : 1;
}

std::string_view LastCells(std::string_view text, size_t width) {
  size_t start = text.size();
  for (size_t at = text.size(), used = 0; at-- > 0;) {
    const size_t cells = CellsAt(text, at);
    used += cells;
    if (used > width) break;
    if (cells > 0) start = at;
  }
  return text.substr(start);
}

}  // namespace

size_t WidthOf(std::string_view text) {
  size_t width = 0;
  bool in_colour_code = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (in_colour_code || text[at] == '\x1b') {
      in_colour_code = text[at] != 'm';
    } else {
      width += CellsAt(text, at);
    }
  }
  return width;
}

std::string PadRight(std::string_view text, size_t width) {
  return std::string(text).append(width - std::min(width, WidthOf(text)), ' ');
}

std::string_view FirstCells(std::string_view text, size_t width) {
  for (size_t at = 0, used = 0; at < text.size(); ++at) {
    used += CellsAt(text, at);
    if (used > width) return text.substr(0, at);
  }
  return text;
}

std::string Cut(std::string_view text, size_t width) {
  if (WidthOf(text) <= width) return std::string(text);
  return width == 0 ? "" : std::string(FirstCells(text, width - 1)) + "…";
}

std::string Abridge(std::string_view text, size_t width) {
  if (WidthOf(text) <= width || width == 0) return Cut(text, width);
  const std::string_view end = LastCells(text, width - 1);
  if (const size_t slash = end.find('/'); slash < end.size() / 2)
    return "…" + std::string(end.substr(slash));
  // Without the folders of a path, or the namespace of an operator.
  const size_t slash = text.rfind('/'),
               colons = text.substr(0, text.find_first_of("<(")).rfind("::");
  const std::string_view last = text.substr(slash != text.npos    ? slash + 1
                                            : colons != text.npos ? colons + 2
                                                                  : 0);
  if (WidthOf(last) > width)
    text = last;
  else if (2 * WidthOf(last) >= width)
    return (WidthOf(last) < width ? "…" : "") + std::string(last);
  const std::string_view start = FirstCells(text, (width - 1) / 2);
  return std::string(start) + "…" + std::string(LastCells(text, width - 1 - WidthOf(start)));
}

}  // namespace proflint
