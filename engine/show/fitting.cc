#include "engine/show/fitting.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace proflint {
namespace {

constexpr size_t kBetweenColumns = 2;
// Text is abridged this far before a useful column is left out.
constexpr size_t kNarrowestName = 28, kNarrowestText = 18;
constexpr size_t kDeepestIndent = 64;

// A column, and the room that it gets.
struct Placed {
  explicit Placed(const ShownColumn& of) : column(&of) {
    for (size_t row = 0; row < of.cells.size(); ++row) {
      const size_t indent = of.is_name ? 2 * size_t{of.levels[row]} : 0;
      cells_width = std::max(cells_width, indent + WidthOf(of.cells[row]));
    }
    width = std::max(cells_width, of.head.size());
  }

  // Where the head breaks: after the underscore that is nearest to its middle, or at 0.
  size_t Fold() const {
    const std::string& head = column->head;
    const auto longer = [&](size_t at) { return std::max(at, head.size() - at); };
    size_t best = 0;
    for (size_t at = 1; at < head.size(); ++at) {
      if (head[at - 1] == '_' && longer(at) < longer(best)) best = at;
    }
    return best;
  }
  size_t Narrowest(size_t text_width) const {
    const size_t cells = column->is_text ? std::min(cells_width, text_width) : cells_width;
    return std::max({cells, Fold(), column->head.size() - Fold()});
  }

  const ShownColumn* column;
  size_t cells_width = 0, width = 0;
};

size_t TotalWidth(std::span<const Placed> placed) {
  size_t total = 0;
  for (const Placed& each : placed) total += each.width + (total > 0 ? kBetweenColumns : 0);
  return total;
}

// Text gets the room that is left over, the name first; then heads do.
void Widen(std::span<Placed> placed, size_t width) {
  size_t left = width - std::min(width, TotalWidth(placed));
  const auto give = [&](Placed& to, size_t wanted) {
    const size_t more = std::min(left, wanted - std::min(wanted, to.width));
    to.width += more;
    left -= more;
  };
  if (placed.back().column->is_name)
    give(placed.back(), std::min(placed.back().cells_width, placed.back().width + left * 2 / 3));
  for (size_t before = 0; left != before;) {
    before = left;
    for (Placed& each : placed) give(each, std::min(each.cells_width, each.width + 1));
  }
  for (Placed& each : placed) {
    if (each.column->head.size() <= each.width + left) give(each, each.column->head.size());
  }
}

// A deep tree is indented by one, and beyond what there is room for, gives the level as a number.
std::string IndentOf(uint32_t level, uint32_t deepest, size_t width) {
  const size_t most = std::min(kDeepestIndent, width / 2);
  const size_t indent =
      size_t{level} * (2 * size_t{deepest} > most && most < kDeepestIndent ? 1 : 2);
  return indent <= most ? std::string(indent, ' ') : fmt::format("{:{}}[{}] ", "", most, level);
}

void WriteColumns(Page& page, std::span<const Placed> placed, Losses& losses) {
  std::vector<std::vector<std::string>> rows(2 + placed[0].column->cells.size());
  Grid grid;
  for (const Placed& each : placed) {
    const ShownColumn& column = *each.column;
    if (!column.is_text) grid.AlignRight(rows[0].size());
    const size_t fold = column.head.size() > each.width ? each.Fold() : 0;
    rows[0].push_back(column.head.substr(0, fold));
    rows[1].push_back(column.head.substr(fold));
    const bool fits = each.cells_width <= each.width || column.stays_whole;
    const uint32_t deepest = column.is_name ? std::ranges::max(column.levels) : 0;
    for (size_t row = 0; row < column.cells.size(); ++row) {
      const std::string indent =
          column.is_name ? IndentOf(column.levels[row], deepest, fits ? SIZE_MAX : each.width) : "";
      const std::string& cell = column.cells[row];
      const std::string kept =
          fits ? cell : Abridge(cell, each.width - std::min(each.width, indent.size()));
      losses.text |= kept != cell;
      rows[2 + row].push_back(indent + kept);
    }
  }
  for (std::vector<std::string>& row : rows) grid.AddRow(std::move(row));
  const std::vector<std::string> lines = grid.TakeLines();
  page.Gap();
  for (size_t at = lines[0].empty() ? 1 : 0; at < lines.size(); ++at)
    page.Line(page.In(at < 2 ? Ink::kDim : Ink::kPlain, lines[at]));
}

}  // namespace

size_t WidthForAll(std::span<const ShownColumn> columns) {
  return TotalWidth(std::vector<Placed>(columns.begin(), columns.end()));
}

Losses WriteFitted(Page& page, std::span<const ShownColumn> columns) {
  if (columns.empty()) return {};
  std::vector<Placed> placed(columns.begin(), columns.end());
  const size_t width = page.width();
  const auto narrow = [&](size_t name_width, size_t text_width, int worth_keeping) {
    if (TotalWidth(placed) <= width) return;
    for (Placed& each : placed)
      each.width = each.Narrowest(each.column->is_name ? name_width : text_width);
    const auto worth = [](const Placed& each) { return each.column->worth; };
    while (TotalWidth(placed) > width && placed.size() > 1) {
      const auto least = std::ranges::min_element(placed.rbegin(), placed.rend(), {}, worth);
      if (worth(*least) >= worth_keeping) break;
      placed.erase(std::next(least).base());
    }
  };
  narrow(width * 3 / 5, width * 2 / 5, ShownColumn::kUseful);
  narrow(std::min(kNarrowestName, width * 2 / 5), std::min(kNarrowestText, width / 3),
         ShownColumn::kAsked);
  Losses losses;
  for (const ShownColumn& column : columns) {
    if (std::ranges::count(placed, &column, &Placed::column) == 0)
      losses.heads.push_back(column.head);
  }
  const size_t names = placed.size() > 1 && placed.back().column->is_name ? 1 : 0;
  for (size_t next = 0; next < placed.size() - names;) {
    std::vector<Placed> part(placed.end() - static_cast<ptrdiff_t>(names), placed.end());
    do {
      part.insert(part.end() - static_cast<ptrdiff_t>(names), placed[next++]);
    } while (next < placed.size() - names &&
             TotalWidth(part) + kBetweenColumns + placed[next].width <= width);
    Widen(part, width);
    WriteColumns(page, part, losses);
  }
  return losses;
}

}  // namespace proflint
