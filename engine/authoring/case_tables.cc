#include "engine/authoring/case_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "engine/authoring/case_timeline.h"
#include "engine/base/status.h"
#include "engine/job/loaded_run.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

using Specs = std::vector<ColumnSpec>;
using Cells = std::map<std::string, Value, std::less<>>;  // One row, by column.

// Keeps sums of times far from overflow.
constexpr double kLargestInteger = 1e17;

// Inline tables in front of the views of a timeline or profile, or of empty ones.
class Overlay final : public TableSource {
 public:
  explicit Overlay(std::unique_ptr<TableSource> base) : base_(std::move(base)) {}

  void Put(std::string name, Table table) { own_.Put(std::move(name), std::move(table)); }
  std::vector<std::string> Names() const override {
    std::vector<std::string> names = base().Names();
    for (const std::string& name : own_.Names()) {
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    }
    return names;
  }
  const Table* Find(std::string_view name) const override {
    const Table* own = own_.Find(name);
    return own != nullptr ? own : base().Find(name);
  }
  const Replay* replay() const override { return base().replay(); }

 private:
  const TableSource& base() const { return base_ ? *base_ : EmptyViews(); }

  std::unique_ptr<TableSource> base_;
  TableSet own_;
};

std::string AsJson(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kScalar) {
    return node.style == YamlNode::Style::kPlain ? node.text : '"' + node.text + '"';
  }
  std::string items;
  for (const YamlNode* item : node.items) items += (items.empty() ? "" : ",") + AsJson(*item);
  return "[" + items + "]";
}

// For a table that is no view, such as those that a baseline brings.
Specs InferColumns(std::span<const YamlNode* const> rows) {
  std::map<std::string, size_t> widest;
  for (const YamlNode* row : rows) {
    for (const auto& [key, value] : row->entries) {
      size_t& index = widest[key->text];
      index = std::max(index, ParseQuantity(*value).value_or(Quantity()).value.index());
    }
  }
  Specs specs;
  for (const auto& [name, index] : widest) {
    using enum ColumnType;
    specs.push_back({name, index == 3 ? kText : index == 2 ? kReal : kInt});
  }
  return specs;
}

std::vector<Cells> ReadRows(const YamlNode& list, std::string_view view, const Specs& specs,
                            RowBudget& budget, YamlReader& reader) {
  std::vector<std::string_view> keys = {"repeat", "every"};
  for (const ColumnSpec& spec : specs) keys.push_back(spec.name);
  std::vector<Cells> rows;
  for (const YamlNode* row : reader.Items(&list)) {
    if (!reader.Keys(*row, fmt::format("a row of {}", view), keys)) break;
    Cells cells;
    for (const ColumnSpec& spec : specs) {
      if (const YamlNode* cell = row->Find(spec.name)) {
        cells[spec.name] = ReadCell(cell, spec.type, reader);
      }
    }
    const int64_t start_ns = ReadInteger(row->Find("start_ns"), 0, reader);
    for (const int64_t shift_ns : budget.Shifts(*row, reader)) {
      if (row->Find("every") != nullptr) cells["start_ns"] = start_ns + shift_ns;
      rows.push_back(cells);
    }
  }
  return rows;
}

Table ToTable(std::vector<Cells> rows, std::string_view view, const Specs& specs) {
  TableBuilder builder(specs);
  std::map<Value, int64_t> rows_of_rank;
  for (Cells& row : rows) {
    const Value& rank = row.emplace("rank", int64_t{0}).first->second;
    row.emplace(view == "steps" ? "step" : "id", rows_of_rank[rank]++);
    if (view == "steps") row.emplace("steady", int64_t{1});
    std::vector<Cell> cells;
    cells.reserve(specs.size());
    for (const ColumnSpec& spec : specs) cells.emplace_back(row[spec.name]);
    builder.AddRow(cells);
  }
  return std::move(builder).Finish();
}

