#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "engine/base/value.h"
#include "engine/model/table.h"

// What is wrong with a query, and where.
namespace proflint {

inline constexpr char kOnlySelect[] = "a query can only read: write one SELECT";
inline constexpr char kBadPattern[] = "bad REGEXP pattern: ";

// SqlErrorOffset gives the offset back.
absl::Status SqlMistake(const std::string& message, std::optional<size_t> offset = std::nullopt);

// SQLite's reason for refusing `sql`, with what was probably meant. `offset` may be negative.
absl::Status ExplainRefusal(const std::string& message, int offset, std::string_view sql,
                            const TableSource& source);

// Compiles each REGEXP pattern that is one literal or one of the `parameters`. SQLite would only
// do so for the first row.
absl::Status CheckPatterns(std::string_view sql, const Row& parameters);

}  // namespace proflint
