// What a TensorFlow trainer does between two calls of its compiled training step.

#include <algorithm>

#include "proflint/sdk.hpp"

namespace proflint::checkers::work {
namespace {

using namespace sdk;

// The stretches in which one kind of work goes on, each between two training calls.
struct Stretches {
  const char* variant;
  std::vector<Interval> time{};
};

// Whether an operator that the call ran passes `test`.
template <typename Test>
bool RunsAny(Event call, const Test& test) {
  const Timeline& timeline = call.timeline();
  const EventId end = call.DescendantsEnd();
  for (EventId id = call.id(); id < end; ++id) {
    if (test(timeline[id])) return true;
  }
  return std::ranges::any_of(timeline.LaunchedBy(call.id(), end),
                             [&](EventId id) { return test(timeline[id]); });
}

bool Trains(Event call) {
  return RunsAny(call, [](Event op) {
    return op.activity() == Activity::kBackward || op.activity() == Activity::kOptimizer;
  });
}

// A call whose operators were not recorded may have trained.
bool ShowsItsWork(Event call) {
  return RunsAny(call, [](Event op) { return IsWork(op.kind()); });
}

// From the start of the first part within `window` to the end of the last.
Interval HullWithin(const Intervals& parts, Interval window) {
  const std::span<const Interval> inside = parts.Touching(window);
  return inside.empty() ? Interval{} : Interval{inside.front().start_ns, inside.back().end_ns};
}

void CheckBetweenBatches(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (timeline.facts().framework != "tensorflow") return;
  const EventSet calls = timeline.Steady(Role::kCompiledCall).Foreground().Outermost();
  const EventSet training = calls.Where(Trains);
  if (training.empty()) return;
  const Intervals tests =
      (calls - training).Where(timeline.Tagged("may_validate")).Where(ShowsItsWork).Time();
  const Intervals summaries = timeline.Steady(Activity::kLogging)
                                  .Foreground()
                                  .Where([](Event op) { return op.kind() == Kind::kOp; })
                                  .Time();

  const Intervals slow_data = timeline.ForegroundTime({Role::kInput, Role::kCompile});
  const Intervals starts =
      timeline.Steady(timeline.Tagged("starts_dataset")).Foreground().Time() - slow_data;

  Stretches validating{"validation"}, logging{"summaries"}, restarting{"epochs"};
  for (const Interval& gap : timeline.steady_time() - training.Time()) {
    // Validation also starts and ends its dataset, and resets and reads its metrics.
    const Interval tested = HullWithin(tests, gap), logged = HullWithin(summaries, gap);
    const bool only_logs = Length(logged) > 2 * Length(tested);
    if (only_logs) logging.time.push_back(logged);
    if (!only_logs && Length(tested) > 0) validating.time.push_back(gap);
    // A slow first batch, and a dataset that is built anew, have rules of their own.
    constexpr int kSmallPart = 8;
    if (Length(tested) == 0 && starts.Overlap(gap) > 0 &&
        kSmallPart * std::max(slow_data.Overlap(gap), Length(logged)) < Length(gap)) {
      restarting.time.push_back(gap);
    }
  }
  for (Stretches* each : {&validating, &logging, &restarting}) {
    const auto count = std::ssize(each->time);
    const Intervals time =
        Intervals(std::move(each->time)) - timeline.ForegroundTime({Role::kCheckpoint});
    if (time.empty() || static_cast<double>(count) < run.Number("min_times") ||
        timeline.Share(time) < run.Share("share"))
      continue;
    const EventSet inside =
        (calls - training).Where([&](Event call) { return time.Contains(call.start_ns()); });
    Saving saving = RemoveHost(timeline, time);
    if (timeline.facts().has_device) saving = std::move(saving) + Remove(inside.DeviceWork());
    Finding finding = Describe(timeline, std::move(saving).Assumed());
    finding.subject = finding.variant = each->variant;
    AddValues(finding, {{"times", count}, {"steps", std::ssize(training)}});
    run.Report(finding);
  }
}

PROFLINT_CHECKER({.name = "work/between-batches",
                  .check = CheckBetweenBatches,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent min_times:number"});

}  // namespace
}  // namespace proflint::checkers::work
