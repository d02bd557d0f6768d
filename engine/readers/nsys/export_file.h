#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/io/descriptor.h"
#include "engine/io/input_file.h"

struct sqlite3;

namespace proflint::nsys {

// One row of a scan. Cells are numbered as the columns were asked for.
class ExportRow {
 public:
  struct Cell {
    int64_t number = 0;  // For text, where it starts.
    int32_t bytes = 0;   // Of text.
    enum : uint8_t { kNull, kNumber, kText } type = kNull;
  };

  ExportRow(const Cell* cells, const char* texts) : cells_(cells), texts_(texts) {}
  int64_t Int(int cell, int64_t if_null = 0) const {
    return cells_[cell].type == Cell::kNumber ? cells_[cell].number : if_null;
  }
  // Valid until the next row.
  std::string_view Text(int cell) const {
    const Cell& own = cells_[cell];
    return own.type == Cell::kText ? std::string_view(texts_ + own.number, own.bytes) : "";
  }

 private:
  const Cell* cells_;
  const char* texts_;
};

// An export, opened so that nothing in it can run or be changed. Errors do not name the file.
// For one thread at a time.
class ExportFile {
 public:
  static absl::StatusOr<ExportFile> Open(const InputFile& file);

  // With two, SQLite reads the next rows while these are handed over, in order, on either thread.
  void UseThreads(int threads) { threads_ = threads; }

  bool Has(std::string_view table) const { return !NameOf(table).empty(); }
  // Exporters leave out empty tables, and columns come and go: a missing table has no rows, and a
  // missing column is NULL.
  absl::Status Scan(std::string_view table, std::initializer_list<std::string_view> columns,
                    const std::function<void(const ExportRow&)>& on_row) const;

 private:
  absl::Status Run(const std::string& sql,
                   const std::function<void(const ExportRow&)>& on_row) const;
  // With the suffix, such as _V2, that the table has in this file; empty if it is not there.
  std::string NameOf(std::string_view table) const;

  int threads_ = 1;
  Descriptor file_;
  std::shared_ptr<sqlite3> database_;
  std::vector<std::string> tables_;
};

}  // namespace proflint::nsys