// What `profile` says without a word from the case, for each rank.
std::map<int64_t, Cells> DerivedProfile(const Overlay& tables) {
  std::map<int64_t, Cells> ranks;
  const Table& profile = *tables.Find("profile");
  for (size_t row = 0; row < profile.rows(); ++row) {
    Cells& cells = ranks[profile["rank"].Int(row)];
    for (Field& field : profile.RowAt(row)) cells[field.name] = std::move(field.value);
  }
  struct Totals {
    int64_t steps = 0, steady = 0;
    double steady_ns = 0;
  };
  std::map<int64_t, Totals> totals;
  const Table& steps = *tables.Find("steps");
  for (size_t row = 0; row < steps.rows(); ++row) {
    Totals& rank = totals[steps["rank"].Int(row)];
    ++rank.steps;
    if (steps["steady"].Int(row) == 0) continue;
    ++rank.steady;
    rank.steady_ns += static_cast<double>(steps["dur_ns"].Int(row));
  }
  for (const auto& [rank, sums] : totals) {
    Cells& cells = ranks[rank];
    cells["rank"] = rank;
    cells["steps"] = sums.steps;
    cells["steady_steps"] = sums.steady;
    cells["steady_step_ns"] =
        sums.steady > 0 ? Value(int64_t{std::llround(sums.steady_ns / sums.steady)}) : Value();
  }
  return ranks;
}

// One row with no rank speaks for all ranks; otherwise rows with none count from 0.
std::vector<Cells> ProfileRows(const Overlay& tables, std::span<const Cells> given) {
  std::map<int64_t, Cells> ranks = DerivedProfile(tables);
  if (ranks.empty() && given.size() <= 1) ranks[0];
  const auto set = [](Cells& cells, const Cells& from) {
    for (const auto& [name, value] : from) cells[name] = value;
  };
  for (size_t at = 0; at < given.size(); ++at) {
    const auto own = given[at].find("rank");
    if (own == given[at].end() && given.size() == 1) {
      for (auto& [rank, cells] : ranks) set(cells, given[at]);
      break;
    }
    const auto rank =
        static_cast<int64_t>(own != given[at].end() ? AsNumber(own->second).value_or(0) : at);
    set(ranks[rank], given[at]);
    ranks[rank]["rank"] = rank;
  }
  std::vector<Cells> rows;
  rows.reserve(ranks.size());
  for (auto& [rank, cells] : ranks) rows.push_back(std::move(cells));
  return rows;
}

