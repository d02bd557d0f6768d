#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "engine/base/value.h"
#include "engine/print/json_writer.h"
#include "engine/print/layout.h"

namespace proflint {

// Streams rows as an aligned table, as CSV, or as a JSON array of objects. Only JSON keeps every
// text exactly: the others spell out what a terminal, a CI runner or a spreadsheet would obey.
class RowWriter {
 public:
  using Output = std::function<absl::Status(std::string_view text)>;

  // "table", "csv" and "json".
  static std::vector<std::string> FormatNames();

  // A table is fitted to `width`, if that is given.
  RowWriter(std::string_view format, std::vector<std::string> columns, Output output,
            std::optional<size_t> width = std::nullopt, size_t lines_in_a_cell = 1);

  absl::Status Add(std::span<const Value> cells);
  absl::Status Finish();

 private:
  enum class Format : uint8_t { kTable, kCsv, kJson };

  void AddCsvLine(std::span<const Value> cells);
  absl::Status Flush();

  Format format_;
  std::vector<std::string> columns_;
  Output output_;
  std::optional<size_t> width_;
  size_t lines_in_a_cell_;
  size_t rows_ = 0;
  Grid grid_;
  std::string csv_;
  JsonWriter json_{1};
};

}  // namespace proflint
