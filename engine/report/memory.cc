#include "engine/report/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

#include "engine/base/text.h"
#include "engine/print/words.h"
#include "engine/report/summaries.h"

namespace proflint {
namespace {

// One device of one rank, and its rows in the tables on memory.
class JudgedMemory {
 public:
  explicit JudgedMemory(const TableSource& tables) : tables_(tables), peaks_(View("memory_peaks")) {
    const auto key = [&](size_t row) {
      return std::tuple(!peaks_["device"].IsNull(row), FatalFailure(row).has_value(),
                        peaks_["allocated_bytes"].Int(row));
    };
    for (size_t row = 0; row < peaks_.rows(); ++row) {
      if (!peaks_["allocated_bytes"].IsNull(row) && (!row_ || key(row) > key(*row_))) row_ = row;
    }
  }

  bool exists() const { return row_.has_value(); }
  const Table& View(std::string_view name) const {
    static const Table none;
    const Table* table = tables_.Find(name);
    return table != nullptr ? *table : none;
  }
  double Peak(std::string_view column) const { return row_ ? NumberAt(peaks_, column, *row_) : 0; }
  std::vector<size_t> RowsIn(const Table& table) const {
    return row_ ? RowsOf(table, "device", *row_) : std::vector<size_t>();
  }
  // Its row of `memory_failures`.
  std::optional<size_t> failure() const { return row_ ? FatalFailure(*row_) : std::nullopt; }

  // "GPU 0", "GPU 0 of rank 3" or "The host".
  std::string Name() const {
    const Table& devices = View("devices");
    std::string name = "The host";
    for (const size_t row : RowsOf(devices, "id", row_.value_or(0))) {
      const std::string type = TextAt(devices, "type", row);
      name = fmt::format("{} {}",
                         type == "gpu"   ? "GPU"
                         : type == "tpu" ? "TPU"
                                         : "Device",
                         devices["number"].Int(row));
    }
    return View("profile").rows() > 1 ? fmt::format("{} of rank {}", name, Peak("rank")) : name;
  }

  // The largest first.
  std::vector<std::pair<std::string, double>> BytesBy(auto name_of) const {
    const Table& owners = View("memory_owners");
    std::map<std::string, double> sums;
    for (const size_t row : RowsIn(owners))
      sums[name_of(owners, row)] += NumberAt(owners, "bytes", row);
    std::vector<std::pair<std::string, double>> all(sums.begin(), sums.end());
    std::ranges::stable_sort(all, std::greater(), [](const auto& each) { return each.second; });
    return all;
  }
  auto Kinds() const {
    return BytesBy([](const Table& owners, size_t row) { return TextAt(owners, "kind", row); });
  }

 private:
  std::vector<size_t> RowsOf(const Table& table, std::string_view device, size_t peak) const {
    std::vector<size_t> rows;
    const Column &ranks = table["rank"], &devices = table[device];
    const int64_t rank = peaks_["rank"].Int(peak), place = peaks_["device"].Int(peak, kNone);
    for (size_t row = 0; row < table.rows(); ++row) {
      if (ranks.Int(row) == rank && devices.Int(row, kNone) == place) rows.push_back(row);
    }
    return rows;
  }
  std::optional<size_t> FatalFailure(size_t peak) const {
    if (peaks_["failures"].Int(peak) == 0) return std::nullopt;
    const Table& failures = View("memory_failures");
    for (const size_t row : RowsOf(failures, "device", peak)) {
      if (failures["fatal"].Int(row) != 0) return row;
    }
    return std::nullopt;
  }

