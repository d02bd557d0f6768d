#include "engine/readers/missing_ranks.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "engine/readers/common/strings.h"

namespace proflint {

std::string MissingRanks(const std::set<int64_t>& present, int64_t world_size) {
  constexpr int64_t kMostNamed = 4;
  if (present.empty()) return "";
  const int64_t ranks = std::max(world_size, *present.rbegin() + 1);
  const int64_t missing = ranks - std::ssize(present);
  if (missing <= 0) return "";
  std::vector<int64_t> named;
  for (int64_t rank = 0; std::ssize(named) < std::min(missing, kMostNamed); ++rank) {
    if (!present.contains(rank)) named.push_back(rank);
  }
  const std::string of_all = ranks == world_size ? fmt::format(" of {}", ranks) : "";
  if (missing == 1) return fmt::format("rank {}{} is missing", named.front(), of_all);
  const std::string last = missing > kMostNamed ? fmt::format("{} more", missing - kMostNamed + 1)
                                                : std::to_string(named.back());
  named.pop_back();
  return fmt::format("ranks {} and {}{} are missing", absl::StrJoin(named, ", "), last, of_all);
}

std::string RanksMissingAmong(std::span<const Candidate> files) {
  std::set<int64_t> ranks;
  int world_size = 0;
  for (const Candidate& file : files) {
    const Recognition& stated = file.identity.recognition;
    // Workers are numbered from anywhere, even by process id.
    const bool is_worker = Contains(absl::AsciiStrToLower(file.name()), "worker");
    if (!stated.rank && (!file.name_rank || is_worker)) return "";
    ranks.insert(file.rank().value_or(0));
    world_size = std::max(world_size, stated.world_size.value_or(0));
  }
  return MissingRanks(ranks, world_size);
}

}  // namespace proflint
