#include "engine/show/printing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_join.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/print/layout.h"
#include "engine/print/page.h"
#include "engine/print/words.h"
#include "engine/show/fitting.h"

namespace proflint {
namespace {

using Names = std::vector<std::string>;

bool IsTree(const Table& table) { return table.Find("parent") != nullptr; }

// Links between tables, and detail that would crowd out what people come for.
bool IsMinor(const std::string& name, const Outline& outline, const Filters& filters) {
  constexpr std::array kEverywhere = {"id",       "parent",        "depth",      "path", "track",
                                      "launcher", "first_event",   "frame",      "node", "event",
                                      "warmup",   "host_start_ns", "host_dur_ns"};
  constexpr std::array kOfEvents = {"step", "kind", "start_ns", "dur_ns", "self_ns"};
  constexpr std::array kOfMemory = {
      "time_ns",        "step",   "device", "bytes", "allocated_bytes",
      "reserved_bytes", "failed", "kind",   "op",    "user_line"};
  const Table& table = outline.table;
  if (name == "rank") return outline.rank.has_value();
  if (name == "short_name" || name == "tags") return true;
  if (filters.view == "events") return std::ranges::count(kOfEvents, name) == 0;
  if (filters.view == "memory") return std::ranges::count(kOfMemory, name) == 0;
  if (name.starts_with("steady_") && table.Find("calls") != nullptr) return true;
  if (name == kTimeColumn && IsSummed(table)) return true;
  if (IsTree(table)) return !name.starts_with("total_") && name != "op";
  if (name == "scope") return table[name].type != ColumnType::kText;
  if (filters.view == "steps" && (name == "start_ns" || name == "host_to_device_ns")) return true;
  return std::ranges::count(kEverywhere, name) > 0;
}

bool IsBlank(const Column& column, const Outline& outline) {
  return std::ranges::all_of(outline.lines, [&column](const Outline::Line& line) {
    return column.IsNull(line.row) ||
           (column.type != ColumnType::kText && NumberAt(column, line.row) == 0);
  });
}

// All but the name, which always comes last.
Names ColumnsForPeople(const Outline& outline, const Filters& filters) {
  Names names = filters.select;
  if (names.empty()) {
    Names asked = {filters.order};
    for (const Minimum& least : filters.minimums) asked.push_back(least.column);
    for (const ColumnSpec& spec : outline.table.specs()) {
      if (std::ranges::count(asked, spec.name) > 0 ||
          (!IsMinor(spec.name, outline, filters) &&
           (spec.name == "step" || spec.name == "rank" ||
            !IsBlank(outline.table[spec.name], outline)))) {
        names.push_back(spec.name);
      }
    }
  }
  std::erase(names, "name");
  return names;
}

// 1.5e9 is "1.5G".
std::string Scaled(double value) {
  constexpr std::array kPrefixes = {"", "k", "M", "G", "T", "P"};
  size_t prefix = 0;
  for (; value >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) value /= 1000;
  return FormatCount(value) + kPrefixes[prefix];
}

std::string CellText(const std::string& name, const Column& column, size_t row) {
  if (column.IsNull(row)) return "";
  if (column.type == ColumnType::kText) return Printable(column.Text(row));
  if (name.ends_with("flops") || name.ends_with("float_ops")) return Scaled(NumberAt(column, row));
  if (name.ends_with("bytes_per_second")) return FormatBytes(NumberAt(column, row)) + "/s";
  return NumberAt(column, row) == 0 ? "0" : FormatValue(name, column.At(row));
}

// What is 100% of this column, or 0 if shares would mean nothing. Named ranges overlap.
double WholeOf(const std::string& name, const Outline& outline, const Filters& filters) {
  const bool shared = IsSummed(outline.table) && name.ends_with("_ns") && filters.view != "ranges";
  return shared ? outline.Whole(name) : 0;
}

// `--select name` asks for the full one.
std::string NameText(const Table& table, const Outline::Line& line, const Filters& filters) {
  const bool shortened =
      !table["short_name"].IsNull(line.row) && std::ranges::count(filters.select, "name") == 0;
  const Column& names = table[shortened                                      ? "short_name"
                              : line.lifted && table.Find("path") != nullptr ? "path"
                                                                             : "name"];
  return Printable(names.Text(line.row));
}

int WorthOf(const std::string& name, const Outline& outline, const Filters& filters) {
  // What a narrow table loses first, in this order.
  constexpr std::array kSpare = {"peak_bytes_per_second",
                                 "peak_flops",
                                 "compute_major",
                                 "compute_minor",
                                 "launches",
                                 "ops",
                                 "kernels",
                                 "syncs",
                                 "next",
                                 "queued",
                                 "position",
                                 "run_order",
                                 "role",
                                 "provider",
                                 "threads",
                                 "output_shapes",
                                 "dtypes",
                                 "elements",
                                 "uncounted_ns",
                                 "traced_share",
                                 "category",
                                 "total_float_ops",
                                 "float_ops",
                                 "blocks",
                                 "first_ns",
                                 "reserved_bytes"};
  constexpr int kUseful = ShownColumn::kUseful;
  if (name == outline.order || std::ranges::count(filters.select, name) > 0 ||
      std::ranges::count(filters.minimums, name, &Minimum::column) > 0)
    return ShownColumn::kAsked;
  if (const auto spare = std::ranges::find(kSpare, name); spare != kSpare.end())
    return 1 + static_cast<int>(spare - kSpare.begin());
  const Column& column = outline.table[name];
  if (filters.view == "steps" && name.ends_with("_ns")) {
    // A cause is worth its largest share of a step, and from 1% on it is useful.
    double share = 0;
    for (const Outline::Line& line : outline.lines) {
      const double step_ns = std::max(1.0, NumberAt(outline.table["dur_ns"], line.row));
      share = std::max(share, std::min(1.0, NumberAt(column, line.row) / step_ns));
    }
    return static_cast<int>(kUseful * (0.99 + share));
  }
  constexpr std::array kAmounts = {"_ns", "bytes", "_share", "flops", "_per_second", "calls"};
  if (std::ranges::any_of(kAmounts, [&](auto unit) { return name.ends_with(unit); }))
    return kUseful + 1;
  const auto differs = [&](const Outline::Line& line) {
    return column.At(line.row) != column.At(outline.lines[0].row);
  };
  const bool varies = std::ranges::any_of(outline.lines, differs);
  if (name == "step" || (name == "rank" && varies)) return 3 * kUseful;
  return varies ? kUseful : kUseful / 10;
}

std::vector<ShownColumn> ShownColumns(const Outline& outline, const Filters& filters) {
  const Table& table = outline.table;
  std::vector<ShownColumn> columns;
  for (const std::string& name : ColumnsForPeople(outline, filters)) {
    const Column& column = table[name];
    const double whole = WholeOf(name, outline, filters);
    columns.push_back({.head = TypedName(name),
                       .is_text = column.type == ColumnType::kText,
                       .worth = WorthOf(name, outline, filters)});
    for (const Outline::Line& line : outline.lines) {
      std::string& cell = columns.back().cells.emplace_back(CellText(name, column, line.row));
      if (whole <= 0 || cell.empty()) continue;
      const double share = NumberAt(column, line.row) / whole;
      cell += fmt::format(" {:>4}", share > 0 ? FormatPercent(share) : "");
    }
  }
  if (table.Find("name") == nullptr) return columns;
  const bool is_asked = std::ranges::count(filters.select, "name") > 0;
  // A step is known by its number.
  const bool is_spare = filters.view == "steps" && filters.select.empty();
  columns.push_back({.head = "name",
                     .is_text = true,
                     .is_name = true,
                     .stays_whole = is_asked,
                     .worth = is_spare ? ShownColumn::kUseful / 2 : ShownColumn::kAsked});
  for (const Outline::Line& line : outline.lines) {
    columns.back().cells.push_back(NameText(table, line, filters));
    columns.back().levels.push_back(line.level);
  }
  return columns;
}

// One row with many columns reads better downward.
void WriteRecord(Page& page, const std::vector<ShownColumn>& columns) {
  size_t width = 0;
  for (const ShownColumn& column : columns) width = std::max(width, column.head.size() + 2);
  for (const ShownColumn& column : columns) {
    if (column.cells[0].empty()) page.Line(column.head);
    page.Paragraph(PadRight(column.head, width), OneLine(column.cells[0]));
  }
}

std::string Title(const Outline& outline, const Filters& filters, const TableSource& tables) {
  const Table& ranks = *tables.Find("profile");
  Names parts = {filters.view};
  if (outline.rank && ranks.rows() > 1) {
    parts.push_back(
        fmt::format("rank {} (of {}; choose with --rank)", *outline.rank, ranks.rows()));
  }
  if (filters.focus.step) parts.push_back(fmt::format("step {}", *filters.focus.step));
  for (size_t row = 0; row < ranks.rows() && IsSummed(outline.table); ++row) {
    const int64_t steps = ranks["steps"].Int(row);
    if (ranks["rank"].Int(row) == outline.rank && steps > 1 && !filters.focus.step) {
      parts.push_back("summed over " + Counted(steps, "step"));
    }
  }
  if (!outline.order.empty()) parts.push_back("by " + TypedName(outline.order));
  return absl::StrJoin(parts, ", ");
}

std::string WhyEmpty(const Outline& outline, const Filters& filters) {
  if (outline.table.rows() > 0 || filters.focus.step || filters.focus.accounts) {
    return "No row passes these filters.";
  }
  if (filters.view == "code") {
    return "The profile has no Python stacks. In PyTorch, record with with_stack=True.";
  }
  return "The profile has nothing for this view. What fills each: proflint query --tables";
}

}  // namespace

std::string OutlineText(const Outline& outline, const Filters& filters, const TableSource& tables,
                        const Destination& destination) {
  Page page(destination);
  page.Heading(Title(outline, filters, tables));
  page.Gap();
  if (outline.lines.empty()) {
    page.Paragraph("", WhyEmpty(outline, filters));
    return std::move(page).Finish();
  }
  const std::vector<ShownColumn> columns = ShownColumns(outline, filters);
  const size_t needed = WidthForAll(columns);
  const bool is_record = outline.lines.size() == 1 &&
                         (filters.view == "profile" ||
                          (needed > page.width() && !IsSummed(outline.table) && filters.top != 1));
  Names omitted;
  if (outline.beyond_top > 0) {
    omitted.push_back(Counted(outline.beyond_top, "more row") + " (--top 0 shows all)");
  }
  if (outline.library_frames > 0) {
    omitted.push_back(Counted(outline.library_frames, "library frame") + " (--libraries)");
  }
  Losses lost;
  if (is_record) {
    WriteRecord(page, columns);
  } else {
    lost = WriteFitted(page, columns);
  }
  page.Gap();
  if (!omitted.empty()) page.Paragraph("", "Not shown: " + absl::StrJoin(omitted, ", "), Ink::kDim);
  if (lost.text) lost.heads.emplace_back("whole names");
  if (!lost.heads.empty()) {
    page.Paragraph("",
                   fmt::format("No room for: {}. Use COLUMNS={} or --format csv.",
                               absl::StrJoin(lost.heads, ", "), needed),
                   Ink::kDim);
  }
  return std::move(page).Finish();
}

absl::Status WriteOutlineRows(const Outline& outline, const Filters& filters,
                              std::string_view format, const RowWriter::Output& output) {
  const Table& table = outline.table;
  Names names = filters.select;
  if (names.empty()) {
    for (const ColumnSpec& spec : table.specs()) names.push_back(spec.name);
  } else if (table.Find("name") != nullptr && std::ranges::count(names, "name") == 0) {
    names.insert(names.begin(), "name");
  }
  std::vector<const Column*> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(&table[name]);
  const bool tree = IsTree(table);
  if (tree) names.emplace_back("level");

  RowWriter writer(format, names, output);
  std::vector<Value> cells(names.size());
  for (const Outline::Line& line : outline.lines) {
    for (size_t place = 0; place < columns.size(); ++place)
      cells[place] = columns[place]->At(line.row);
    if (tree) cells.back() = int64_t{line.level};
    RETURN_IF_ERROR(writer.Add(cells));
  }
  return writer.Finish();
}

}  // namespace proflint
