#include "engine/job/summary_tables.h"

#include <algorithm>
#include <numeric>

#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/views/event_facts.h"

namespace proflint {
namespace {

constexpr size_t kMostNamedRows = 1000;  // rules/budget.yaml knows this number.
constexpr size_t kMostKernels = 200;
constexpr size_t kLongestKernelName = 240;
constexpr size_t kMostTreeNodes = 600;

Table FirstRows(const Table& table, size_t most) {
  std::vector<size_t> rows(std::min(table.rows(), most));
  std::iota(rows.begin(), rows.end(), 0);
  return SelectRows(table, rows);
}

Table FromRows(const Table& like, const std::vector<Row>& rows) {
  TableBuilder builder(like.specs());
  std::vector<Cell> cells;
  for (const Row& row : rows) {
    cells.clear();
    for (const Field& field : row) cells.emplace_back(field.value);
    builder.AddRow(cells);
  }
  return std::move(builder).Finish();
}

Value& At(Row& row, std::string_view name) {
  return std::find_if(row.begin(), row.end(), [&](const Field& f) { return f.name == name; })
      ->value;
}

// A template instance's name runs to thousands of characters.
Table FirstKernels(const Table& kernels) {
  std::vector<Row> rows;
  for (size_t row = 0; row < std::min(kernels.rows(), kMostKernels); ++row) {
    At(rows.emplace_back(kernels.RowAt(row)), "name") =
        Shorten(kernels["name"].Text(row), kLongestKernelName);
  }
  return FromRows(kernels, rows);
}

// Ascending. A parent's totals are never below its child's, so ancestors are always among them.
std::vector<size_t> CostliestNodes(const Table& tree) {
  const Column &host = tree["total_host_ns"], &device = tree["total_device_ns"];
  const Column &parameters = tree["total_parameters"], &float_ops = tree["total_float_ops"];
  const auto key = [&](size_t row) {
    return std::tuple(-host.Int(row) - device.Int(row), -float_ops.Int(row), -parameters.Int(row),
                      row);
  };
  std::vector<size_t> rows(tree.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::nth_element(rows.begin(), rows.begin() + kMostTreeNodes, rows.end(),
                   [&](size_t a, size_t b) { return key(a) < key(b); });
  rows.resize(kMostTreeNodes);
  std::sort(rows.begin(), rows.end());
  return rows;
}

// A dropped node counts for its nearest kept ancestor, or with none for a new top node.
Table PrunedTree(const Table& tree) {
  if (tree.rows() <= kMostTreeNodes) return FirstRows(tree, kMostTreeNodes);
  const Column& parent = tree["parent"];
  const std::vector<size_t> kept = CostliestNodes(tree);
  const auto others = static_cast<int32_t>(kept.size());
  std::vector<int32_t> home(tree.rows(), others);
  std::vector<Row> rows;
  for (size_t row = 0; row < tree.rows(); ++row) {
    if (!parent.IsNull(row)) home[row] = home[parent.Raw(row)];
    if (rows.size() == kept.size() || kept[rows.size()] != row) continue;
    Row& copy = rows.emplace_back(tree.RowAt(row));
    if (!parent.IsNull(row)) At(copy, "parent") = int64_t{home[row]};
    home[row] = static_cast<int32_t>(rows.size() - 1);
    At(copy, "id") = int64_t{home[row]};
  }
  if (std::find(home.begin(), home.end(), others) != home.end()) {
    Row& rest = rows.emplace_back(rows.front());
    for (Field& field : rest) {
      if (field.name == "name" || field.name == "path") {
        field.value = "(others)";
      } else if (field.name != "rank" && field.name != "depth") {
        field.value = field.name == "id" ? Value(int64_t{others}) : Value();
      }
    }
  }

  for (const ColumnSpec& spec : tree.specs()) {
    if (spec.type != ColumnType::kInt || spec.name == "rank" || spec.name.starts_with("total_")) {
      continue;
    }
    const Column& own = tree[spec.name];
    std::vector<int64_t> sums(rows.size(), kNullInt);
    for (size_t row = 0; row < tree.rows(); ++row)
      AddKnown(sums[home[row]], own.Int(row, kNullInt));
    for (size_t row = 0; row < rows.size(); ++row) At(rows[row], spec.name) = sums[row];
    if (rows.size() > kept.size() && tree.Find("total_" + spec.name) != nullptr) {
      At(rows.back(), "total_" + spec.name) = sums.back();
    }
  }
  return FromRows(tree, rows);
}

Table SummaryOf(std::string_view name, const Table& view) {
  if (name == "scope" || name == "code") return PrunedTree(view);
  if (name == "kernels") return FirstKernels(view);
  return FirstRows(view, name == "op" || name == "ranges" ? kMostNamedRows : view.rows());
}

}  // namespace

TableSet Summarize(const Views& views, int threads) {
  std::vector<std::string_view> names;
  for (const ViewDefinition& view : ViewDefinitions()) {
    if (view.summary) names.push_back(view.name);
  }
  std::vector<Table> summaries(names.size());
  ForEachInParallel(names.size(), threads, [&](size_t at) {
    summaries[at] = SummaryOf(names[at], *views.Find(names[at]));
  });
  TableSet tables;
  for (size_t at = 0; at < names.size(); ++at) {
    tables.Put(std::string(names[at]), std::move(summaries[at]));
  }
  return tables;
}

}  // namespace proflint
