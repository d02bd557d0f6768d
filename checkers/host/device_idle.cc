// A device that is idle for no more specific reason.

#include <algorithm>

#include "checkers/host/idle_time.h"
#include "proflint/detail/launches.hpp"
#include "proflint/detail/profiler_cost.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::host {

using namespace sdk;

namespace {

constexpr std::string_view kUnrecorded = "unrecorded code";

// The longest gaps, each with what the host did in it.
std::vector<Row> LongestGaps(const Table& gaps, const Intervals& starved) {
  std::vector<Interval> longest(std::min(kListed, starved.size()));
  std::partial_sort_copy(starved.begin(), starved.end(), longest.begin(), longest.end(),
                         [](Interval a, Interval b) { return Length(a) > Length(b); });
  const Column start = gaps["start_ns"], dur = gaps["dur_ns"];
  std::vector<Row> rows;
  for (const Interval gap : longest) {
    const int64_t middle = gap.start_ns + Length(gap) / 2;
    for (size_t row = 0; row < gaps.rows(); ++row) {
      if (start.Int(row) > middle || start.Int(row) + dur.Int(row) <= middle) continue;
      const Column activity = gaps["activity"];
      rows.push_back({{"activity", activity.IsNull(row) ? kUnrecorded : activity.Text(row)},
                      {"step", gaps["step"].At(row)},
                      {"gap_ns", Length(gap)}});
      break;
    }
  }
  return rows;
}

Finding DescribeGaps(const Run& run, const char* variant, Intervals gaps, double busy_share) {
  const Timeline& timeline = Timeline::Of(run);
  std::vector<Row> evidence = LongestGaps(run.View("gaps"), gaps);
  const Location place = UserLocation(timeline, PythonTime(timeline, gaps));
  const Row values = {{"busy_share", busy_share},
                      {"longest_ns", LongestNs(gaps)},
                      {"gaps", CountPerStep(timeline, gaps.size())}};
  Finding finding =
      Describe(timeline, detail::LessProfilerCost(timeline, AllOf(timeline, std::move(gaps))));
  AddValues(finding, values);
  AddValues(finding, {evidence.empty() ? Field{"activity", kUnrecorded} : evidence[0][0]});
  finding.subject = finding.variant = variant;
  finding.location = place;
  finding.evidence = std::move(evidence);
  return finding;
}

// Idle time for which the host was not late. The profile does not show what a fix would give back.
void NoteGaps(const Run& run, const char* variant, const Intervals& gaps, double busy_share) {
  Finding finding = DescribeGaps(run, variant, gaps, busy_share);
  finding.saving_ns.reset();
  finding.location = {};
  run.Report(finding);
}

// A device that does far less than the others of its process. No host fix recovers that time.
void ReportUnderusedDevices(const Run& run, const Timeline& timeline) {
  const Table devices = run.View("devices");
  const Column busy = devices["busy_ns"];
  const int64_t steady_ns = timeline.steady_time().length_ns();
  int64_t most_ns = 0;
  for (size_t row = 0; row < devices.rows(); ++row) most_ns = std::max(most_ns, busy.Int(row));
  const double least_share = run.Share("min_busy"), busiest_share = ShareOf(most_ns, steady_ns);
  for (size_t row = 0; row < devices.rows() && busiest_share >= least_share; ++row) {
    const double share = ShareOf(busy.Int(row), steady_ns);
    if (share == 0 || share >= std::min(least_share, busiest_share / 2)) continue;
    const int64_t number = devices["number"].Int(row);
    run.Report(
        {.values = {{"device", number}, {"busy_share", share}, {"busiest_share", busiest_share}},
         .subject = "device " + std::to_string(number),
         .variant = "one_device"});
  }
}

void CheckDeviceIdle(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  ReportUnderusedDevices(run, timeline);
  const int64_t min_pause_ns = run.Duration("min_pause"), max_gap_ns = run.Duration("max_gap");
  const double idle_share = timeline.Share(timeline.idle_time());
  if (1 - idle_share >= run.Share("min_busy") && LongestNs(timeline.idle_time()) < max_gap_ns)
    return;

  const Intervals judged = JudgedTime(timeline);
  Intervals idle = timeline.idle_time() & judged;
  const int64_t busy_ns = judged.length_ns() - idle.length_ns();
  if (busy_ns == 0) return;
  const double busy_share = ShareOf(busy_ns, judged.length_ns());
  const auto is_most = [&](const Intervals& time) {
    return ShareOf(busy_ns, busy_ns + time.length_ns()) < run.Share("min_busy");
  };
  const auto long_calls = [&](Role role) {
    return timeline.All(role).Foreground().LongerThan(min_pause_ns).Time();
  };
  // These have rules of their own.
  idle = idle - (timeline.ForegroundTime({Role::kInput, Role::kCompile, Role::kCheckpoint}) |
                 long_calls(Role::kCopyCall));
  const Intervals awaited = idle & long_calls(Role::kSync);
  idle = idle - awaited;
  const bool mostly_idle = is_most(idle);
  if (!mostly_idle && !is_most(awaited) && LongestNs(idle) < max_gap_ns) return;
  if (detail::LaunchCounts::Of(run).GapsAreUnreliable()) return run.Skip("lost_kernels");

  const auto matters = [&](const Intervals& gaps) {
    return !gaps.empty() && ShareOf(gaps.length_ns(), judged.length_ns()) >= run.Share("min_share");
  };
  const Intervals starved = StarvedTime(run, idle);
  const Intervals pauses = Stretches(starved, min_pause_ns);
  if (matters(pauses) || LongestNs(pauses) >= max_gap_ns) {
    Finding finding = DescribeGaps(run, "pauses", pauses, busy_share);
    const bool waits = AwaitsWork(timeline, pauses, run.Share("min_share"));
    if (waits) finding.variant = "waits";
    Bound(timeline, waits ? Severity::kNote : MostFor(timeline, pauses), finding);
    run.Report(finding);
  }
  if (Intervals brief = starved - pauses; mostly_idle && matters(brief)) {
    const bool few = brief.size() < kManyGaps;
    Finding finding = DescribeGaps(run, "dispatch", std::move(brief), busy_share);
    // Quicker dispatch still leaves some of each gap.
    Bound(timeline, few ? Severity::kNote : Severity::kWarning, finding);
    run.Report(finding);
  }
  if (is_most(awaited)) NoteGaps(run, "awaited", awaited, busy_share);
  const Intervals queued = idle - starved;
  if (const Intervals brief = queued - Stretches(queued, min_pause_ns);
      brief.size() >= kManyGaps && is_most(brief)) {
    NoteGaps(run, "queued", brief, busy_share);
  }
}

PROFLINT_CHECKER(
    {.name = "host/device-idle",
     .check = CheckDeviceIdle,
     .views = PROFLINT_TIMELINE_VIEWS " devices gaps",
     .parameters = "min_busy:percent max_gap:duration min_pause:duration min_share:percent"});

}  // namespace
}  // namespace proflint::checkers::host
