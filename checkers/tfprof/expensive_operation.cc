#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "proflint/sdk.hpp"

namespace proflint::checkers::tfprof {

using namespace sdk;

namespace {

// By row, the time in steady steps: the device's if there is one, since the host then only
// launches.
std::vector<int64_t> SteadyTimes(const Timeline& timeline, const Table& table) {
  const bool on_device = timeline.facts().has_device && !timeline.facts().device_time_unknown;
  const Column time = table[on_device ? "steady_device_ns" : "steady_host_ns"];
  std::vector<int64_t> times(table.rows());
  for (size_t row = 0; row < times.size(); ++row) times[row] = time.Int(row);
  return times;
}

// The user's line that accounts for the most time, with the libraries that it calls.
Location CostliestLine(const Timeline& timeline) {
  const std::vector<int64_t> times = SteadyTimes(timeline, timeline.code());
  std::vector<FrameTime> frames;
  for (size_t row = 0; row < times.size(); ++row) {
    if (times[row] > 0) frames.push_back({static_cast<int32_t>(row), times[row]});
  }
  return UserLocation(timeline, frames);
}

// The top-level scope with the most time. A scope's row comes after its parent's.
std::string CostliestScope(const Timeline& timeline) {
  const Table& scopes = timeline.scopes();
  const Column parent = scopes["parent"];
  std::vector<int64_t> times = SteadyTimes(timeline, scopes);
  for (size_t row = times.size(); row-- > 0;) {
    if (!parent.IsNull(row)) times[parent.Int(row)] += std::exchange(times[row], 0);
  }
  const auto most = std::max_element(times.begin(), times.end());
  return most == times.end() ? "" : std::string(scopes["name"].Text(most - times.begin()));
}

void CheckExpensiveOperations(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const Table op = run.View("op");
  const std::vector<int64_t> times = SteadyTimes(timeline, op);
  const auto whole = static_cast<double>(std::reduce(times.begin(), times.end()));
  std::vector<size_t> rows(times.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::stable_sort(rows.begin(), rows.end(),
                   [&](size_t a, size_t b) { return times[a] > times[b]; });

  Finding finding{.location = CostliestLine(timeline), .scope = CostliestScope(timeline)};
  std::string names;
  double share = 0;
  for (const size_t row : rows) {
    if (times[row] <= 0 || static_cast<double>(finding.evidence.size()) >= run.Number("top")) break;
    const std::string_view name = op["name"].Text(row);
    const double own_share = static_cast<double>(times[row]) / whole;
    names.append(names.empty() ? "" : ", ").append(name);
    share += own_share;
    finding.evidence.push_back({{"name", name},
                                {"calls", CountPerStep(timeline, op["steady_calls"].Int(row))},
                                {"time_ns", timeline.PerStep(times[row])},
                                {"time_share", own_share}});
  }
  if (names.empty()) return;
  finding.values = {{"names", names}, {"time_share", share}};
  if (timeline.facts().device_time_unknown) finding.variant = "launches";
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "tfprof/expensive-operation",
                  .check = CheckExpensiveOperations,
                  .views = PROFLINT_TIMELINE_VIEWS " op",
                  .parameters = "top:number",
                  .values = "names time_share"});

}  // namespace
}  // namespace proflint::checkers::tfprof
