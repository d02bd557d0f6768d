#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/places.h"
#include "engine/base/text.h"
#include "engine/report/memory.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

constexpr std::string_view kInstanceKeys = "name step start_ns dur_ns";

// The heads for rows that begin with these keys. Any other key gets its own name as a head.
constexpr auto kEvidenceHeads = std::to_array<std::pair<std::string_view, std::string_view>>({
    {kInstanceKeys, "the longest|step|starts at|lasts"},
    {"name calls time_ns time_share", "the costliest|calls a step|time a step|share"},
    {"name calls time_ns bytes rate_bytes_per_second",
     "copy|calls a step|time a step|size a step|rate"},
    {"name calls time_ns", "the costliest|calls a step|time a step"},
    {"name time_ns", "the costliest|time a step"},
    {"name recompiles time_ns", "function|recompiles|time a step"},
    {"view name self_ns", "kind|the costliest|time a step"},
    {"view name extra_ns", "kind|slower than on other ranks|extra a step"},
    {"collective calls mean_bytes exposed_ns best_rate_bytes_per_second",
     "collective|calls a step|mean size|exposed a step|best rate"},
    {"activity step gap_ns", "what the host did|step|device idle for"},
    {"step dur_ns", "step|lasts"},
    {"pause_ns after before", "longest pause|after|before"},
    {"allocated_by kind bytes", "allocated by|kind|size"},
    {"allocated_by bytes", "allocated by|size"},
    {"pinned_by blocks bytes", "pinned by|blocks|size"},
    {"ranks least_saving_ns most_saving_ns rank_with_most",
     "ranks|least saving|largest saving|largest on rank"},
});

std::string KeysOf(const Row& row) {
  return absl::StrJoin(row, " ", [](std::string* out, const Field& field) { *out += field.name; });
}

std::vector<std::string> EvidenceHeads(const Row& row) {
  std::vector<std::string> heads;
  const std::string keys = KeysOf(row) + " ";
  const auto known = std::ranges::find_if(kEvidenceHeads, [&keys](const auto& each) {
    return keys.starts_with(std::string(each.first) + " ");
  });
  if (known != kEvidenceHeads.end()) heads = absl::StrSplit(std::string(known->second), '|');
  heads.resize(std::min(heads.size(), row.size()));
  while (heads.size() < row.size()) heads.push_back(HeadOf(row[heads.size()].name));
  return heads;
}

std::string EvidenceCell(const Field& field) {
  if (std::holds_alternative<std::monostate>(field.value)) return "";
  // Three digits would not find it on a timeline.
  if (const std::optional<double> ns = AsNumber(field.value); ns && field.name == "start_ns")
    return fmt::format("{:.2f} ms", *ns / 1e6);
  const std::string text = FormatValue(field.name, field.value);
  if (field.name == "view") return text == "op" ? "operator" : text == "ranges" ? "range" : text;
  // Early snapshots have kernels' whole names.
  if (text.starts_with("void ")) return text.substr(5, text.find_first_of("<(", 6) - 5);
  return ReadableName(field.name == "kind" ? KindText(text) : text);
}

}  // namespace

TextTable EvidenceTable(const Finding& finding, size_t most_rows) {
  const std::vector<Row>& all = finding.evidence;
  // The first row holds the values of the message, unless the checker gave none.
  if (all.size() < 2) return {};
  const bool has_instances =
      std::ranges::count(all.begin() + 1, all.end(), kInstanceKeys, KeysOf) > 0;
  const std::string keys = has_instances ? std::string(kInstanceKeys) : KeysOf(all[1]);
  std::vector<const Row*> rows;
  for (const Row& row : all) {
    if (KeysOf(row) == keys) rows.push_back(&row);
  }
  TextTable table{.left_out = rows.size() - std::min(rows.size(), most_rows)};
  const std::vector<std::string> heads = EvidenceHeads(*rows[0]);
  rows.resize(rows.size() - table.left_out);
  table.rows.resize(1 + rows.size());
  for (size_t column = 0; column < heads.size(); ++column) {
    const auto is_blank = [column](const Row* row) { return EvidenceCell((*row)[column]).empty(); };
    const auto is_number = [column](const Row* row) {
      return AsNumber((*row)[column].value).has_value();
    };
    if (std::ranges::all_of(rows, is_blank)) continue;
    table.numeric.push_back(std::ranges::any_of(rows, is_number));
    table.rows[0].push_back(heads[column]);
    for (size_t at = 0; at < rows.size(); ++at)
      table.rows[1 + at].push_back(EvidenceCell((*rows[at])[column]));
  }
  if (table.numeric.empty()) return {};
  // With no names, no head says what the rows are.
  if (has_instances && table.rows[0][0] == "step") table.rows[0][0] = "the longest: step";
  return table;
}

}  // namespace proflint
