// The time that steps wait for data.
#pragma once

#include <algorithm>
#include <vector>

#include "proflint/sdk.hpp"

namespace proflint::checkers::input {

using namespace sdk;

// Less a slow first batch, which a pipeline has however well it runs afterwards.
inline EventSet WithoutFirstBatch(const EventSet& waits) {
  constexpr int kSlowerBy = 5;
  const std::vector<Event> longest = waits.Longest(2);
  if (longest.size() < 2 || longest[0].dur_ns() <= kSlowerBy * longest[1].dur_ns()) return waits;
  // The engine calls a first step that is this slow warm-up, unless the job had run before.
  if (longest[0].dur_ns() > waits.timeline().step_ns() && waits.timeline().repeats()) return waits;
  const Intervals all = waits.timeline().All(Role::kInput).Time();
  if (all.empty() || all.front().end_ns < longest[0].start_ns()) return waits;
  return waits.Where([&](Event wait) { return wait != longest[0]; });
}

inline EventSet Waits(const Timeline& timeline) {
  return WithoutFirstBatch(timeline.Steady(Role::kInput).Foreground().Outermost());
}

// Those in which the waiting thread does the loading itself, whatever ranges are around them.
inline EventSet InlineLoads(const Timeline& timeline) {
  const EventSet loads = timeline.Steady(Role::kInput).Where(timeline.Tagged("inline_fetch"));
  return WithoutFirstBatch(loads.Foreground().Outermost());
}

inline bool IsMostlyOneWait(const EventSet& waits, const Intervals& time) {
  return !waits.empty() && 10 * time.Overlap(waits.Longest(1)[0].time()) > 9 * time.length_ns();
}

// Points at the function that loads, where the loading can be seen; else at the one that waits.
inline Finding DescribeWaits(const EventSet& waits, const Saving& saving) {
  const Timeline& timeline = waits.timeline();
  Finding finding = Describe(waits, saving);
  const Location loading = UserLocation(timeline, PythonTime(timeline, saving.claims));
  if (!loading.file.empty()) finding.location = loading;
  // The wait is a named range itself, which says nothing new.
  finding.scope = ScopeOf(waits.Map([](Event wait) { return wait.parent(); }));
  if (IsMostlyOneWait(waits, saving.claims)) finding.most_severity = Severity::kWarning;
  AddValues(finding, {{"waiter", timeline.facts().has_device ? "device" : "step"}});
  return finding;
}

// How many loaders it takes to make a step's data in the time that is left once nothing waits.
inline int64_t LoadersNeeded(const Timeline& timeline, int64_t loading_ns, int64_t exposed_ns) {
  const int64_t rest_ns = std::max<int64_t>(timeline.step_ns() - exposed_ns, 1);
  return (loading_ns + rest_ns - 1) / rest_ns;
}

}  // namespace proflint::checkers::input
