// The least that reading an Nsight Systems export takes: SQLite hands over the cells that proflint
// reads from the large tables, and nothing is done with them.

#include <sqlite3.h>

#include <string>
#include <utility>

int main(int /*argc*/, char** argv) {
  sqlite3* database = nullptr;
  if (sqlite3_open_v2(argv[1], &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr) !=
      SQLITE_OK)
    return 1;
  const std::string work = "start, end, globalPid, deviceId, streamId, correlationId, ";
  using Scan = std::pair<std::string, std::string>;
  int scanned = 0;
  for (const auto& [table, columns] : {
           Scan{"NVTX_EVENTS", "eventType, start, end, globalTid, endGlobalTid, text, textId"},
           Scan{"CUPTI_ACTIVITY_KIND_RUNTIME", "start, end, globalTid, nameId, correlationId"},
           Scan{"CUPTI_ACTIVITY_KIND_KERNEL",
                work + "demangledName, shortName, gridX, gridY, gridZ, blockX, blockY, blockZ"},
           Scan{"CUPTI_ACTIVITY_KIND_MEMCPY", work + "bytes, copyKind, srcKind, dstKind"},
           Scan{"CUPTI_ACTIVITY_KIND_MEMSET", work + "bytes"},
       }) {
    sqlite3_stmt* statement = nullptr;
    const std::string sql = std::string("SELECT ").append(columns).append(" FROM ").append(table);
    // An export has no table for what was not recorded.
    if (sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) continue;
    const int count = sqlite3_column_count(statement);
    while (sqlite3_step(statement) == SQLITE_ROW) {
      for (int column = 0; column < count; ++column) sqlite3_column_int64(statement, column);
    }
    sqlite3_finalize(statement);
    ++scanned;
  }
  sqlite3_close(database);
  return scanned > 0 ? 0 : 1;
}
