#include "engine/show/outline.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/base/status.h"
#include "engine/views/event_facts.h"

namespace proflint {
namespace {

using Rows = std::vector<uint32_t>;
constexpr uint32_t kTop = UINT32_MAX;
constexpr std::string_view kTotal = "total_";

// Children by parent. A table with no `parent` is a forest of single rows.
class Forest {
 public:
  // `parents` is by row, with kTop for none. Siblings keep the order of `rows`.
  Forest(const Rows& rows, const Rows& parents) : starts_(parents.size() + 3), rows_(rows.size()) {
    for (const uint32_t row : rows) ++starts_[Slot(parents[row]) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const uint32_t row : rows) rows_[starts_[Slot(parents[row]) + 1]++] = row;
  }

  std::span<const uint32_t> Children(uint32_t row) const {
    return std::span(rows_).subspan(starts_[Slot(row)],
                                    starts_[Slot(row) + 1] - starts_[Slot(row)]);
  }

  // Depth first. `visit` takes a row and what it returned for the parent, and returns what the
  // children get, or nothing to pass them by.
  template <typename State>
  void Walk(State top, auto visit) const {
    std::vector<std::pair<std::span<const uint32_t>, State>> stack = {{Children(kTop), top}};
    while (!stack.empty()) {
      auto& [waiting, state] = stack.back();
      if (waiting.empty()) {
        stack.pop_back();
        continue;
      }
      const uint32_t row = waiting.front();
      waiting = waiting.subspan(1);
      if (const std::optional<State> next = visit(row, state)) {
        stack.emplace_back(Children(row), *next);
      }
    }
  }

  Rows DepthFirst() const {
    Rows rows;
    Walk(true, [&rows](uint32_t row, bool) {
      rows.push_back(row);
      return true;
    });
    return rows;
  }

 private:
  static size_t Slot(uint32_t row) { return row == kTop ? 0 : size_t{row} + 1; }

