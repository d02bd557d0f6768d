// A device's blocks with their lifetimes, and what shorter lifetimes would take off its peak.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "checkers/memory/holders.h"

#define PROFLINT_LEDGER_VIEWS "profile devices memory memory_peaks memory_failures"

namespace proflint::checkers::memory {

// As in the column `kind`; the rest are kOther.
enum class Content : uint8_t { kOther, kModel, kGradients, kActivations, kTemporaries };

// An allocation, or the request that ended the job. Rows are of `memory`.
struct Block {
  int64_t bytes = 0;
  int64_t level = 0;  // In use with it.
  int32_t row = 0;
  int32_t end = 0;  // The row that releases it, or Ledger::end().
  int32_t iteration = kNone;
  int32_t site = 0;
  Content content = Content::kOther;
  Activity purpose = Activity::kUnset;

  bool LiveAt(int32_t moment) const { return row <= moment && moment < end; }
  bool of_forward() const { return purpose == Activity::kForward || purpose == Activity::kLoss; }
};
using Blocks = std::span<const Block>;

struct Iteration {
  Blocks blocks;
  int32_t backward_row = kNone;  // Of the backward pass's first allocation.
  const Block* fullest = nullptr;
};

// Bytes that a fix would not hold from one row until before another; negative if it adds them.
struct Relief {
  int32_t from = 0, to = 0;
  int64_t bytes = 0;
};

inline std::string PlaceName(std::string_view file, int64_t line) {
  const std::string name(file.substr(file.find_last_of("/\\") + 1));
  return line > 0 ? name + ":" + std::to_string(line) : name;
}

class Ledger {
 public:
  Ledger(const Run& run, size_t peak_row)
      : memory_(run.View("memory")),
        file_(memory_["user_file"]),
        line_(memory_["user_line"]),
        op_(memory_["op"]),
        tags_(memory_["tags"]),
        end_(static_cast<int32_t>(memory_.rows())) {
    const Table peaks = run.View("memory_peaks");
    device_ = peaks["device"].Int(peak_row, kNone);
    FindFailure(run);
    ReadBlocks();
    const int64_t capacity = peaks["capacity_bytes"].Int(peak_row);
    const bool serves = run.View("profile")["workload"].CodeOf("serving") != Column::kNoCode;
    is_full_ = failed_ || (capacity > 0 && !serves && peak_bytes() >= 0.9 * capacity);
  }
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  int64_t device() const { return device_; }
  Blocks blocks() const { return blocks_; }
  const std::vector<Iteration>& iterations() const { return iterations_; }
  // Past the last row that counts: what unwinding releases after a failure was still in use.
  int32_t end() const { return end_; }
  // With the request that ended the job, if one did.
  int64_t peak_bytes() const { return peak_ != nullptr ? peak_->level : 0; }
  const Block* peak() const { return peak_; }
  bool failed() const { return failed_; }
  // It ran out of memory, or nearly: only then is a harmless use of memory worth a warning.
  bool is_full() const { return is_full_; }
  const Table& table() const { return memory_; }

  // A test of whether a block has the tag. It borrows this ledger.
  auto Tagged(std::string_view tag) const {
    const std::string word = " " + std::string(tag) + " ";
    auto has = tags_.Matching([&](std::string_view tags) {
      return (" " + std::string(tags) + " ").find(word) != std::string::npos;
    });
    return [this, has = std::move(has)](const Block& block) {
      return !tags_.IsNull(block.row) && has[tags_.Code(block.row)] != 0;
    };
  }
  // Equal for blocks from one line of the user's; and for those of one operator there.
  std::pair<int64_t, int64_t> LineOf(const Block& block) const {
    return {file_.Code(block.row), line_.Int(block.row)};
  }
  std::tuple<int64_t, int64_t, int64_t> CallOf(const Block& block) const {
    return {file_.Code(block.row), line_.Int(block.row), op_.Code(block.row)};
  }
  Location LocationOf(size_t row) const {
    return {std::string(file_.Text(row)), line_.Int(row),
            std::string(memory_["user_function"].Text(row))};
  }
  // "train.py:42", or else the operator, or else what kind of memory it is.
  std::string NameOf(size_t row) const {
    if (!file_.IsNull(row)) return PlaceName(file_.Text(row), line_.Int(row));
    if (!op_.IsNull(row)) return std::string(op_.Text(row));
    return memory_["purpose"].Text(row) == "backward" ? "the backward pass" : "(no stack)";
  }

