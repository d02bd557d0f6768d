#include "engine/print/page.h"

#include <algorithm>

#include "engine/base/text.h"

namespace proflint {
namespace {

constexpr int kNarrowest = 40;
constexpr size_t kWidestProse = 120;
constexpr size_t kLinesInACell = 3;

}  // namespace

Page::Page(const Destination& destination)
    : colour_(destination.colour), width_(std::max(destination.columns, kNarrowest)) {}

void Page::Line(std::string_view line) { text_.append(line).append("\n"); }

void Page::Gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Page::Paragraph(const std::string& lead, std::string_view text, Ink ink) {
  const std::string hang(WidthOf(lead), ' ');
  const std::string* before = &lead;
  for (const std::string& line : Wrap(text, std::min(width_, kWidestProse) - hang.size())) {
    Line(line.empty() ? "" : *before + In(ink, line));
    before = &hang;
  }
}

void Page::Heading(std::string_view text) {
  Gap();
  Paragraph("", OneLine(Printable(text)), Ink::kBold);
}

void Page::Tables(std::span<const TextTable> tables, size_t indent, bool gaps) {
  Grid grid;
  for (const TextTable& table : tables) {
    for (size_t column = 0; column < table.numeric.size(); ++column) {
      if (table.numeric[column]) grid.AlignRight(column);
    }
    for (std::vector<std::string> row : table.rows) {
      for (std::string& cell : row) cell = Printable(cell);
      grid.AddRow(std::move(row));
    }
  }
  grid.FitTo(width_ - indent, kLinesInACell);
  const std::vector<std::string> lines = grid.TakeLines(indent);
  auto line = lines.begin();
  for (const TextTable& table : tables) {
    if (gaps) Gap();
    for (size_t row = 0; row < table.rows.size(); ++row) {
      Line(In(row == 0 ? Ink::kDim : Ink::kPlain, *line++));
    }
  }
}

std::string Page::Finish() && {
  if (text_.ends_with("\n\n")) text_.pop_back();
  return DefuseCiCommands(text_);
}

}  // namespace proflint