// Built-in checkers run in this process, and follow a row's number without a check.
absl::Status CheckRowNumbers(const YamlNode& test, const TableSource& tables,
                             std::span<const std::string> read) {
  static constexpr auto kTargets =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"scope", "scope"},
                                                                    {"frame", "code"},
                                                                    {"track", "tracks"},
                                                                    {"step", "steps"},
                                                                    {"event", "events"},
                                                                    {"launcher", "events"},
                                                                    {"next", "events"},
                                                                    {"request", "memory"},
                                                                    {"to_free", "memory"},
                                                                    {"parent", ""}});
  for (const std::string& view : read) {
    const Table* table = tables.Find(view);
    for (const auto& [name, target] : kTargets) {
      const Column* cells = table != nullptr ? table->Find(name) : nullptr;
      const bool is_parent = target.empty();
      if (cells == nullptr || cells->type == ColumnType::kText ||
          cells->type == ColumnType::kReal ||
          (is_parent ? view == "graph" : std::ranges::count(read, target) == 0)) {
        continue;
      }
      const size_t rows = is_parent ? 0 : tables.Find(target)->rows();
      for (size_t row = 0; row < table->rows(); ++row) {
        const auto number = static_cast<size_t>(cells->Int(row));
        if (cells->IsNull(row) || number < (is_parent ? row : rows)) continue;
        return test.Error(fmt::format(
            "in row {} of {}, {} is {}, which is no {}", row, view, name, cells->Int(row),
            is_parent ? "earlier row" : fmt::format("row of {}", target)));
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<TableSource>> BuildBase(const YamlNode& test, const Rule& rule,
                                                       const NameMatcher& names) {
  const YamlNode *events = test.Find("events"), *profile = test.Find("profile");
  if (events != nullptr && profile != nullptr) {
    return profile->Error("a case takes \"events\" or \"profile\", not both");
  }
  if (events != nullptr) return BuildTimeline(test, rule, names);
  if (profile == nullptr) return nullptr;
  YamlReader reader;
  const std::string& file = test.file->path;
  std::vector<std::string> paths;
  for (const YamlNode* item : reader.Items(profile)) {
    const std::string path = reader.Text(item);
    paths.push_back(path.starts_with('/') ? path : file.substr(0, file.rfind('/') + 1) + path);
  }
  RETURN_IF_ERROR(reader.status());
  absl::StatusOr<LoadedRun> run = LoadRun(paths, names, {}, 1);
  if (!run.ok()) return profile->Error(std::string(run.status().message()));
  return std::move(run->tables);
}

}  // namespace

Value ReadCell(const YamlNode* node, ColumnType type, YamlReader& reader) {
  if (node == nullptr || node->is_null()) return {};
  if (type == ColumnType::kText) {
    return node->kind == YamlNode::Kind::kList ? AsJson(*node) : reader.Text(node);
  }
  const absl::StatusOr<Quantity> quantity = ParseQuantity(*node);
  reader.Update(quantity.status());
  const std::optional<double> number = AsNumber(quantity.value_or(Quantity()).value);
  if (!number || (type != ColumnType::kReal && std::abs(*number) > kLargestInteger)) {
    reader.Fail(*node, fmt::format("\"{}\" is not a number that fits here", node->text));
    return {};
  }
  return type == ColumnType::kReal ? Value(*number) : Value(int64_t{std::llround(*number)});
}

int64_t ReadInteger(const YamlNode* node, int64_t if_absent, YamlReader& reader) {
  const Value value = ReadCell(node, ColumnType::kInt, reader);
  return std::holds_alternative<int64_t>(value) ? std::get<int64_t>(value) : if_absent;
}

std::vector<int64_t> RowBudget::Shifts(const YamlNode& row, YamlReader& reader) {
  const int64_t count = ReadInteger(row.Find("repeat"), 1, reader);
  const int64_t every_ns = ReadInteger(row.Find("every"), 0, reader);
  const double span_ns = std::abs(static_cast<double>(count) * static_cast<double>(every_ns));
  if (count < 1 || count > left_ || span_ns > kLargestInteger) {
    reader.Fail(row, "repeat must be at least 1, and a case at most a million rows");
  }
  if (!reader.status().ok()) return {};
  left_ -= count;
  std::vector<int64_t> shifts(count);
  for (int64_t copy = 0; copy < count; ++copy) shifts[copy] = copy * every_ns;
  return shifts;
}

absl::StatusOr<std::unique_ptr<TableSource>> BuildCaseTables(const YamlNode& test, const Rule& rule,
                                                             const RuleBook& book) {
  ASSIGN_OR_RETURN(auto base, BuildBase(test, rule, book.config().names.matcher()));
  auto tables = std::make_unique<Overlay>(std::move(base));
  const std::vector<std::string>& declared = book.checkers().Find(rule.checker)->views;
  YamlReader reader;
  RowBudget budget;
  std::vector<Cells> profile;
  for (const auto& [key, rows] : reader.Entries(test.Find("tables"))) {
    const std::string& view = key->text;
    const Table* empty = EmptyViews().Find(view);
    if (empty == nullptr && std::find(declared.begin(), declared.end(), view) == declared.end()) {
      return key->Error(fmt::format("there is no view \"{}\"", view),
                        Suggest(view, EmptyViews().Names()));
    }
    const Specs specs = empty != nullptr ? empty->specs() : InferColumns(reader.Items(rows));
    std::vector<Cells> cells = ReadRows(*rows, view, specs, budget, reader);
    if (view == "profile") {
      profile = std::move(cells);
    } else {
      tables->Put(view, ToTable(std::move(cells), view, specs));
    }
  }
  RETURN_IF_ERROR(reader.status());
  tables->Put("profile", ToTable(ProfileRows(*tables, profile), "profile",
                                 EmptyViews().Find("profile")->specs()));
  if (test.Find("tables") != nullptr && !book.checkers().IsThirdParty(rule.checker)) {
    RETURN_IF_ERROR(CheckRowNumbers(*test.Find("tables"), *tables, declared));
  }
  return tables;
}

}  // namespace proflint
