#include "engine/sql/export.h"

#include <fmt/core.h>

#include <vector>

#include "engine/sql/catalog.h"
#include "engine/sql/descriptor_database.h"

namespace proflint {
namespace {

constexpr int kApplicationId = 0x70726f66;  // "prof"
constexpr size_t kApplicationIdOffset = 68;

Statement Prepare(sqlite3* db, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(db, sql.c_str(), -1, &statement, nullptr);
  return Statement(statement);
}

bool Execute(sqlite3* db, const std::string& sql) {
  return sqlite3_exec(db, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
}

bool WriteTable(sqlite3* db, const std::string& name, const Table& table) {
  std::vector<const Column*> columns;
  std::string marks;
  for (size_t place = 0; place < table.specs().size(); ++place) {
    columns.push_back(&table.column(place));
    marks += place == 0 ? "?" : ",?";
  }
  if (!Execute(db, CreateStatement(name, table))) return false;
  const Statement insert = Prepare(db, fmt::format("INSERT INTO \"{}\" VALUES ({})", name, marks));
  std::vector<Value> cells(columns.size());
  for (size_t row = 0; insert && row < table.rows(); ++row) {
    for (size_t place = 0; place < columns.size(); ++place) {
      cells[place] = columns[place]->At(row);
      BindValue(insert.get(), static_cast<int>(place) + 1, cells[place]);
    }
    if (sqlite3_step(insert.get()) != SQLITE_DONE) return false;
    sqlite3_reset(insert.get());
  }
  if (!insert) return false;
  return table.Find("id") == nullptr || table.Find("rank") == nullptr ||
         Execute(db, fmt::format(R"(CREATE INDEX "{0}_by_id" ON "{0}"(id, rank))", name));
}

}  // namespace

absl::Status ExportTables(const TableSource& tables, int descriptor) {
  const DescriptorDatabase db(descriptor);
  bool good = Execute(db.get(), fmt::format("BEGIN; PRAGMA application_id = {}", kApplicationId));
  for (const std::string& name : tables.Names()) {
    good = good && WriteTable(db.get(), name, *tables.Find(name));
  }
  if (good && Execute(db.get(), "COMMIT")) return absl::OkStatus();
  return absl::UnavailableError(db.Failure());
}

bool IsExport(std::string_view start) {
  return start.starts_with("SQLite format 3") && start.size() > kApplicationIdOffset &&
         start.substr(kApplicationIdOffset).starts_with("prof");
}

}  // namespace proflint
