#include "engine/analysis/loops.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "engine/base/statistics.h"

namespace proflint {
namespace {

constexpr double kLeastLoopShare = 0.4;
constexpr size_t kLoopsTried = 12;
// Of the names in a turn, the share that the next turn has too.
constexpr double kLeastSharedNames = 0.7;

// Where each name occurs.
using Places = absl::flat_hash_map<StringId, std::vector<uint32_t>>;

// The rows [begin, end) of a sequence repeat every `period`.
struct Loop {
  size_t begin = 0, end = 0, period = 0;

  size_t length() const { return end - begin; }
};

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
std::vector<size_t> LikelyPeriods(std::span<const StringId> names, const Places& places) {
  std::vector<size_t> periods;
  for (const auto& [name, at] : places) {
    for (size_t hop = 1; hop <= 2 && hop < at.size(); ++hop) {
      periods.push_back(at.back() - at[at.size() - 1 - hop]);
    }
  }
  std::sort(periods.rbegin(), periods.rend());
  periods.erase(std::unique(periods.begin(), periods.end()), periods.end());
  std::erase_if(periods, [&](size_t period) { return 2 * period > names.size(); });
  periods.resize(std::min(periods.size(), kLoopsTried));
  // A plain stack of layers has no such name. Other work may follow the loop.
  if (const size_t period = PeriodAtEnd(names.first(names.size() * 7 / 8)); period > 0) {
    periods.insert(std::ranges::lower_bound(periods, period, std::greater()), period);
  }
  return periods;
}

// The longest stretch that repeats exactly.
Cuts ExactLoop(std::span<const StringId> names, const Places& places) {
  Loop best;
  for (const size_t period : LikelyPeriods(names, places)) {
    const Loop loop = LongestLoop(names, period);
    if (loop.length() >= 2 * period && loop.length() >= best.length()) best = loop;
  }
  if (best.period == 0 || best.length() < kLeastLoopShare * names.size()) return {};
  // A recording more often starts in the middle of a turn than ends in one.
  const size_t spare = best.end == names.size() ? best.length() % best.period : 0;
  Cuts cuts;
  for (size_t at = best.begin + spare; at <= best.end; at += best.period) cuts.push_back(at);
  return cuts;
}

std::vector<double> GapsBetween(std::span<const uint32_t> places) {
  std::vector<double> gaps;
  for (size_t at = 1; at < places.size(); ++at) gaps.push_back(places[at] - places[at - 1]);
  return gaps;
}

// Cuts at each occurrence of a name, or as far before it as the turns agree. Empty if the last two
// turns hold other names.
Cuts CutAt(std::span<const StringId> names, std::span<const uint32_t> places) {
  const std::vector<double> gaps = GapsBetween(places);
  const auto shortest = static_cast<size_t>(std::ranges::min(gaps));
  size_t lead = 0;
  while (lead < places[0] && lead + 1 < shortest &&
         names[places[0] - lead - 1] == names[places[1] - lead - 1]) {
    ++lead;
  }
  Cuts cuts;
  for (const uint32_t place : places) cuts.push_back(place - lead);

  const size_t last = cuts.back(), before = cuts[cuts.size() - 2];
  absl::flat_hash_map<StringId, int> unmatched;
  for (const StringId name : names.subspan(before, last - before)) ++unmatched[name];
  size_t end = std::min(names.size(), last + static_cast<size_t>(Median(gaps))), shared = 0;
  while (!unmatched.contains(names[end - 1])) --end;
  for (const StringId name : names.subspan(last, end - last)) shared += unmatched[name]-- > 0;
  if (shared < kLeastSharedNames * std::min(end - last, last - before)) return {};
  cuts.push_back(end);
  return cuts;
}

// Steps that log, warm up or vary in length still have names that occur once in each. Of the names
// that occur equally often, that with the evenest spread is taken, and of those the earliest.
std::vector<Cuts> LooseLoops(std::span<const StringId> names, const Places& places) {
  struct Anchor {
    double fit = 0;
    std::span<const uint32_t> places;

    auto standing() const { return std::pair(std::lround(100 * fit), -int64_t{places[0]}); }
  };
  std::map<size_t, Anchor> by_count;
  for (const auto& [name, at] : places) {
    if (at.size() < 2) continue;
    std::vector<double> turns = GapsBetween(at);
    turns.push_back(std::min<double>(Median(turns), names.size() - at.back()));
    const Anchor anchor{Regularity(turns) * (at.back() - at.front() + turns.back()) / names.size(),
                        at};
    if (anchor.fit < kLeastLoopShare) continue;
    Anchor& best = by_count.try_emplace(at.size(), anchor).first->second;
    if (anchor.standing() > best.standing()) best = anchor;
  }
  std::vector<Anchor> anchors;
  anchors.reserve(by_count.size());
  for (const auto& [count, anchor] : by_count) anchors.push_back(anchor);
  std::ranges::sort(anchors, std::greater(), &Anchor::standing);
  anchors.resize(std::min(anchors.size(), kLoopsTried));
  std::vector<Cuts> loops;
  loops.reserve(anchors.size());
  for (const Anchor& anchor : anchors) loops.push_back(CutAt(names, anchor.places));
  return loops;
}

}  // namespace

double Regularity(std::span<const double> sizes) {
  const double usual = Median({sizes.begin(), sizes.end()});
  double common = 0, all = 0;
  for (const double size : sizes) {
    common += std::min(size, usual);
    all += std::max(size, usual);
  }
  return all > 0 ? common / all : 0;
}

std::vector<Cuts> FindLoops(std::span<const StringId> names) {
  Places places;
  for (uint32_t at = 0; at < names.size(); ++at) places[names[at]].push_back(at);
  std::vector<Cuts> loops = LooseLoops(names, places);
  loops.push_back(ExactLoop(names, places));
  std::erase(loops, Cuts());
  return loops;
}

}  // namespace proflint
