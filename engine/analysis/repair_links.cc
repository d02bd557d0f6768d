#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "engine/analysis/repair.h"

namespace proflint {
namespace {

// The work that `is_wanted`, and whose correlation says nothing, by start. Work with a correlation
// of its own and no call was launched before the recording began.
std::vector<EventId> WorkWithoutOwnCall(const Events& events, auto is_wanted) {
  // Only a graph's launch starts as many kernels as this.
  constexpr int kFewestOfConstant = 3;
  absl::flat_hash_map<int64_t, int> sharers;
  std::vector<EventId> work;
  for (EventId id = 0; id < events.size(); ++id) {
    if (!IsDeviceWork(events.kind[id]) || !is_wanted(id)) continue;
    const EventId launcher = events.launcher[id];
    const bool has_correlation = events.correlation[id] != kNoCorrelation;
    if (launcher != kNone && (!has_correlation || events.role[launcher] == Role::kGraphLaunch)) {
      continue;
    }
    work.push_back(id);
    if (has_correlation) ++sharers[events.correlation[id]];
  }
  std::erase_if(work, [&](EventId id) {
    return events.correlation[id] != kNoCorrelation &&
           sharers[events.correlation[id]] < kFewestOfConstant;
  });
  std::ranges::stable_sort(work, {}, [&](EventId id) { return events.start_ns[id]; });
  return work;
}

// The first work may be from before the recording, and the last calls may lack theirs. So this
// skips the least work at the front with which none starts before its call.
int64_t LinkInTurn(Events& events, std::span<const EventId> work, std::span<const EventId> calls) {
  size_t skipped = work.size() - std::min(work.size(), calls.size());
  for (size_t call = 0; call + skipped < work.size(); ++call) {
    while (call + skipped < work.size() &&
           events.start_ns[work[call + skipped]] + kClockJitterNs < events.start_ns[calls[call]]) {
      ++skipped;
    }
  }
  const size_t pairs = work.size() - skipped;
  // With so many left over, the two have nothing to do with each other.
  if (2 * pairs <= std::max(work.size(), calls.size())) return 0;
  for (size_t at = 0; at < work.size(); ++at) {
    events.launcher[work[at]] = at < skipped ? kNone : calls[at - skipped];
  }
  return static_cast<int64_t>(pairs);
}

int64_t LinkTo(Profile& profile, Role role, auto is_wanted) {
  Events& events = profile.events;
  std::vector<EventId> calls = CallsWithoutWork(profile, {role});
  if (calls.empty()) return 0;
  const std::vector<EventId> work = WorkWithoutOwnCall(events, is_wanted);
  // A constant correlation may have tied all the work to one of its calls.
  if (const EventId own = work.empty() ? kNone : events.launcher[work.front()];
      own != kNone && events.role[own] == role) {
    if (calls.size() + 1 != work.size()) return 0;
    const auto start = [&](EventId id) { return events.start_ns[id]; };
    calls.insert(std::ranges::lower_bound(calls, start(own), {}, start), own);
  }
  return LinkInTurn(events, work, calls);
}

}  // namespace

int64_t LinkByOrder(Profile& profile) {
  const Events& events = profile.events;
  int64_t linked =
      LinkTo(profile, Role::kLaunch, [&](EventId id) { return events.kind[id] == Kind::kKernel; });
  linked += LinkTo(profile, Role::kCopyCall,
                   [&](EventId id) { return events.kind[id] != Kind::kKernel; });
  // Where a collective's launch is missing too, the call that enqueued it stands in.
  return linked + LinkTo(profile, Role::kCollectiveCall, [&](EventId id) {
           return events.role[id] == Role::kCollective && events.launcher[id] == kNone;
         });
}

}  // namespace proflint
