#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "engine/print/page.h"

// A view's table in the width that there is.
namespace proflint {

struct ShownColumn {
  static constexpr int kUseful = 1000;  // One that is worth less goes before names are abridged.
  static constexpr int kAsked = std::numeric_limits<int>::max();

  std::string head;
  std::vector<std::string> cells;
  std::vector<uint32_t> levels;  // Of a name: how far each cell is indented.
  bool is_text = false;
  bool is_name = false;  // It comes last, and gets the most room.
  bool stays_whole = false;
  int worth = 0;  // The least is left out first, and among equals the last. kAsked never is.
};

struct Losses {
  std::vector<std::string> heads;  // Of the columns that were left out.
  bool text = false;               // Some cells were abridged.
};

// That in which nothing is lost.
size_t WidthForAll(std::span<const ShownColumn> columns);

// Puts long heads on two lines, abridges long text and leaves columns out, as far as it must. Asked
// columns that still do not fit follow in a further table.
Losses WriteFitted(Page& page, std::span<const ShownColumn> columns);

}  // namespace proflint