  Rows starts_, rows_;
};

// Trees and sums by name would repeat for each rank, so they show the first unless told.
absl::StatusOr<std::optional<int64_t>> ChooseRank(const Table& view, const Filters& filters) {
  if (view.rows() == 0) return filters.rank;
  const Column& ranks = view["rank"];
  if (!filters.rank) {
    const bool one = view.Find("parent") != nullptr || view.Find("steady_calls") != nullptr ||
                     ranks.Int(0) == ranks.Int(view.rows() - 1);
    return one ? std::optional(ranks.Int(0)) : std::nullopt;
  }
  for (size_t row = 0; row < view.rows(); ++row) {
    if (ranks.Int(row) == filters.rank) return filters.rank;
  }
  return absl::InvalidArgumentError(
      fmt::format("--rank {}: the view has no such rank; its ranks go from {} to {}", *filters.rank,
                  ranks.Int(0), ranks.Int(view.rows() - 1)));
}

// The rows of the rank, and of the step and operator types where rows have their own.
Rows Candidates(const Table& view, const Filters& filters, std::optional<int64_t> rank) {
  const Column& ranks = view["rank"];
  const Column* steps = filters.focus.step ? view.Find("step") : nullptr;
  const Column* types = filters.focus.accounts && !IsSummed(view) ? view.Find("op") : nullptr;
  Rows rows;
  for (uint32_t row = 0; row < view.rows(); ++row) {
    if (rank && ranks.Int(row) != rank) continue;
    if (steps != nullptr && steps->Int(row, kNone) != filters.focus.step) continue;
    if (types != nullptr && !filters.focus.accounts(types->Text(row))) continue;
    rows.push_back(row);
  }
  return rows;
}

// An id is a row's number within its rank. A parent that is not among `rows` counts as none.
Rows ParentsOf(const Table& view, const Rows& rows) {
  Rows parents(view.rows(), kTop);
  const Column* ids = view.Find("id");
  const Column* parent_ids = view.Find("parent");
  if (ids == nullptr || parent_ids == nullptr) return parents;
  std::vector<bool> present(view.rows());
  for (const uint32_t row : rows) present[row] = true;
  for (const uint32_t row : rows) {
    const auto parent = static_cast<size_t>(row - ids->Int(row) + parent_ids->Int(row));
    if (!parent_ids->IsNull(row) && parent < present.size() && present[parent]) {
      parents[row] = parent;
    }
  }
  return parents;
}

Table WithTime(Table table) {
  if (!HasTimes(table)) return table;
  const std::string prefix(table.Find("total_host_ns") != nullptr ? kTotal : "");
  const Column& host = table[prefix + "host_ns"];
  const Column& device = table[prefix + "device_ns"];
  std::vector<int64_t> sums(table.rows());
  for (size_t row = 0; row < sums.size(); ++row) sums[row] = host.Int(row) + device.Int(row);
  table.Add({kTimeColumn, ColumnType::kInt}, Column::OwnedInts(std::move(sums)));
  return table;
}

// With each total as a row's own value plus its shown children's. `shown` has parents first.
Table WithShownTotals(const Table& view, const Rows& shown, const Rows& parents) {
  const Rows children_first(shown.rbegin(), shown.rend());
  Table table(view.rows());
  for (const ColumnSpec& spec : view.specs()) {
    const Column* own =
        spec.name.starts_with(kTotal) ? view.Find(spec.name.substr(kTotal.size())) : nullptr;
    if (own == nullptr) {
      table.AddLazy(spec, [&view, &spec] { return view[spec.name]; });
      continue;
    }
    std::vector<int64_t> totals(view.rows(), kNullInt);
    for (const uint32_t row : children_first) {
      AddKnown(totals[row], own->Int(row, kNullInt));
      if (parents[row] != kTop) AddKnown(totals[parents[row]], totals[row]);
    }
    table.Add(spec, Column::OwnedInts(std::move(totals)));
  }
  return table;
}

// Decides which rows are shown, apart from their place in the tree.
class RowTest {
 public:
  RowTest(Outline& outline, const Filters& filters) : outline_(outline), filters_(filters) {
    const Table& table = outline.table;
    names_ = &table[table.Find("path") ? "path" : table.Find("name") ? "name" : "op"];
    for (const Minimum& least : filters.minimums) {
      const double scale = least.is_share ? outline.Whole(least.column) : 1;
      minimums_.emplace_back(&table[least.column], least.amount * scale);
    }
    if (filters.focus.accounts && table.Find("total_host_ns") != nullptr) {
      for (const ColumnSpec& spec : table.specs()) {
        if (spec.name.starts_with(kTotal)) totals_.push_back(&table[spec.name]);
      }
    }
    // A name that the user asks for is shown even in a library.
    const Column* library = filters.view == "code" ? table.Find("library") : nullptr;
    if (library != nullptr && !filters.libraries && !filters.show && !filters.start &&
        std::ranges::any_of(outline.counted,
                            [library](uint32_t row) { return library->Int(row) == 0; })) {
      library_ = library;
    }
  }

  bool Matches(const NameTest& test, uint32_t row) const {
    return test && names_->type == ColumnType::kText && test(names_->Text(row));
  }

  bool Passes(uint32_t row, uint32_t parent) {
    for (const auto& [column, least] : minimums_) {
      if (NumberAt(*column, row) < least) return false;
    }
    const auto holds_something = [row](const Column* total) { return total->Int(row) != 0; };
    if (!totals_.empty() && std::ranges::none_of(totals_, holds_something)) return false;
    if ((filters_.show && !Matches(filters_.show, row)) || Matches(filters_.hide, row)) {
      return false;
    }
    if (library_ == nullptr || library_->Int(row) == 0) return true;
    // The frame that the user's code calls tells what that code does.
    if (parent != kTop && library_->Int(parent) == 0) return true;
    ++outline_.library_frames;
    return false;
  }

