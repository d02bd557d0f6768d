#include "engine/print/layout.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

constexpr size_t kGutter = 2;
constexpr size_t kNarrowestColumn = 16;
constexpr size_t kWidestPadding = 100;  // One huge name must not push every row off the screen.

// Cells for the character that starts with this byte. East Asian scripts and emoji take two.
size_t CellsOf(uint8_t byte) {
  if ((byte & 0xc0) == 0x80) return 0;
  return (byte >= 0xe3 && byte <= 0xed) || byte >= 0xf0 ? 2 : 1;
}

// The first word of `line`, with the spaces before it.
std::string_view FirstWord(std::string_view line) {
  return line.substr(0, line.find(' ', line.find_first_not_of(' ')));
}

// What reads or pastes badly when broken: a word, a number with its unit, or a short call.
std::string_view FirstPiece(std::string_view line, size_t width) {
  constexpr std::array kUnits = {" ns", " us", " ms", " s", " B", " KiB", " MiB", " GiB"};
  const std::string_view word = FirstWord(line);
  const std::string_view next = FirstWord(line.substr(word.size()));
  if (absl::ascii_isdigit(word.back()) &&
      std::ranges::count(kUnits, next.substr(0, next.find_first_of(".,;:)"))) > 0) {
    return line.substr(0, word.size() + next.size());
  }
  const size_t opening = word.rfind('(');
  if (opening == word.npos || opening == 0 || !absl::ascii_isalnum(word[opening - 1])) return word;
  const size_t closing = line.substr(0, width).find(')', opening);
  return closing == line.npos ? word : line.substr(0, line.find(' ', closing));
}

void WrapLine(std::string_view line, size_t width, std::vector<std::string>& lines) {
  lines.emplace_back();
  size_t used = 0;
  while (!line.empty()) {
    std::string_view word = FirstPiece(line, width - 1);
    line.remove_prefix(word.size());
    if (used > 0 && used + WidthOf(word) > width) {
      word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
      lines.emplace_back();
      used = 0;
    }
    lines.back() += word;
    used += WidthOf(word);
  }
}

// "##" and any letters.
bool EndsWithCommandMark(std::string_view text) {
  while (!text.empty() && absl::ascii_isalpha(text.back())) text.remove_suffix(1);
  return text.ends_with("##");
}

}  // namespace

std::string Paint(std::string_view text, Ink ink, bool colour) {
  constexpr std::array kCodes = {"", "1", "2", "1;31", "1;33", "32", "34", "36"};
  if (!colour || ink == Ink::kPlain || text.empty()) return std::string(text);
  return std::string("\x1b[") + kCodes[static_cast<size_t>(ink)] + "m" + std::string(text) +
         "\x1b[0m";
}

size_t WidthOf(std::string_view text) {
  size_t width = 0;
  bool in_colour_code = false;
  for (const char byte : text) {
    if (in_colour_code || byte == '\x1b') {
      in_colour_code = byte != 'm';
    } else {
      width += CellsOf(static_cast<uint8_t>(byte));
    }
  }
  return width;
}

std::string PadRight(std::string_view text, size_t width) {
  return std::string(text).append(width - std::min(width, WidthOf(text)), ' ');
}

std::vector<std::string> LinesOf(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(Printable(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string PlainLines(std::string_view text) { return absl::StrJoin(LinesOf(text), "\n"); }

std::string OneLine(std::string_view text) {
  std::string joined;
  for (const std::string& line : LinesOf(text)) {
    const size_t start = line.find_first_not_of(' ');
    if (start != std::string::npos) joined += (joined.empty() ? "" : " ") + line.substr(start);
  }
  return joined;
}

std::vector<std::string> Wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  for (std::string& line : LinesOf(text)) {
    if (line.starts_with(' ')) {
      lines.push_back(std::move(line));
    } else {
      WrapLine(line, width, lines);
    }
  }
  return lines;
}

// GitHub obeys "::name::" at the start of a line and "##[name]" anywhere. Azure's "##vso[" and
// TeamCity's "##teamcity[" are of the same kind.
std::string DefuseCiCommands(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  bool only_space = true;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if ((only_space && text.substr(at).starts_with("::")) ||
        (byte == '[' && EndsWithCommandMark(out))) {
      out += '\\';
    }
    out += byte;
    // Runners also trim Unicode's spaces, so any byte past ASCII may be one.
    only_space = byte == '\n' || (only_space && (byte == ' ' || (byte & 0x80) != 0));
  }
  return out;
}

void Grid::AddRow(std::vector<std::string> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (size_t column = 0; column < cells.size(); ++column) {
    widths_[column] = std::max(widths_[column], WidthOf(cells[column]));
  }
  rows_.push_back(std::move(cells));
}

void Grid::AlignRight(size_t column) {
  right_.resize(std::max(right_.size(), column + 1));
  right_[column] = true;
}

void Grid::FitTo(size_t width) {
  cuts_ = true;
  for (size_t& column : widths_) column = std::min(column, width);
  size_t total = std::accumulate(widths_.begin(), widths_.end(), kGutter * widths_.size());
  for (; total > width + kGutter; --total) {
    size_t& widest = *std::max_element(widths_.begin(), widths_.end());
    if (widest <= kNarrowestColumn) break;
    --widest;
  }
}

std::vector<std::string> Grid::TakeLines() {
  right_.resize(std::max(right_.size(), widths_.size()));
  std::vector<std::string> lines;
  for (std::vector<std::string>& row : rows_) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      if (widths_[column] == 0) continue;
      std::string& cell = row[column];
      if (cuts_ && WidthOf(cell) > widths_[column]) cell = Shorten(cell, widths_[column]);
      const size_t width = std::min(widths_[column], kWidestPadding);
      const std::string padding(width - std::min(width, WidthOf(cell)), ' ');
      line.append(right_[column] ? padding + cell : cell + padding).append(kGutter, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    lines.push_back(std::move(line));
  }
  rows_.clear();
  return lines;
}

}  // namespace proflint
