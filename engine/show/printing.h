#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "engine/print/destination.h"
#include "engine/print/row_writer.h"
#include "engine/show/outline.h"

namespace proflint {

// For people: a title, aligned columns with units, and what was left out. `tables` is the source
// of the view.
std::string OutlineText(const Outline& outline, const Filters& filters, const TableSource& tables,
                        const Destination& destination);

// For programs: exact values, in a format of RowWriter. A tree's rows also get their `level`.
absl::Status WriteOutlineRows(const Outline& outline, const Filters& filters,
                              std::string_view format, const RowWriter::Output& output);

}  // namespace proflint