  const TableSource& tables_;
  const Table& peaks_;
  std::optional<size_t> row_;
};

std::string FailureText(const JudgedMemory& memory, size_t row) {
  static const std::map<std::string, std::string_view> reasons = {
      {"too_big", "the job is too big for it"},
      {"limit", "the job is over a limit that was set on its process"},
      {"fragmented", "its free memory is fragmented"},
      {"stream", "its free memory is cached for another stream"},
      {"pool", "its free memory is in a CUDA graph's pool"}};
  const Table& failures = memory.View("memory_failures");
  std::string text = fmt::format("Out of memory: {} has no room for {}", memory.Name(),
                                 FormatBytes(NumberAt(failures, "bytes", row)));
  const auto reason = reasons.find(TextAt(failures, "cause", row));
  if (reason == reasons.end()) return text + ", and the recording does not show why.";
  text += fmt::format(", because {}.", reason->second);
  if (const std::string fits = TextAt(failures, "expandable", row);
      fits == "fits" || fits == "barely") {
    text += fmt::format(" With expandable segments the request would have fitted, {} {} to spare.",
                        fits == "fits" ? "with" : "but with only",
                        FormatBytes(NumberAt(failures, "spare_bytes", row)));
  } else if (!failures["to_free"].IsNull(row)) {
    text +=
        fmt::format(" It would have fitted without {} of older tensors, which may be left over.",
                    FormatBytes(NumberAt(failures, "to_free_bytes", row)));
  }
  return text;
}

std::string OwnerName(const Table& owners, size_t row) {
  std::string file = TextAt(owners, "file", row), op = TextAt(owners, "op", row);
  if (file.empty()) return op;
  std::string name = file.substr(file.find_last_of("/\\") + 1);
  if (!owners["line"].IsNull(row)) name += fmt::format(":{}", owners["line"].Int(row));
  if (!owners["function"].IsNull(row)) name += " in " + TextAt(owners, "function", row);
  return op.empty() ? name : fmt::format("{} ({})", name, op);
}

}  // namespace

std::string KindText(const std::string& kind) {
  return kind == "unknown" ? "before recording" : Spaced(kind);
}

bool IsMemoryAlone(const Report& report) {
  return AnyRankSays(report, "has_memory_snapshot") && !AnyRankSays(report, "events");
}

std::string MemoryVerdict(const Report& report) {
  const JudgedMemory memory(report.tables);
  if (const std::optional<size_t> failure = memory.failure()) return FailureText(memory, *failure);
  if (!IsMemoryAlone(report) || !memory.exists()) return "";
  const double peak = memory.Peak("allocated_bytes");
  const std::string text = fmt::format("{} peaks at {} in use", memory.Name(), FormatBytes(peak));
  const auto kinds = memory.Kinds();
  if (kinds.empty() || kinds[0].first == "other") return text + ".";
  const std::string share = FormatPercent(kinds[0].second / peak);
  return kinds[0].first == "unknown"
             ? fmt::format("{}; {} of that was allocated before the recording began.", text, share)
             : fmt::format("{}; {} of that is {}.", text, share, KindText(kinds[0].first));
}

std::string PeakText(const TableSource& tables) {
  const JudgedMemory memory(tables);
  if (!memory.exists()) return "";
  std::string text = fmt::format("{} peaks at {} in use", memory.Name(),
                                 FormatBytes(memory.Peak("allocated_bytes")));
  if (const double reserved = memory.Peak("reserved_bytes"); reserved > 0) {
    text += fmt::format(" and {} reserved", FormatBytes(reserved));
  }
  const double capacity = memory.Peak("capacity_bytes");
  return capacity > 0 ? fmt::format("{}, of {}", text, FormatBytes(capacity)) : text;
}

TextTable KindTable(const TableSource& tables, std::string_view bar_cell, size_t longest_bar) {
  constexpr double kLeastShare = 0.005;
  const JudgedMemory memory(tables);
  TextTable table{.rows = {{"kind", "at the peak", "share", ""}},
                  .numeric = {false, true, true, false}};
  for (const auto& [kind, bytes] : memory.Kinds()) {
    const double share = std::min(bytes / memory.Peak("allocated_bytes"), 1.0);
    if (!(share >= kLeastShare)) continue;
    std::string bar;
    for (auto cells = std::lround(share * static_cast<double>(longest_bar)); cells > 0; --cells)
      bar += bar_cell;
    table.rows.push_back(
        {Printable(KindText(kind)), FormatBytes(bytes), FormatPercent(share), bar});
  }
  return table.rows.size() > 1 ? table : TextTable();
}

TextTable OwnerTable(const TableSource& tables, size_t most_rows) {
  const JudgedMemory memory(tables);
  const Table& owners = memory.View("memory_owners");
  TextTable table{.rows = {{"at the peak", "blocks", "kind", "allocated by"}},
                  .numeric = {true, true, false, false}};
  for (const size_t row : memory.RowsIn(owners)) {
    if (table.rows.size() > most_rows) {
      ++table.left_out;
      continue;
    }
    table.rows.push_back(
        {FormatBytes(NumberAt(owners, "bytes", row)),
         owners["blocks"].IsNull(row) ? "" : FormatCount(NumberAt(owners, "blocks", row)),
         KindText(TextAt(owners, "kind", row)), OwnerName(owners, row)});
  }
  return table.rows.size() > 1 ? table : TextTable();
}

void WriteMemoryChart(JsonWriter& json, const Report& report) {
  constexpr size_t kFirstKind = 5;  // After the rank, the device, the time and the two totals.
  const JudgedMemory memory(report.tables);
  const Table& levels = memory.View("memory_levels");
  const std::vector<size_t> rows = memory.RowsIn(levels);
  if (rows.empty()) return;
  const auto kinds = std::span(levels.specs()).subspan(kFirstKind);
  json.Object("memory").Set("title", PeakText(report.tables) + ".").Array("kinds");
  for (const ColumnSpec& spec : kinds) {
    const std::string kind = spec.name.substr(0, spec.name.rfind('_'));
    json.Array().Add(kind).Add(KindText(kind)).End();
  }
  const std::optional<size_t> failure = memory.failure();
  const Table& failures = memory.View("memory_failures");
  json.End().Set("limit", failure ? NumberAt(failures, "capacity_bytes", *failure) : 0);
  json.Array("levels");
  for (const size_t row : rows) {
    json.Array().Add(levels["time_ns"].Int(row) - levels["time_ns"].Int(rows[0]));
    json.Add(levels["reserved_bytes"].Int(row)).Array();
    for (const ColumnSpec& spec : kinds) json.Add(levels[spec.name].Int(row));
    json.End().End();
  }
  json.End().End();
}

}  // namespace proflint
