#include "engine/readers/tflite/csv_columns.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"

namespace proflint::tflite_reader {
namespace {

// Of both kinds of table, in lower case and without blanks, quotes or underscores.
constexpr auto kToolsOrder =
    std::to_array<std::string_view>({"nodetype", "start", "first", "count", "avgms", "%", "avg%",
                                     "cdf%", "memkb", "timescalled", "name"});

// The tool puts no quotes around a type such as `Convolution (NHWC, F32) IGEMM`.
std::vector<std::string_view> CellsOf(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  bool quoted = false;
  for (size_t start = 0, at = 0; at <= line.size(); ++at) {
    if (at == line.size() || (line[at] == separator && !quoted)) {
      cells.push_back(line.substr(start, at - start));
      start = at + 1;
    } else if (line[at] == '"') {
      quoted = !quoted;
    } else if (line[at] == '(' && !quoted) {
      const size_t close = line.find_first_of("()%", at + 1);
      if (close != std::string_view::npos && line[close] == ')') at = close;
    }
  }
  return cells;
}

std::string KeyOf(std::string_view cell) {
  std::string key;
  for (const char c : cell) {
    if (absl::ascii_isalpha(c) || c == '%') key += absl::ascii_tolower(c);
  }
  return key;
}

}  // namespace

std::optional<MovedColumns> MovedColumns::FromHeader(std::string_view line) {
  const size_t separator = line.find_first_of(",;\t");
  if (separator == std::string_view::npos || line.find('[') != std::string_view::npos) return {};
  MovedColumns columns;
  columns.separator_ = line[separator];
  std::vector<std::string> keys;
  for (const std::string_view cell : CellsOf(line, columns.separator_)) keys.push_back(KeyOf(cell));
  while (!keys.empty() && keys.back().empty()) keys.pop_back();
  if (std::ranges::count(keys, kToolsOrder.front()) == 0) return {};
  for (const std::string_view key : kToolsOrder) {
    const auto found = std::ranges::find(keys, key);
    if (found != keys.end()) columns.places_.push_back(found - keys.begin());
  }
  if (columns.places_.size() == keys.size() && std::ranges::is_sorted(columns.places_)) return {};
  return columns;
}

std::string MovedColumns::Restore(std::string_view line) const {
  const std::vector<std::string_view> cells = CellsOf(line, separator_);
  std::string restored;
  for (const size_t place : places_) {
    if (place < cells.size()) restored += cells[place];
    restored += separator_;
  }
  return restored.substr(restored.find_first_not_of(' '));
}

}  // namespace proflint::tflite_reader
