#include "engine/job/mapped_run.h"

#include <algorithm>

#include "engine/job/rank_numbers.h"

namespace proflint {
namespace {

void SetRank(int rank, RankSummary& summary) {
  summary.rank = rank;
  for (const std::string& name : summary.tables.Names()) {
    const Table& old = *summary.tables.Find(name);
    Table renumbered(old.rows());
    for (size_t place = 0; place < old.specs().size(); ++place) {
      if (old.specs()[place].name != "rank") renumbered.Add(old.specs()[place], old.column(place));
    }
    renumbered.SetRank(rank);
    summary.tables.Put(name, std::move(renumbered));
  }
  for (Finding& finding : summary.advice.findings) {
    finding.ranks = {rank};
    finding.spans_rank = rank;
  }
}

}  // namespace

Stamp StampOf(std::span<const MappedRank> ranks) {
  Stamp stamp = ranks.front().stamp;
  for (const MappedRank& rank : ranks)
    stamp.recorded_ns = std::min(stamp.recorded_ns, rank.stamp.recorded_ns);
  return stamp;
}

void NumberAndSort(std::vector<MappedRank>& ranks) {
  std::vector<std::optional<int>> stated;
  stated.reserve(ranks.size());
  for (const MappedRank& rank : ranks) {
    stated.push_back(rank.rank_is_stated ? std::optional(rank.summary.rank) : std::nullopt);
  }
  const std::vector<int> numbers = NumberRanks(stated);
  for (size_t at = 0; at < ranks.size(); ++at) {
    ranks[at].rank_is_stated = stated[at] == numbers[at];
    SetRank(numbers[at], ranks[at].summary);
  }
  std::sort(ranks.begin(), ranks.end(), [](const MappedRank& a, const MappedRank& b) {
    return a.summary.rank < b.summary.rank;
  });
}

}  // namespace proflint
