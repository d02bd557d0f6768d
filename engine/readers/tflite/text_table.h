#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/readers/tflite/benchmark.h"
#include "engine/readers/tflite/csv_columns.h"

// The tables that benchmark_model prints, with tabs, spaces or commas between their cells.
namespace proflint::tflite_reader {

// A table's columns, and how its lines are dressed.
struct TableLayout {
  // Words that a logger put before the header, and so before each row: a time, a tag, "> ".
  size_t prefix_words = 0;
  char csv_separator = '\0';  // None in a log. A spreadsheet may have changed it from a comma.
  bool by_type = false;
  bool has_start = false;
  bool has_times_called = false;
  std::optional<MovedColumns> moved;
};

struct TextRow {
  NodeRow node;  // `calls` is as printed; `inference_us` is the mean times the calls.
  double percent = 0;
  double start_ms = 0;
};

bool HasHeader(std::string_view text);
std::optional<TableLayout> ParseHeader(std::string_view line);
std::optional<TextRow> ParseRow(std::string_view line, const TableLayout& layout);

size_t CountWords(std::string_view text);
std::string_view DropWords(std::string_view line, size_t words);
// The number that directly follows `label` in `line`.
std::optional<double> NumberAfter(std::string_view line, std::string_view label);

}  // namespace proflint::tflite_reader
