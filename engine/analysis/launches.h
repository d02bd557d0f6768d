#pragma once

#include <span>
#include <vector>

#include "engine/model/profile.h"

// How the host's calls and the devices' work bear on each other, in a timeline that is in order.
namespace proflint {

// The clocks of host and device differ by up to this in healthy recordings.
inline constexpr int64_t kClockJitterNs = 50'000;
// About the least time from a call to its kernel, and from a kernel to the end of a wait for it.
inline constexpr int64_t kLatencyNs = 5'000;

// The device work that has a launcher, by the start of that.
std::vector<EventId> InLaunchOrder(const Events& events);

// Calls of one of `roles` that started no recorded work, by start. Those that only add a node to a
// graph that is being captured are not among them, nor is a driver's call inside the runtime's.
std::vector<EventId> CallsWithoutWork(const Profile& profile, std::initializer_list<Role> roles);

// A call that returns once work has ended. Profiles do not say which stream or device it
// waited for, so it is taken to be the one that its thread used last.
struct Wait {
  EventId call = kNone;
  EventId last_work = kNone;  // Of the work that it waited for, that which ends last.
  size_t launched = 0;        // How much of InLaunchOrder came before it.
  bool is_tight = false;      // It returned as that work ended, and not some time after.
  bool is_for_all = false;    // There is no other stream or device that it could be for.
};

// By start.
std::vector<Wait> FindWaits(const Profile& profile, std::span<const EventId> launched);

}  // namespace proflint
