#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/advisor/rule_book.h"
#include "engine/io/yaml.h"
#include "engine/model/table.h"

namespace proflint {

// The views that a rule's case describes with its `tables`, `events` and `profile`.
absl::StatusOr<std::unique_ptr<TableSource>> BuildCaseTables(const YamlNode& test, const Rule& rule,
                                                             const RuleBook& book);

// A cell of a case, in which a number may have a unit. A list is its JSON text.
Value ReadCell(const YamlNode* node, ColumnType type, YamlReader& reader);
int64_t ReadInteger(const YamlNode* node, int64_t if_absent, YamlReader& reader);

// Counts the rows of a case, which `repeat` can multiply.
class RowBudget {
 public:
  // How far each copy of the row is moved on, by its `repeat` and `every`.
  std::vector<int64_t> Shifts(const YamlNode& row, YamlReader& reader);

 private:
  int64_t left_ = 1'000'000;
};

}  // namespace proflint
