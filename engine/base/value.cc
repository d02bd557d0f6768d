#include "engine/base/value.h"

namespace proflint {

const Value* FindField(const Row& row, std::string_view name) {
  for (const Field& field : row) {
    if (field.name == name) return &field.value;
  }
  return nullptr;
}

std::optional<double> AsNumber(const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

}  // namespace proflint
