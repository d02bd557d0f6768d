#include "engine/analysis/headroom.h"

#include <vector>

#include "engine/analysis/lost_work.h"

namespace proflint {
namespace {

// A device this busy is the limit, whether or not the host is seen to wait for it.
constexpr double kSaturated = 0.8;
// A runtime call that takes longer is waiting: for a full queue, a copy or the device's memory.
constexpr int64_t kBlockedCallNs = 50'000;

bool AwaitsDevice(const Profile& profile, EventId id) {
  const Events& events = profile.events;
  const Role role = events.role[id];
  const bool may_block = role == Role::kCopyCall || role == Role::kLaunch ||
                         role == Role::kGraphLaunch || role == Role::kFree;
  return (role == Role::kSync || (may_block && events.dur_ns[id] > kBlockedCallNs)) &&
         !IsDeviceWork(events.kind[id]) && !profile.tracks[events.track[id]].background;
}

// Whether a thread that drives the steps waits in calls of the runtime. Other frameworks leave that
// to a thread of their own, and wait for it unseen.
bool WaitsAreRecorded(const Profile& profile, const StepPlan& plan) {
  std::vector<bool> drives(profile.tracks.size());
  for (const Step& step : plan.steps) {
    if (step.track != kNone) drives[step.track] = true;
  }
  const Events& events = profile.events;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.role[id] == Role::kSync && events.kind[id] == Kind::kRuntime &&
        drives[events.track[id]]) {
      return true;
    }
  }
  return false;
}

Intervals HostWaits(const Profile& profile, const StepPlan& plan) {
  const Events& events = profile.events;
  const bool recorded = WaitsAreRecorded(profile, plan);
  std::vector<Interval> waits;
  for (EventId id = 0; id < events.size(); ++id) {
    if (AwaitsDevice(profile, id)) waits.push_back(events.time(id));
    if (!IsDeviceWork(events.kind[id])) continue;
    // Work that had to queue shows that the host was ahead. So does work with no launcher, for all
    // that we know.
    if (events.launcher[id] == kNone) {
      waits.push_back(events.time(id));
    } else if (!recorded) {
      waits.push_back({events.end_ns(events.launcher[id]), events.start_ns[id]});
    }
  }
  for (const Step& step : plan.steps) waits.push_back({step.marked.end_ns, step.window.end_ns});
  return Unite(std::move(waits));
}

}  // namespace

int64_t HeadroomNs(const Profile& profile, const StepPlan& plan) {
  const Events& events = profile.events;
  std::vector<Interval> windows, work = UntracedTime(profile);
  for (const Step& step : plan.steps) {
    if (step.steady) windows.push_back(step.window);
  }
  for (EventId id = 0; id < events.size(); ++id) {
    if (IsDeviceWork(events.kind[id])) work.push_back(events.time(id));
  }
  const Intervals steady = Unite(std::move(windows));
  const Intervals busy = Intersect(Unite(std::move(work)), steady);
  const int64_t busy_ns = Length(busy);
  if (busy_ns == 0 ||
      static_cast<double>(busy_ns) >= kSaturated * static_cast<double>(Length(steady))) {
    return busy_ns;
  }
  return Length(Intersect(HostWaits(profile, plan), busy));
}

}  // namespace proflint
