#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/model/report.h"

// A report's summary tables, of which an old snapshot may lack any table or column.
namespace proflint {

// An empty table if the report has none of that name.
inline const Table& TableOf(const Report& report, std::string_view name) {
  static const Table none;
  const Table* table = report.tables.Find(name);
  return table != nullptr ? *table : none;
}

// A cell of any numeric column; 0 for NULL.
inline double NumberAt(const Table& table, std::string_view column, size_t row) {
  return AsNumber(table[column].At(row)).value_or(0);
}

// Empty for NULL, and past the last row.
inline std::string TextAt(const Table& table, std::string_view column, size_t row) {
  const Column& cells = table[column];
  return std::string(row < table.rows() && cells.type == ColumnType::kText ? cells.Text(row) : "");
}

inline double SumOf(const Table& table, std::string_view column) {
  double sum = 0;
  for (size_t row = 0; row < table.rows(); ++row) sum += NumberAt(table, column, row);
  return sum;
}

// The rank whose timeline shows a finding. Empty for the job as a whole.
inline std::optional<int> RankToShow(const Finding& finding) {
  if (finding.ranks.empty()) return std::nullopt;
  return finding.spans_rank.value_or(finding.ranks.front());
}

// Whether that flag of `profile` is set on some rank.
inline bool AnyRankSays(const Report& report, std::string_view flag) {
  return SumOf(TableOf(report, "profile"), flag) > 0;
}

}  // namespace proflint
