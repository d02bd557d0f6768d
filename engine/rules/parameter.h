#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/value.h"
#include "engine/io/yaml.h"

namespace proflint {

enum class ParameterType : uint8_t { kDuration, kBytes, kPercent, kNumber, kText };

// By enumerator.
std::span<const std::string> ParameterTypeNames();
std::string_view NameOf(ParameterType type);
std::optional<ParameterType> ParseParameterType(std::string_view name);

// A value that was written with its unit.
struct Quantity {
  ParameterType type = ParameterType::kText;
  Value value;  // Nanoseconds, bytes, a fraction of 1, a number or text.
  std::string written;
};

// Errors do not give the place; those of the overloads for a node do.
absl::StatusOr<Quantity> ParseQuantity(std::string_view text, ParameterType type);
absl::StatusOr<Quantity> ParseQuantity(const YamlNode& node, ParameterType type);
// Tells the type from the text.
absl::StatusOr<Quantity> ParseQuantity(const YamlNode& node);
// For a message.
std::string FormatQuantity(const Quantity& quantity);

struct Parameter {
  std::string name;
  Quantity quantity;
  std::string doc;
  const YamlNode* node = nullptr;  // Of the value that the rule gives it.
};

// Null if there is none of that name.
const Parameter* FindParameter(std::span<const Parameter> parameters, std::string_view name);
std::vector<std::string> NamesOf(std::span<const Parameter> parameters);
// As a query takes them.
Row ValuesOf(std::span<const Parameter> parameters);

// A rule's `params`.
std::vector<Parameter> ReadParameters(const YamlNode* map, YamlReader& reader);
// Sets those that `map` names, each of which must exist and keep its type.
void OverrideParameters(const YamlNode* map, std::string_view rule_id,
                        std::vector<Parameter>& parameters, YamlReader& reader);

}  // namespace proflint