  // How much lower the peak would be. It may then lie elsewhere.
  int64_t Saving(const std::vector<Relief>& reliefs) const {
    if (reliefs.empty()) return 0;
    std::vector<int64_t> change(end_ + 1);
    for (const auto& [from, to, bytes] : reliefs) {
      if (from >= to) continue;
      change[from] += bytes;
      change[to] -= bytes;
    }
    int64_t relief = 0, peak = 0;
    int32_t row = 0;
    for (const Block& block : blocks_) {
      for (; row <= block.row; ++row) relief += change[row];
      peak = std::max(peak, block.level - relief);
    }
    return std::max<int64_t>(peak_bytes() - peak, 0);
  }

 private:
  void FindFailure(const Run& run) {
    const Table failures = run.View("memory_failures");
    for (size_t row = 0; row < failures.rows(); ++row) {
      if (failures["device"].Int(row) != device_ || failures["fatal"].Int(row) == 0) continue;
      end_ = std::min(end_, static_cast<int32_t>(failures["request"].Int(row)) + 1);
      failed_ = true;
    }
    // A trace has only the failed request, which must be its last.
    const Column device = memory_["device"], bytes = memory_["bytes"], failed = memory_["failed"];
    for (int32_t row = end_ - 1; row >= 0 && !failed_; --row) {
      if (device.Int(row, kNone) != device_ || bytes.Int(row) <= 0) continue;
      failed_ = failed.Int(row) != 0;
      if (failed_) end_ = row + 1;
      break;
    }
  }

  // By the code of a cell in a column of text.
  template <typename T>
  static std::vector<T> Decoded(const Column& column, T (*decode)(std::string_view)) {
    std::vector<T> values(std::max<size_t>(column.codes(), 1));
    for (size_t code = 0; code < column.codes(); ++code) {
      values[code] = decode(column.TextOf(static_cast<int64_t>(code)));
    }
    return values;
  }
  static Content ContentNamed(std::string_view kind) {
    if (kind == "parameters" || kind == "optimizer_state") return Content::kModel;
    if (kind == "gradients") return Content::kGradients;
    if (kind == "activations") return Content::kActivations;
    return kind == "temporaries" ? Content::kTemporaries : Content::kOther;
  }

  void ReadBlocks() {
    const Column device = memory_["device"], bytes = memory_["bytes"], failed = memory_["failed"],
                 level = memory_["allocated_bytes"], release = memory_["release"],
                 iteration = memory_["iteration"], site = memory_["site"], kind = memory_["kind"],
                 purpose = memory_["purpose"];
    const std::vector<Content> contents = Decoded(kind, ContentNamed);
    const std::vector<Activity> purposes = Decoded(purpose, Named<Activity>);
    for (int32_t row = 0; row < end_; ++row) {
      if (bytes.Int(row) <= 0 || device.Int(row, kNone) != device_ || kind.IsNull(row)) continue;
      const bool fails = failed.Int(row) != 0;
      if (fails && !(failed_ && row + 1 == end_)) continue;
      blocks_.push_back({bytes.Int(row), level.Int(row) + (fails ? bytes.Int(row) : 0), row,
                         static_cast<int32_t>(std::min<int64_t>(release.Int(row, end_), end_)),
                         static_cast<int32_t>(iteration.Int(row, kNone)),
                         static_cast<int32_t>(site.Int(row)), contents[kind.Code(row)],
                         purpose.IsNull(row) ? Activity::kUnset : purposes[purpose.Code(row)]});
    }
    for (const Block& block : blocks_) {
      if (peak_ == nullptr || block.level > peak_->level) peak_ = &block;
      if (block.iteration == kNone) continue;
      if (iterations_.empty() || iterations_.back().blocks[0].iteration != block.iteration) {
        iterations_.push_back({.blocks = {&block, 1}, .fullest = &block});
      }
      Iteration& last = iterations_.back();
      last.blocks = {last.blocks.data(), &block + 1};
      if (block.level > last.fullest->level) last.fullest = &block;
      if (block.purpose == Activity::kBackward && last.backward_row == kNone) {
        last.backward_row = block.row;
      }
    }
  }

