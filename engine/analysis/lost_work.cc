#include "engine/analysis/lost_work.h"

#include <algorithm>

#include "engine/analysis/launches.h"

namespace proflint {
namespace {

bool StartsKernels(Role role) { return role == Role::kLaunch || role == Role::kGraphLaunch; }

bool ShowsAnAccelerator(const Profile& profile) {
  const Events& events = profile.events;
  const std::vector<bool> needs_one = NamesTagged(profile, "accelerator");
  for (EventId id = 0; id < events.size(); ++id) {
    if (needs_one[events.name[id]]) return true;
    if (events.kind[id] == Kind::kRuntime && StartsKernels(events.role[id])) return true;
  }
  return false;
}

struct Landmarks {
  explicit Landmarks(const Events& events) {
    for (EventId id = 0; id < events.size(); ++id) {
      end_ns = std::max(end_ns, events.end_ns(id));
      const bool is_call = events.kind[id] == Kind::kRuntime;
      launches += is_call && StartsKernels(events.role[id]);
      if (is_call && events.role[id] == Role::kSync) waits.push_back(events.time(id));
      if (events.kind[id] == Kind::kKernel && events.launcher[id] == kNone) {
        unlinked_starts.push_back(events.start_ns[id]);
      }
    }
    std::ranges::sort(waits, {}, &Interval::start_ns);
    std::ranges::sort(unlinked_starts);
  }

  int64_t end_ns = 0, launches = 0;
  std::vector<Interval> waits;
  std::vector<int64_t> unlinked_starts;
};

// Each run of `calls` with no recorded kernel launched in between. Its kernels ran after those
// launched before it, and before both the next recorded kernel and the end of the next wait.
std::vector<LostKernels> RunsOf(const Events& events, std::span<const EventId> calls,
                                const Landmarks& landmarks) {
  std::vector<EventId> kernels = InLaunchOrder(events);
  std::erase_if(kernels, [&](EventId id) { return events.kind[id] != Kind::kKernel; });
  const auto launched_ns = [&](size_t at) {
    return at < kernels.size() ? events.start_ns[events.launcher[kernels[at]]] : INT64_MAX;
  };
  std::vector<LostKernels> runs;
  int64_t busy_until_ns = 0;
  for (size_t first = 0, next = 0; first < calls.size();) {
    const int64_t first_ns = events.start_ns[calls[first]];
    for (; launched_ns(next) <= first_ns; ++next) {
      busy_until_ns = std::max(busy_until_ns, events.end_ns(kernels[next]));
    }
    size_t end = first;
    while (end < calls.size() && events.start_ns[calls[end]] < launched_ns(next)) ++end;

    const bool at_end = next == kernels.size();
    int64_t until_ns = at_end ? landmarks.end_ns : events.start_ns[kernels[next]];
    const auto wait = std::ranges::lower_bound(landmarks.waits, events.start_ns[calls[end - 1]], {},
                                               &Interval::start_ns);
    if (!at_end && wait != landmarks.waits.end()) until_ns = std::min(until_ns, wait->end_ns);
    const int64_t from_ns = std::max(first_ns, busy_until_ns);
    const LostKernels run = {
        {from_ns, std::max(from_ns, until_ns)}, static_cast<int64_t>(end - first), at_end};
    // Kernels that only lack their link are not lost.
    const auto unlinked = std::ranges::lower_bound(landmarks.unlinked_starts, run.time.end_ns) -
                          std::ranges::lower_bound(landmarks.unlinked_starts, run.time.start_ns);
    if (2 * unlinked < run.launches) runs.push_back(run);
    first = end;
  }
  return runs;
}

}  // namespace

void FindLostWork(Profile& profile) {
  const Events& events = profile.events;
  if (std::ranges::find(events.kind, Kind::kKernel) == events.kind.end()) {
    profile.device_time_unknown |= ShowsAnAccelerator(profile);
    return;
  }
  std::vector<EventId> calls = CallsWithoutWork(profile, {Role::kLaunch, Role::kGraphLaunch});
  std::erase_if(calls, [&](EventId id) { return events.kind[id] != Kind::kRuntime; });
  // A launch can fail or have an empty grid, and the last ones are still queued at the end.
  constexpr int64_t kLongRun = 10, kLaunchesForEachUsualLoss = 20;
  if (calls.size() < 2) return;
  const Landmarks landmarks(events);
  profile.lost_kernels = RunsOf(events, calls, landmarks);
  int64_t within = 0;
  for (const LostKernels& run : profile.lost_kernels) within += run.at_end ? 0 : run.launches;
  std::erase_if(profile.lost_kernels, [&](const LostKernels& run) {
    const int64_t lost = run.at_end ? run.launches : within;
    return run.launches < kLongRun &&
           (lost < 2 || lost * kLaunchesForEachUsualLoss <= landmarks.launches);
  });
}

Intervals UntracedTime(const Profile& profile) {
  std::vector<Interval> times;
  times.reserve(profile.lost_kernels.size());
  for (const LostKernels& run : profile.lost_kernels) times.push_back(run.time);
  return Unite(std::move(times));
}

}  // namespace proflint
