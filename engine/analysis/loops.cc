#include "engine/analysis/loops.h"

#include <algorithm>
#include <map>
#include <vector>

namespace proflint {
namespace {

// A loop must hold this much of the work to be the job's loop and not a part of one pass.
constexpr double kLoopShare = 0.7;
constexpr size_t kPeriodsTried = 12;

Loop LongestLoop(std::span<const StringId> names, size_t period) {
  Loop best{.period = period};
  size_t begin = 0;
  for (size_t at = 0; at + period < names.size(); ++at) {
    if (names[at] != names[at + period]) {
      begin = at + 1;
    } else if (at + 1 + period - begin > best.length()) {
      best = {begin, at + 1 + period, period};
    }
  }
  return best;
}

// The period of the longest loop that reaches the end of the sequence; 0 if it ends in none.
size_t PeriodAtEnd(std::span<const StringId> names) {
  // Knuth, Morris and Pratt's borders of the reversed sequence give each suffix's least period.
  const auto from_end = [&](size_t at) { return names[names.size() - 1 - at]; };
  std::vector<uint32_t> border(names.size());
  size_t period = 0;
  for (size_t at = 1; at < names.size(); ++at) {
    uint32_t length = border[at - 1];
    while (length > 0 && from_end(at) != from_end(length)) length = border[length - 1];
    border[at] = length + (from_end(at) == from_end(length));
    if (2 * size_t{border[at]} > at) period = at + 1 - border[at];
  }
  return period;
}

// A name that occurs once in each turn is as far from its next occurrence as the loop is long.
std::vector<size_t> LikelyPeriods(std::span<const StringId> names) {
  std::map<StringId, std::vector<size_t>> places;
  for (size_t at = 0; at < names.size(); ++at) places[names[at]].push_back(at);
  std::vector<size_t> periods;
  for (const auto& [name, at] : places) {
    for (size_t hop = 1; hop <= 2 && hop < at.size(); ++hop) {
      periods.push_back(at.back() - at[at.size() - 1 - hop]);
    }
  }
  std::sort(periods.rbegin(), periods.rend());
  periods.erase(std::unique(periods.begin(), periods.end()), periods.end());
  std::erase_if(periods, [&](size_t period) { return 2 * period > names.size(); });
  periods.resize(std::min(periods.size(), kPeriodsTried));
  // A plain stack of layers has no such name. Other work may follow the loop.
  if (const size_t period = PeriodAtEnd(names.first(names.size() * 7 / 8)); period > 0) {
    periods.insert(std::ranges::lower_bound(periods, period, std::greater()), period);
  }
  return periods;
}

}  // namespace

std::optional<Loop> MainLoop(std::span<const StringId> names) {
  Loop best;
  for (const size_t period : LikelyPeriods(names)) {
    const Loop loop = LongestLoop(names, period);
    if (loop.length() >= 2 * period && loop.length() >= best.length()) best = loop;
  }
  if (best.period == 0 || best.length() < kLoopShare * names.size()) return std::nullopt;
  return best;
}

}  // namespace proflint
