#include "engine/print/layout.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"
#include "engine/print/code_lines.h"

namespace proflint {
namespace {

constexpr size_t kGutter = 2;
constexpr size_t kNarrowestColumn = 8;
constexpr size_t kWidestPadding = 100;  // One huge name must not push every row off the screen.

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

// As much of `word` as fits, to the end of a folder or a name if one is near.
std::string_view StartOfWord(std::string_view word, size_t width) {
  const std::string_view start = FirstCells(word, std::max<size_t>(width, 2));
  for (const char* marks : {"/", " ,_:.-"}) {
    const size_t mark = start.find_last_of(marks);
    if (mark != start.npos && mark >= start.size() / 2) return start.substr(0, mark + 1);
  }
  return start;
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
    while (FirstCells(word, width).size() < word.size()) {
      lines.back() = StartOfWord(word, width);
      word.remove_prefix(lines.back().size());
      lines.emplace_back();
    }
    lines.back() += word;
    used += WidthOf(word);
  }
}

// A name is abridged rather than broken, so that it is not taken for two.
std::vector<std::string> CellLines(std::string_view cell, size_t width, size_t most) {
  std::vector<std::string> lines;
  while (lines.size() + 1 < most && WidthOf(cell) > width) {
    const size_t space = FirstCells(cell, width + 1).rfind(' ');
    if (space == cell.npos || space == 0) break;
    lines.emplace_back(cell.substr(0, space));
    cell.remove_prefix(space + 1);
  }
  lines.push_back(Abridge(cell, width));
  return lines;
}

size_t LongestWord(std::string_view text) {
  size_t longest = 0;
  while (!text.empty()) {
    const size_t end = std::min(text.find(' '), text.size());
    longest = std::max(longest, WidthOf(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return longest;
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
      std::ranges::move(WrapCode(line, width), std::back_inserter(lines));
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

void Grid::FitTo(size_t width, size_t most_lines) {
  most_lines_ = most_lines;
  right_.resize(std::max(right_.size(), widths_.size()));
  // A column narrows first as far as it can with nothing lost. A figure is never cut.
  std::vector<size_t> lossless(widths_.size(), kNarrowestColumn), least = lossless;
  for (const std::vector<std::string>& row : rows_) {
    for (size_t column = 0; column < row.size(); ++column) {
      const size_t whole = WidthOf(row[column]);
      const size_t wrapped =
          std::max(LongestWord(row[column]), most_lines > 1 ? whole / (most_lines - 1) + 1 : whole);
      const bool is_figure = right_[column] && &row != rows_.data();
      lossless[column] = std::max(lossless[column], is_figure ? whole : wrapped);
      if (right_[column])
        least[column] = std::max(least[column], is_figure ? whole : LongestWord(row[column]));
    }
  }
  size_t total = 0;
  for (size_t& column : widths_) {
    column = std::min(column, width);
    if (column > 0) total += column + kGutter;
  }
  for (const std::vector<size_t>* floors : {&lossless, &least}) {
    for (; total > width + kGutter; --total) {
      size_t* widest = nullptr;
      for (size_t column = 0; column < widths_.size(); ++column) {
        if (widths_[column] > (*floors)[column] && (widest == nullptr || widths_[column] > *widest))
          widest = &widths_[column];
      }
      if (widest == nullptr) break;
      --*widest;
    }
  }
}

std::vector<std::string> Grid::TakeLines(size_t indent) {
  right_.resize(std::max(right_.size(), widths_.size()));
  std::vector<std::string> taken;
  for (const std::vector<std::string>& row : rows_) {
    std::vector<std::vector<std::string>> cells;
    size_t height = 1;
    for (size_t column = 0; column < row.size(); ++column) {
      cells.push_back(most_lines_ > 0 ? CellLines(row[column], widths_[column], most_lines_)
                                      : std::vector{row[column]});
      height = std::max(height, cells.back().size());
    }
    std::string text;
    for (size_t line = 0; line < height; ++line) {
      text.append(line > 0 ? "\n" : "").append(indent, ' ');
      for (size_t column = 0; column < row.size(); ++column) {
        if (widths_[column] == 0) continue;
        cells[column].resize(height);
        const std::string& cell = cells[column][line];
        const size_t width =
            most_lines_ > 0 ? widths_[column] : std::min(widths_[column], kWidestPadding);
        const std::string padding(width - std::min(width, WidthOf(cell)), ' ');
        text.append(right_[column] ? padding + cell : cell + padding).append(kGutter, ' ');
      }
      text.erase(text.find_last_not_of(' ') + 1);
    }
    taken.push_back(std::move(text));
  }
  rows_.clear();
  return taken;
}

}  // namespace proflint
