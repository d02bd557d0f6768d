// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <vector>

#include "proflint/timeline.hpp"

namespace proflint::sdk::detail {

// The steady steps' waits for data, less a first one that only fills the pipeline.
EventSet InputWaits(const Timeline& timeline);

// A pipeline's first batch is slow however well it runs afterwards.
inline EventSet WithoutSlowFirstBatch(const EventSet& waits) {
  constexpr int kSlowerBy = 5;
  const std::vector<Event> longest = waits.Longest(2);
  if (longest.size() < 2 || longest[0].dur_ns() <= kSlowerBy * longest[1].dur_ns()) return waits;
  const Timeline& timeline = waits.timeline();
  if (timeline.All(Role::kInput).Time().front().start_ns < longest[0].start_ns()) return waits;
  return waits.Where([&](Event wait) { return wait != longest[0]; });
}

inline EventSet InputWaits(const Timeline& timeline) {
  return WithoutSlowFirstBatch(timeline.Steady(Role::kInput).Foreground().Outermost());
}

}  // namespace proflint::sdk::detail
