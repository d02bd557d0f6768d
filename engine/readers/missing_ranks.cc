#include "engine/readers/missing_ranks.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"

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

}  // namespace proflint