  Table memory_;
  Column file_, line_, op_, tags_;
  int32_t end_;
  int64_t device_ = kNone;
  bool failed_ = false, is_full_ = false;
  std::vector<Block> blocks_;
  std::vector<Iteration> iterations_;
  const Block* peak_ = nullptr;
};

// The row of `memory_peaks` that the rules judge: of the device that ran out, or else the fullest;
// the host's only in a job with no other.
inline size_t JudgedPeak(const Table& peaks) {
  const auto key = [&](size_t row) {
    return std::tuple(!peaks["device"].IsNull(row), peaks["failures"].Int(row) > 0,
                      peaks["allocated_bytes"].Int(row));
  };
  size_t judged = 0;
  for (size_t row = 1; row < peaks.rows(); ++row) judged = key(row) > key(judged) ? row : judged;
  return judged;
}

// That device's, which all rules share. Null with no samples.
inline const Ledger* LedgerOf(const Run& run) {
  struct Judged : Ledger {
    explicit Judged(const Run& run) : Ledger(run, JudgedPeak(run.View("memory_peaks"))) {}
  };
  if (run.View("memory_peaks").rows() == 0) return nullptr;
  const Ledger& ledger = run.Shared<Judged>("proflint/memory-ledger");
  return ledger.peak() != nullptr ? &ledger : nullptr;
}

// The lines that made these blocks, the largest first, as evidence.
inline std::vector<Row> LinesOf(const Ledger& ledger, const std::vector<const Block*>& blocks) {
  struct Line {
    int32_t row = 0;
    int64_t bytes = 0, blocks = 0;
  };
  std::map<std::pair<int64_t, int64_t>, Line> by_line;
  for (const Block* block : blocks) {
    Line& line = by_line.try_emplace(ledger.LineOf(*block), block->row).first->second;
    line.bytes += block->bytes;
    ++line.blocks;
  }
  std::vector<Line> lines;
  lines.reserve(by_line.size());
  for (const auto& [place, line] : by_line) lines.push_back(line);
  std::ranges::stable_sort(lines, std::greater(), &Line::bytes);
  std::vector<Row> rows;
  for (const Line& line : std::span(lines).first(std::min(lines.size(), kListed))) {
    rows.push_back({{"allocated_by", ledger.NameOf(line.row)},
                    {"bytes", line.bytes},
                    {"blocks", line.blocks}});
  }
  return rows;
}

// Reports a use of memory with what its fix saves, if that is enough for the rule's `min_saving`
// and `min_size`.
inline void ReportSaving(const Run& run, const Ledger& ledger, int64_t saving, Finding finding) {
  const double share = static_cast<double>(saving) / static_cast<double>(ledger.peak_bytes());
  if (saving <= 0 || saving < run.Bytes("min_size") || !(share >= run.Share("min_saving"))) return;
  finding.values.insert(
      finding.values.end(),
      {{"saving_bytes", saving}, {"saving_share", share}, {"peak_bytes", ledger.peak_bytes()}});
  if (ledger.is_full() && finding.most_severity != Severity::kNote)
    finding.least_severity = Severity::kWarning;
  run.Report(finding);
}

}  // namespace proflint::checkers::memory
