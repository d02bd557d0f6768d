#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Text for a terminal or a log.
namespace proflint {

enum class Ink : uint8_t { kPlain, kBold, kDim, kRed, kYellow, kGreen, kBlue, kCyan };

// `text` in that ink, or as it is without `colour`.
std::string Paint(std::string_view text, Ink ink, bool colour);
// The cells that it takes on a terminal. Colours take none.
size_t WidthOf(std::string_view text);
std::string PadRight(std::string_view text, size_t width);

// The lines of `text`, each made Printable, without blank lines at either end.
std::vector<std::string> LinesOf(std::string_view text);
// Those lines, joined by line breaks; and joined by spaces, without their indentation.
std::string PlainLines(std::string_view text);
std::string OneLine(std::string_view text);
// Those lines, broken at spaces. An indented line is code, and stays whole, as does a long word.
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
  // Narrows the widest columns until a line fits. Cells that are then too wide are cut, so they
  // must have no colour.
  void FitTo(size_t width);

  // Hands over the rows added since the last call. Columns keep their widths.
  std::vector<std::string> TakeLines();

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> widths_;
  std::vector<bool> right_;
  bool cuts_ = false;
};

}  // namespace proflint
