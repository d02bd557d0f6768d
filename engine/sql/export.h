#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "engine/model/table.h"

namespace proflint {

// Makes an empty file, which is open to read and write, a SQLite database of every table.
absl::Status ExportTables(const TableSource& tables, int descriptor);

// Whether a file that starts so was written by ExportTables.
bool IsExport(std::string_view start);

}  // namespace proflint
