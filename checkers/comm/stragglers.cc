// Rules on ranks that wait for each other. They see only the summary views.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "checkers/comm/rank_difference.h"
#include "checkers/comm/waits.h"
#include "proflint/detail/list_in_words.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::comm {

using namespace sdk;

namespace {

struct Lateness {
  int64_t rank = 0;
  double mean_ns = 0;
  int late_steps = 0;
};

bool HasEnoughSteps(const Run& run, const Waits& waits) {
  return !waits.steps().empty() &&
         static_cast<double>(waits.steps().size()) >= run.Number("least_steps");
}

// Late enough to be felt, and not far ahead of the last.
bool IsLate(const Arrival& arrival, const CommonStep& step, double least_ns) {
  return arrival.late_ns > 0 &&
         2 * arrival.late_ns >= std::max(least_ns, step.arrivals[step.latest].late_ns);
}

// The ranks that are late by themselves, and not by turns with the rest; the latest first.
std::vector<Lateness> Stragglers(const Waits& waits, double least_ns) {
  const auto steps = static_cast<int>(waits.steps().size());
  std::map<int64_t, Lateness> by_rank;
  for (const CommonStep& step : waits.steps()) {
    for (const Arrival& arrival : step.arrivals) {
      Lateness& lateness = by_rank[arrival.rank];
      lateness.rank = arrival.rank;
      lateness.mean_ns += arrival.late_ns / steps;
      lateness.late_steps += IsLate(arrival, step, least_ns);
    }
  }
  std::vector<Lateness> ranks;
  ranks.reserve(by_rank.size());
  for (const auto& [rank, lateness] : by_rank) ranks.push_back(lateness);
  std::ranges::stable_sort(ranks, std::greater(), &Lateness::mean_ns);
  const double most_ns = ranks[0].mean_ns;
  const auto rest = std::ranges::find_if(ranks, [&](const Lateness& each) {
    return 2 * each.mean_ns < most_ns || 2 * each.late_steps <= steps;
  });
  // The rest are late now and then, but together far less.
  double rest_ns = 0;
  std::set<int64_t> others;
  for (auto other = rest; other != ranks.end(); ++other) others.insert(other->rank);
  for (const CommonStep& step : waits.steps()) {
    const Arrival& latest = step.arrivals[step.latest];
    if (others.contains(latest.rank)) rest_ns += latest.late_ns / steps;
  }
  constexpr double kDominance = 3;
  if (most_ns < least_ns || most_ns < kDominance * rest_ns) return {};
  ranks.erase(rest, ranks.end());
  return ranks;
}

std::string Who(const std::vector<Lateness>& stragglers) {
  std::vector<std::string> ranks;
  ranks.reserve(stragglers.size());
  for (const Lateness& each : stragglers) ranks.push_back(std::to_string(each.rank));
  return (ranks.size() == 1 ? "rank " : "ranks ") + detail::ListInWords(ranks);
}

size_t Largest(const Waits::Excess& excess) {
  return std::ranges::max_element(excess) - excess.begin();
}

void AddEvidence(const char* view, const std::vector<RankDifference::Entry>& entries,
                 double least_ns, Finding& finding) {
  for (size_t place = 0; place < std::min(kListed, entries.size()); ++place) {
    if (entries[place].extra_ns < least_ns) break;
    finding.evidence.push_back({{"view", view},
                                {"name", entries[place].name},
                                {"extra_ns", std::llround(entries[place].extra_ns)}});
  }
}

// Ranges nest, so several may hold the same difference. The shortest says most.
const RankDifference::Entry& Innermost(const std::vector<RankDifference::Entry>& ranges) {
  constexpr double kNearlyAll = 0.9;
  const auto end = std::ranges::find_if(ranges, [&](const RankDifference::Entry& range) {
    return range.extra_ns < kNearlyAll * ranges[0].extra_ns;
  });
  return *std::ranges::min_element(ranges.begin(), end, {}, &RankDifference::Entry::own_ns);
}

// Says what the rank was doing while the others waited.
void Explain(const Run& run, const Waits& waits, int64_t rank, Finding& finding) {
  Waits::Excess excess{};
  std::map<int64_t, int> times_typical;
  for (const CommonStep& step : waits.steps()) {
    const auto late = std::ranges::find(step.arrivals, rank, &Arrival::rank);
    if (late == step.arrivals.end() || step.arrivals[step.typical].rank == rank) continue;
    waits.AddExcess(step, *late, excess);
    ++times_typical[step.arrivals[step.typical].rank];
  }
  const int64_t other = std::ranges::max_element(times_typical, {}, [](const auto& each) {
                          return each.second;
                        })->first;
  const CauseColumn& cause = kOwnCauses[Largest(excess)];
  const double extra_ns = excess[Largest(excess)] / static_cast<double>(waits.steps().size());
  const std::string_view column = cause.column;
  const RankDifference difference =
      RankDifference::Between(run, rank, other, column.starts_with("device"));

  std::string words = cause.words;
  const bool computes = column.ends_with("compute_ns");
  if (!difference.ranges.empty() && 2 * difference.ranges[0].extra_ns >= extra_ns) {
    finding.scope = Innermost(difference.ranges).name;
    words += ", mostly in " + finding.scope;
  } else if (computes && !difference.operators.empty()) {
    words += ", above all in " + difference.operators[0].name;
  }
  if (2 * difference.location_extra_ns >= extra_ns) finding.location = difference.location;
  constexpr double kMoreWork = 1.1;
  finding.variant = computes && difference.work_ratio >= kMoreWork ? "more_work" : cause.variant;
  AddValues(finding, {{"extra_ns", std::llround(extra_ns)}, {"cause", words}});
  AddEvidence("ranges", difference.ranges, extra_ns / 10, finding);
  AddEvidence("op", difference.operators, extra_ns / 10, finding);
}

void CheckStraggler(const Run& run) {
  const Waits& waits = Waits::Of(run);
  if (!HasEnoughSteps(run, waits)) return;
  const std::vector<Lateness> stragglers = Stragglers(waits, run.Share("share") * waits.step_ns());
  if (stragglers.empty()) return;
  const Lateness& latest = stragglers[0];
  Finding finding = {.values = {{"rank", latest.rank},
                                {"who", Who(stragglers)},
                                {"wait_ns", std::llround(latest.mean_ns)},
                                {"late_steps", latest.late_steps},
                                {"steps", waits.steps().size()}},
                     .saving_ns = std::llround(latest.mean_ns)};
  Explain(run, waits, latest.rank, finding);
  run.Report(finding);
}

void CheckImbalance(const Run& run) {
  const Waits& waits = Waits::Of(run);
  const double least_ns = run.Share("share") * waits.step_ns();
  if (!HasEnoughSteps(run, waits) || !Stragglers(waits, least_ns).empty()) return;
  const auto steps = static_cast<double>(waits.steps().size());
  Waits::Excess excess{};
  std::set<int64_t> late_ranks;
  double wait_ns = 0;  // Of the mean rank, beyond that of the last to arrive.
  for (const CommonStep& step : waits.steps()) {
    const Arrival& latest = step.arrivals[step.latest];
    if (!IsLate(latest, step, least_ns)) continue;
    late_ranks.insert(latest.rank);
    waits.AddExcess(step, latest, excess);
    for (const Arrival& arrival : step.arrivals) {
      wait_ns += std::min(arrival.exposed_ns - latest.exposed_ns,
                          arrival.collective_ns - latest.collective_ns) /
                 static_cast<double>(step.arrivals.size()) / steps;
    }
  }
  if (late_ranks.size() < 2 || wait_ns < least_ns) return;
  const CauseColumn& cause = kOwnCauses[Largest(excess)];
  run.Report({.values = {{"wait_ns", std::llround(wait_ns)},
                         {"late_ranks", late_ranks.size()},
                         {"steps", waits.steps().size()},
                         {"extra_ns", std::llround(excess[Largest(excess)] / steps)},
                         {"cause", cause.words}},
              .variant = cause.variant,
              .saving_ns = std::llround(wait_ns)});
}

PROFLINT_CHECKER({.name = "comm/straggler",
                  .check = CheckStraggler,
                  .views = "steps collectives op ranges code",
                  .parameters = "share:percent least_steps:number",
                  .values = "rank who wait_ns late_steps steps extra_ns cause"});

PROFLINT_CHECKER({.name = "comm/imbalance",
                  .check = CheckImbalance,
                  .views = "steps collectives",
                  .parameters = "share:percent least_steps:number",
                  .values = "wait_ns late_ranks steps extra_ns cause"});

}  // namespace
}  // namespace proflint::checkers::comm
