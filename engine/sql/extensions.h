#pragma once

#include <sqlite3.h>

#include "engine/sql/catalog.h"

// What a connection gets beyond plain SQLite. The catalog must outlive the connection.
namespace proflint {

// Each table of the source, as a virtual table.
void AddTables(sqlite3* db, Catalog& catalog);
// REGEXP, percentile, median, stddev, union_ns and overlap_ns.
void AddFunctions(sqlite3* db);
// The table functions ancestors and descendants.
void AddTreeFunctions(sqlite3* db, Catalog& catalog);
// The function inside.
void AddInsideFunction(sqlite3* db, const TableSource& source);

// A module's xDisconnect or xClose, for what it made with `new`.
template <typename Made, typename Base>
int DeleteAs(Base* base) {
  delete static_cast<Made*>(base);
  return SQLITE_OK;
}

}  // namespace proflint
