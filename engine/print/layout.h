#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/print/cells.h"

// Text for a terminal or a log.
namespace proflint {

enum class Ink : uint8_t { kPlain, kBold, kDim, kRed, kYellow, kGreen, kBlue, kCyan };

// `text` in that ink, or as it is without `colour`.
std::string Paint(std::string_view text, Ink ink, bool colour);

// The lines of `text`, each made Printable, without blank lines at either end.
std::vector<std::string> LinesOf(std::string_view text);
// Those lines, joined by line breaks; and joined by spaces, without their indentation.
std::string PlainLines(std::string_view text);
std::string OneLine(std::string_view text);
// Those lines, broken at spaces, and inside a word that no line can hold. An indented line is code,
// which is broken only where it still runs.
std::vector<std::string> Wrap(std::string_view text, size_t width);

// Puts a backslash into whatever a CI runner would take from its log as a command.
std::string DefuseCiCommands(std::string_view text);

// A small table of formatted cells. The first row holds the heads.
struct TextTable {
  std::vector<std::vector<std::string>> rows;
  std::vector<bool> numeric;  // By column.
  size_t left_out = 0;
};

// Cells in aligned columns. They must already be Printable.
class Grid {
 public:
  void AddRow(std::vector<std::string> cells);
  void AlignRight(size_t column);
  // Narrows the columns of text until a line fits. A cell that is then too wide goes on below, to
  // `most_lines` in all, and is abridged beyond that. So cells must have no colour.
  void FitTo(size_t width, size_t most_lines);

  // Hands over the rows added since the last call, with line breaks in those that take several
  // lines. Columns keep their widths.
  std::vector<std::string> TakeLines(size_t indent = 0);

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> widths_;
  std::vector<bool> right_;
  size_t most_lines_ = 0;  // 0 leaves cells whole.
};

}  // namespace proflint
