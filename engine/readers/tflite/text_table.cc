#include "engine/readers/tflite/text_table.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "engine/readers/common/strings.h"

namespace proflint::tflite_reader {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kCsvSeparators = " \t,";

// A share of nothing is printed as "nan". Absurd numbers are no numbers, so that sums stay in
// range.
std::optional<double> TakeNumber(std::string_view& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || std::abs(value) > 1e12) return std::nullopt;
  text.remove_prefix(end - text.data());
  return std::isnan(value) ? 0 : value;
}

std::optional<double> ParseCell(std::string_view cell, std::string_view unit = "") {
  const std::optional<double> value = TakeNumber(cell);
  return cell == unit ? value : std::nullopt;
}

// Undoes what a spreadsheet does to a line: quotes, another separator, decimal commas. The tool
// itself writes a name's commas as tabs.
std::string AsWritten(std::string_view line, char separator) {
  std::string written;
  for (const char c : line) {
    if (c == separator || c == '\t') {
      written += ", ";
    } else if (c == ',' && separator == ';' && !written.empty() &&
               absl::ascii_isdigit(written.back())) {
      written += '.';
    } else if (c != '"') {
      written += c;
    }
  }
  return written;
}

// From the first of `cells` to the last, with each run of blanks as one space.
std::string JoinCells(std::span<const std::string_view> cells) {
  if (cells.empty()) return "";
  std::string text;
  for (const char c : std::string_view(cells.front().begin(), cells.back().end())) {
    if (!absl::ascii_isblank(c)) {
      text += c;
    } else if (!text.ends_with(' ')) {
      text += ' ';
    }
  }
  return text;
}

// The row whose two percentages are at `at`, if the cells around them are numbers.
std::optional<TextRow> RowAround(std::span<const std::string_view> cells, size_t at,
                                 const TableLayout& layout) {
  const size_t before = layout.has_start ? 3 : 2;
  const size_t end = at + (layout.has_times_called ? 4 : 3);
  if (at <= before || end > cells.size()) return std::nullopt;
  std::vector<double> numbers;
  for (size_t cell = at - before; cell < end; ++cell) {
    const auto number = ParseCell(cells[cell], cell == at || cell == at + 1 ? "%" : "");
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  const double avg_us = numbers[before - 1] * 1000;
  const double first_or_nodes = numbers[before - 2];
  const double times_called = layout.has_times_called ? numbers.back() : 0;
  // Then the cells do not stand under their headings.
  if (times_called != std::floor(times_called)) return std::nullopt;

  TextRow row = {.percent = numbers[before], .start_ms = layout.has_start ? numbers[0] : 0};
  NodeRow& node = row.node;
  node.type = JoinCells(cells.first(at - before));
  node.memory_kb.avg = numbers[before + 2];
  if (layout.by_type) {
    node.calls = times_called > 0 ? times_called : first_or_nodes;
    node.inference_us = avg_us;
  } else {
    node.name = JoinCells(cells.subspan(end));
    node.time_us = {.first = first_or_nodes * 1000, .avg = avg_us};
    node.calls = std::max(1.0, times_called);
    node.inference_us = avg_us * node.calls;
  }
  return row;
}

}  // namespace

size_t CountWords(std::string_view text) { return SplitOn(text, kBlanks).size(); }

std::string_view DropWords(std::string_view line, size_t words) {
  for (; words > 0; --words) {
    const size_t end = line.find_first_of(kBlanks, line.find_first_not_of(kBlanks));
    if (end == std::string_view::npos) return {};
    line.remove_prefix(end);
  }
  return line;
}

std::optional<double> NumberAfter(std::string_view line, std::string_view label) {
  const size_t at = line.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  line.remove_prefix(at + label.size());
  return TakeNumber(line);
}

bool HasHeader(std::string_view text) {
  return ContainsAny(text, {"ode type", "ode Type", "ODE TYPE"}) &&
         ContainsAny(text, {"cdf", "Cdf", "CDF"});
}

std::optional<TableLayout> ParseHeader(std::string_view line) {
  if (!HasHeader(line)) return std::nullopt;
  std::optional<MovedColumns> moved = MovedColumns::FromHeader(line);
  const std::string restored = moved ? moved->Restore(line) : "";
  if (moved) line = restored;
  const std::string lower = absl::AsciiStrToLower(std::string(line));
  const size_t bracket = lower.find("[node type]");
  const size_t at = bracket != std::string_view::npos ? bracket : lower.find("node type");
  const size_t separator = lower.find_first_of(",;\t", at);
  if (at == std::string_view::npos ||
      (bracket == std::string_view::npos && separator == std::string_view::npos))
    return std::nullopt;
  const bool quoted = at > 0 && line[at - 1] == '"';
  const std::string columns = lower.substr(at);
  return TableLayout{.prefix_words = CountWords(line.substr(0, quoted ? at - 1 : at)),
                     .csv_separator = bracket == std::string_view::npos ? line[separator] : '\0',
                     .by_type = Contains(columns, "count"),
                     .has_start = Contains(columns, "start"),
                     .has_times_called = Contains(columns, "times called"),
                     .moved = std::move(moved)};
}

std::optional<TextRow> ParseRow(std::string_view line, const TableLayout& layout) {
  if (line.find('%') == std::string_view::npos) return std::nullopt;
  const std::string restored = layout.moved ? layout.moved->Restore(line) : "";
  if (layout.moved) line = restored;
  // Types and names hold spaces, commas and digits, so only the run of numbers tells them apart.
  line = DropWords(line, layout.prefix_words);
  const bool csv = layout.csv_separator != '\0';
  const std::string written = csv ? AsWritten(line, layout.csv_separator) : "";
  const auto cells = csv ? SplitOn(written, kCsvSeparators) : SplitOn(line, kBlanks);
  for (size_t at = 0; at < cells.size(); ++at) {
    if (!cells[at].ends_with('%')) continue;
    if (auto row = RowAround(cells, at, layout)) return row;
  }
  return std::nullopt;
}

}  // namespace proflint::tflite_reader
