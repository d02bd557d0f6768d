#include "engine/readers/nsys/export_file.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <climits>
#include <mutex>
#include <utility>

#include "engine/base/parallel.h"
#include "engine/base/status.h"
#include "engine/io/progress.h"
#include "engine/readers/nsys/descriptor_vfs.h"

namespace proflint::nsys {
namespace {

// SQLite reads the file itself: a page for each miss of its cache, and exports have the usual size.
void ReportProgress(sqlite3* database) {
  constexpr int64_t kPageBytes = 4096;
  int pages = 0, most = 0;
  sqlite3_db_status(database, SQLITE_DBSTATUS_CACHE_MISS, &pages, &most, /*resetFlg=*/1);
  Progress::Advance(pages * kPageBytes);
}

absl::Status Failure(sqlite3* database) {
  if (sqlite3_errcode(database) == SQLITE_TOOBIG) {
    return absl::ResourceExhaustedError(
        "holds a very long string; if it should, raise --limit string");
  }
  return absl::DataLossError(
      fmt::format("is a SQLite database that is cut off or damaged ({}); copy or export it again",
                  sqlite3_errstr(sqlite3_errcode(database))));
}

// Some rows of a statement: enough to be worth a thread, and few enough to stay in the cache.
struct Batch {
  // Gives the code of the last step.
  int Read(sqlite3_stmt* statement) {
    constexpr size_t kMostCells = 1 << 17, kMostTextBytes = 1 << 19;
    cells.clear();
    texts.clear();
    const int columns = sqlite3_column_count(statement);
    int code = SQLITE_ROW;
    while (cells.size() < kMostCells && texts.size() < kMostTextBytes &&
           (code = sqlite3_step(statement)) == SQLITE_ROW) {
      for (int column = 0; column < columns; ++column) Add(sqlite3_column_value(statement, column));
    }
    ReportProgress(sqlite3_db_handle(statement));
    return code;
  }

  void Add(sqlite3_value* value) {
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) {
      cells.emplace_back();
    } else if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
      cells.push_back({sqlite3_value_int64(value), 0, ExportRow::Cell::kNumber});
    } else {
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      const int bytes = text == nullptr ? 0 : sqlite3_value_bytes(value);
      cells.push_back({std::ssize(texts), bytes, ExportRow::Cell::kText});
      texts.append(text, text + bytes);
    }
  }

  std::vector<ExportRow::Cell> cells;
  std::string texts;
};

}  // namespace

absl::StatusOr<ExportFile> ExportFile::Open(const InputFile& file) {
  ExportFile opened;
  ASSIGN_OR_RETURN(opened.file_, file.OpenPlain());
  sqlite3* database = nullptr;
  const int code =
      sqlite3_open_v2(UriOf(opened.file_).c_str(), &database,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  opened.database_.reset(database, sqlite3_close);
  if (code != SQLITE_OK) return absl::UnavailableError(sqlite3_errstr(code));
  sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  // The limit holds for the schema's own text too.
  sqlite3_limit(
      database, SQLITE_LIMIT_LENGTH,
      static_cast<int>(std::clamp<int64_t>(file.limits().max_string_bytes, 1 << 16, INT_MAX)));
  RETURN_IF_ERROR(opened.Run("PRAGMA cell_size_check = ON", [](const ExportRow& /*row*/) {}));
  // A virtual table has no root page.
  RETURN_IF_ERROR(
      opened.Run("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0",
                 [&](const ExportRow& row) { opened.tables_.emplace_back(row.Text(0)); }));
  return opened;
}

std::string ExportFile::NameOf(std::string_view table) const {
  for (const char* suffix : {"", "_V3", "_V2"}) {
    std::string name = std::string(table) + suffix;
    if (std::ranges::find(tables_, name) != tables_.end()) return name;
  }
  return "";
}

absl::Status ExportFile::Run(const std::string& sql,
                             const std::function<void(const ExportRow&)>& on_row) const {
  sqlite3_stmt* statement = nullptr;
  const int code = sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  if (code != SQLITE_OK) return Failure(database_.get());
  const auto columns = static_cast<size_t>(sqlite3_column_count(statement));
  // Two lasting threads take turns. One started for each batch would often wait on a busy core.
  std::mutex reading, handing;
  int last_step = SQLITE_ROW;
  bool half_handed = false;  // Stays set if `on_row` runs out of memory.
  ForEachInParallel(2, threads_, [&](size_t /*thread*/) {
    for (Batch batch;;) {
      std::unique_lock own_reading(reading);
      if (last_step != SQLITE_ROW) return;
      last_step = batch.Read(statement);
      // Taken before the other thread may read on, which keeps the rows in order.
      const std::scoped_lock own_handing(handing);
      own_reading.unlock();
      if (std::exchange(half_handed, true)) return;
      for (size_t first = 0; first < batch.cells.size(); first += columns) {
        on_row({&batch.cells[first], batch.texts.data()});
      }
      half_handed = false;
    }
  });
  return last_step == SQLITE_DONE ? absl::OkStatus() : Failure(database_.get());
}

absl::Status ExportFile::Scan(std::string_view table,
                              std::initializer_list<std::string_view> columns,
                              const std::function<void(const ExportRow&)>& on_row) const {
  const std::string name = NameOf(table);
  if (name.empty()) return absl::OkStatus();
  // This list leaves out generated columns, whose expressions would run.
  std::vector<std::string> present;
  RETURN_IF_ERROR(Run(fmt::format("PRAGMA table_info({})", name),
                      [&](const ExportRow& row) { present.emplace_back(row.Text(1)); }));
  std::string cells;
  for (const std::string_view column : columns) {
    if (!cells.empty()) cells += ", ";
    const bool known = std::ranges::find(present, column) != present.end();
    cells += known ? fmt::format("[{}]", column) : "NULL";
  }
  return Run(fmt::format("SELECT {} FROM {} NOT INDEXED", cells, name), on_row);
}

}  // namespace proflint::nsys
