#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "engine/print/row_writer.h"
#include "engine/show/outline.h"

namespace proflint {

// For people: a title, aligned columns with units, and what was left out. `tables` is the source
// of the view. Lines are cut to `width`, if that is given.
std::string OutlineText(const Outline& outline, const Filters& filters, const TableSource& tables,
                        bool colour, std::optional<size_t> width);

// For programs: exact values, in a format of RowWriter. A tree's rows also get their `level`.
absl::Status WriteOutlineRows(const Outline& outline, const Filters& filters,
                              std::string_view format, const RowWriter::Output& output);

}  // namespace proflint