 private:
  Outline& outline_;
  const Filters& filters_;
  const Column* names_ = nullptr;
  const Column* library_ = nullptr;
  std::vector<std::pair<const Column*, double>> minimums_;
  std::vector<const Column*> totals_;  // If any, one of them must be other than zero.
};

// The shown rows, parents first. Sets each one's nearest shown ancestor in `parents`.
Rows Filter(const Forest& forest, RowTest test, const Filters& filters, Rows& parents) {
  struct Above {
    uint32_t shown = kTop;
    int64_t levels = 0;
    bool started = false;
  };
  Rows shown;
  forest.Walk(Above{.started = !filters.start}, [&](uint32_t row, Above above) {
    above.started = above.started || test.Matches(filters.start, row);
    if (above.started && test.Passes(row, parents[row])) {
      shown.push_back(row);
      parents[row] = above.shown;
      above = {row, above.levels + 1, true};
    }
    const bool stops = above.levels == filters.depth || test.Matches(filters.trim, row);
    return stops ? std::nullopt : std::optional(above);
  });
  return shown;
}

std::string DefaultOrder(const Outline& outline) {
  if (outline.counted.empty() || !IsSummed(outline.table)) return "";
  if (outline.table.Find("parent") == nullptr) {
    const bool untimed = outline.Whole(kTimeColumn) == 0;
    return untimed && outline.table.Find("float_ops") != nullptr ? "float_ops" : "";
  }
  for (const char* name : {kTimeColumn, "total_parameters", "total_float_ops"}) {
    if (outline.Whole(name) > 0) return name;
  }
  return "name";
}

bool IsPosition(const Table& table, const std::string& name) {
  constexpr std::array kPositions = {"rank",     "id",        "step",       "line",
                                     "position", "run_order", "released_ns"};
  // Where `show` did not add it as a sum, time_ns is a moment.
  if (name == kTimeColumn) return table.Find("host_ns") == nullptr;
  return name.ends_with("start_ns") || std::ranges::count(kPositions, name) > 0;
}

// Amounts descend; names and positions ascend.
void Sort(Rows& rows, const Table& table, const std::string& order) {
  if (order.empty()) return;
  const Column& key = table[order];
  const double sign = IsPosition(table, order) ? 1 : -1;
  std::ranges::stable_sort(rows, [&](uint32_t a, uint32_t b) {
    if (key.type == ColumnType::kText) return key.Text(a) < key.Text(b);
    return sign * NumberAt(key, a) < sign * NumberAt(key, b);
  });
}

// By row: whether it is one of the first `top` of `ranked`, or an ancestor of one. 0 keeps all.
std::vector<bool> FirstWithAncestors(std::span<const uint32_t> ranked, const Rows& parents,
                                     size_t top) {
  std::vector<bool> kept(parents.size());
  for (uint32_t row : top == 0 || top > ranked.size() ? ranked : ranked.first(top)) {
    for (; row != kTop && !kept[row]; row = parents[row]) kept[row] = true;
  }
  return kept;
}

void Count(Outline& outline, Rows rows, const Rows& parents) {
  outline.tops = rows;
  std::erase_if(outline.tops, [&parents](uint32_t row) { return parents[row] != kTop; });
  outline.counted = std::move(rows);
}

}  // namespace

double NumberAt(const Column& column, size_t row) {
  if (column.type == ColumnType::kText || column.IsNull(row)) return 0;
  return column.type == ColumnType::kReal ? column.Real(row) : static_cast<double>(column.Raw(row));
}

double Outline::Whole(std::string_view name) const {
  const bool includes_descendants =
      name.starts_with(kTotal) || name == kTimeColumn || name == "dur_ns";
  const Column& column = table[name];
  double sum = 0;
  for (const uint32_t row : includes_descendants ? tops : counted) sum += NumberAt(column, row);
  return sum;
}

absl::StatusOr<Outline> MakeOutline(const Table& view, const Filters& filters) {
  Outline outline{.table = WithTime(view)};
  ASSIGN_OR_RETURN(outline.rank, ChooseRank(view, filters));
  Rows rows = Candidates(view, filters, outline.rank);
  const Rows own_parents = ParentsOf(view, rows);
  const Forest all(rows, own_parents);
  Count(outline, std::move(rows), own_parents);
  outline.order = filters.order.empty() ? DefaultOrder(outline) : filters.order;

  Rows parents = own_parents;
  Rows shown = Filter(all, RowTest(outline, filters), filters, parents);
  if (filters.account_displayed_only) {
    outline.table = WithTime(WithShownTotals(view, shown, parents));
    Count(outline, shown, parents);
  }
  Sort(shown, outline.table, outline.order);

  const Forest forest(shown, parents);
  // Names rank only among siblings.
  if (outline.table[outline.order].type == ColumnType::kText) shown = forest.DepthFirst();
  const std::vector<bool> kept = FirstWithAncestors(shown, parents, filters.top);
  forest.Walk(uint32_t{0}, [&](uint32_t row, uint32_t level) -> std::optional<uint32_t> {
    if (!kept[row]) return std::nullopt;
    outline.lines.push_back({row, level, parents[row] != own_parents[row]});
    return level + 1;
  });
  outline.beyond_top = shown.size() - outline.lines.size();
  return outline;
}

}  // namespace proflint
