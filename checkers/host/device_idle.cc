// A device that is idle for no more specific reason.

#include <algorithm>

#include "checkers/host/idle_time.h"
#include "proflint/detail/library_calls.hpp"
#include "proflint/detail/profiler_cost.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::host {
namespace {

using namespace sdk;

// The longest gaps are the evidence, each with what the host did in it.
Finding DescribeGaps(const Run& run, const char* kind, const Intervals& time, double busy_share) {
  const Timeline& timeline = Timeline::Of(run);
  Finding finding = Describe(timeline, detail::RemoveAllButProfiler(timeline, time));
  AddValues(finding, {{"busy_share", busy_share},
                      {"longest_ns", LongestNs(time)},
                      {"gaps", CountPerStep(timeline, time.size())}});
  finding.subject = finding.variant = kind;
  finding.location = UserLocation(timeline, PythonTime(timeline, time));
  std::vector<Interval> longest(std::min(kListed, time.size()));
  std::ranges::partial_sort_copy(time, longest, std::greater(), Length, Length);
  const Table gaps = run.View("gaps");
  const Column start = gaps["start_ns"], dur = gaps["dur_ns"], activity = gaps["activity"];
  for (const Interval gap : longest) {
    const int64_t middle_ns = gap.start_ns + Length(gap) / 2;
    for (size_t row = 0; row < gaps.rows(); ++row) {
      if (start.Int(row) > middle_ns || start.Int(row) + dur.Int(row) <= middle_ns) continue;
      const Field doing = {"activity",
                           activity.IsNull(row) ? "unrecorded code" : activity.Text(row)};
      if (finding.evidence.empty()) finding.values.push_back(doing);
      finding.evidence.push_back({doing, {"step", gaps["step"].At(row)}, {"gap_ns", Length(gap)}});
      break;
    }
  }
  return finding;
}

// Says which call or range holds the pauses, or that the profile does not show it.
void NamePauses(const Timeline& timeline, const Intervals& pauses, Finding& finding) {
  const std::vector<detail::LibraryCall> calls =
      detail::LibraryCalls(timeline, PythonTime(timeline, pauses));
  if (!calls.empty() && 2 * calls[0].time_ns > pauses.length_ns()) {
    finding.variant = "named";
    AddValues(finding, {{"place", detail::CallText(timeline, calls[0])}});
  } else if (calls.empty()) {
    const Intervals working = timeline.Steady(Kind::kOp).Foreground().Time() |
                              timeline.Steady(Kind::kRuntime).Foreground().Time();
    const Intervals silent = pauses - working;
    if (2 * silent.length_ns() <= pauses.length_ns()) return;
    const std::string_view range = RangeAround(timeline, silent);
    finding.variant = range.empty() ? "no_stacks" : "named no_stacks";
    if (!range.empty()) AddValues(finding, {{"place", range}});
  }
}

// A device that does far less than the others of its process. No host fix recovers that time.
void ReportUnderusedDevices(const Run& run, const Timeline& timeline) {
  const Table devices = run.View("devices");
  std::vector<double> shares = {0};
  for (size_t row = 0; row < devices.rows(); ++row) {
    shares.push_back(timeline.Share(timeline.PerStep(devices["busy_ns"].Int(row))));
  }
  const double least = run.Share("min_busy"), busiest = std::ranges::max(shares);
  for (size_t row = 0; row < devices.rows() && busiest >= least; ++row) {
    const double share = shares[row + 1];
    if (share == 0 || share >= std::min(least, busiest / 2)) continue;
    const int64_t number = devices["number"].Int(row);
    run.Report({.values = {{"device", number}, {"busy_share", share}, {"busiest_share", busiest}},
                .subject = "device " + std::to_string(number),
                .variant = "one_device"});
  }
}

void CheckDeviceIdle(const Run& run) {
  using enum Role;
  const Timeline& timeline = Timeline::Of(run);
  ReportUnderusedDevices(run, timeline);
  const int64_t min_pause_ns = run.Duration("min_pause"), max_gap_ns = run.Duration("max_gap");
  const double min_busy = run.Share("min_busy"), min_share = run.Share("min_share");
  const Intervals judged = JudgedTime(timeline);
  Intervals idle = timeline.idle_time() & judged;
  const auto judged_ns = static_cast<double>(judged.length_ns());
  const double busy_ns = judged_ns - static_cast<double>(idle.length_ns());
  if (busy_ns == 0) return;
  const double busy_share = busy_ns / judged_ns;
  if (busy_share >= min_busy && LongestNs(idle) < max_gap_ns) return;
  const auto is_most = [&](const Intervals& time) {
    return busy_ns < min_busy * (busy_ns + static_cast<double>(time.length_ns()));
  };
  const auto matters = [&](const Intervals& time) {
    return !time.empty() && static_cast<double>(time.length_ns()) >= min_share * judged_ns;
  };
  const auto long_calls = [&](Role role) {
    return timeline.All(role).Foreground().LongerThan(min_pause_ns).Time();
  };
  // These have rules of their own.
  idle = idle - timeline.ForegroundTime({kInput, kCompile, kCheckpoint}) - long_calls(kCopyCall) -
         TimeOfCause(run, Cause::kInput, judged);
  const Intervals awaited = idle & long_calls(kSync);
  idle = idle - awaited;
  if (!is_most(idle) && !is_most(awaited) && LongestNs(idle) < max_gap_ns) return;

  const Intervals starved = StarvedTime(run, idle), pauses = Stretches(starved, min_pause_ns);
  if (matters(pauses) || (!pauses.empty() && LongestNs(pauses) >= max_gap_ns)) {
    Finding finding = DescribeGaps(run, "pauses", pauses, busy_share);
    const bool waits = AwaitsWork(timeline, pauses, min_share);
    NamePauses(timeline, pauses, finding);
    if (waits) finding.variant = "waits";
    ReportAtMost(run, waits ? Severity::kNote : MostFor(timeline, pauses), std::move(finding));
  }
  // Quicker dispatch still leaves some of each gap.
  if (const Intervals brief = starved - pauses; is_most(idle) && matters(brief)) {
    ReportAtMost(run, brief.size() < kManyGaps ? Severity::kNote : Severity::kWarning,
                 DescribeGaps(run, "dispatch", brief, busy_share));
  }
  // For the rest the host was not late, and the profile does not show what a fix would give back.
  const auto note = [&](const char* kind, const Intervals& time) {
    Finding finding = DescribeGaps(run, kind, time, busy_share);
    PromiseNoSaving(finding);
    finding.location = {};
    run.Report(finding);
  };
  if (is_most(awaited)) note("awaited", awaited);
  const Intervals queued = idle - starved, brief = queued - Stretches(queued, min_pause_ns);
  if (brief.size() >= kManyGaps && is_most(brief)) note("queued", brief);
}

PROFLINT_CHECKER(
    {.name = "host/device-idle",
     .check = CheckDeviceIdle,
     .views = PROFLINT_TIMELINE_VIEWS " causes devices gaps",
     .parameters = "min_busy:percent max_gap:duration min_pause:duration min_share:percent"});

}  // namespace
}  // namespace proflint::checkers::host
