// Any bytes as a snapshot, through the rules of a job, a comparison, the reports and `history`.

#include <vector>

#include "engine/history/history_formats.h"
#include "engine/job/snapshot.h"
#include "tests/fuzz/check.h"

namespace proflint::fuzz {
namespace {

// A few days of the first rank, and then a few of the last.
void TellHistory(const MappedRun& run) {
  constexpr int kDays = 6;
  constexpr int64_t kFirstNs = 1'700'000'000'000'000'000, kDayNs = 86'400'000'000'000;
  std::vector<std::string> paths;
  for (int day = 0; day < kDays; ++day) {
    MappedRank rank = day < kDays / 2 ? run.ranks.front() : run.ranks.back();
    rank.summary.rank = 0;
    if (day > 0) rank.stamp.recorded_ns = kFirstNs + day * kDayNs;
    paths.push_back(Save(std::to_string(day), EncodeSnapshot({&rank, 1}).value_or("")));
  }
  const absl::StatusOr<History> history = ReadHistory(paths, kLimits, 1);
  if (!history.ok()) return;
  HistoryText(*history, {});
  HistoryJson(*history);
  HistoryHtml(*history);
}

}  // namespace
}  // namespace proflint::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace fuzz = proflint::fuzz;
  const std::string_view bytes = fuzz::Bytes(data, size);
  if (!proflint::IsSnapshot(bytes)) return -1;
  const auto run = fuzz::Map(bytes);
  if (!run) return 0;
  if (size % 5 == 0) fuzz::TellHistory(*run);
  fuzz::Check(*run, size);
  return 0;
}
