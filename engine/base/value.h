#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace proflint {

// A table cell, SQL result or piece of evidence. std::monostate is NULL.
using Value = std::variant<std::monostate, int64_t, double, std::string>;

struct Field {
  std::string name;
  Value value;
  bool operator==(const Field&) const = default;
};

// Named values, in the order of their columns.
using Row = std::vector<Field>;

// Null if the row has no such field.
const Value* FindField(const Row& row, std::string_view name);
// An integer or real as a double.
std::optional<double> AsNumber(const Value& value);

}  // namespace proflint
