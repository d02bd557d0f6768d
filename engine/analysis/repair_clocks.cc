// A launch bounds a device's lead over the host from above, and a wait bounds it from below. Where
// the device's queue ran empty the two meet, and that is what tells a lead from a long queue.

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/analysis/repair.h"
#include "engine/base/statistics.h"

namespace proflint {
namespace {

constexpr double kMost = 0.75;

// At a time on the device's clock.
struct Bound {
  double time_ns, lead_ns;
};

struct Line {
  double slope = 0, offset_ns = 0;
  double At(double time_ns) const { return offset_ns + slope * time_ns; }
  double Above(const Bound& bound) const { return bound.lead_ns - At(bound.time_ns); }
};

struct Bounds {
  std::vector<Bound> upper, lower;  // In the host's order.
  std::optional<Bound> loose;       // The highest of the waits that returned at once.
  bool waits_are_sure = true;
};

// The median slope between bounds that lie half of them apart.
double SlopeThrough(std::span<const Bound> bounds) {
  constexpr double kSteepest = 0.2;
  std::vector<double> slopes;
  for (size_t from = 0, to = (bounds.size() + 1) / 2; to < bounds.size(); ++from, ++to) {
    const double apart_ns = bounds[to].time_ns - bounds[from].time_ns;
    if (apart_ns > 0) slopes.push_back((bounds[to].lead_ns - bounds[from].lead_ns) / apart_ns);
  }
  const double slope = Median(std::move(slopes));
  return std::abs(slope) < kSteepest ? slope : 0;
}

std::vector<double> Heights(std::span<const Bound> bounds, const Line& line) {
  std::vector<double> heights;
  for (const Bound& bound : bounds) heights.push_back(line.Above(bound));
  return heights;
}

// That which three in four stay under.
double UsualMiss(std::vector<double> heights) {
  for (double& height : heights) height = std::abs(height);
  return Percentile(std::move(heights), kMost);
}

Line LineThrough(std::span<const Bound> bounds, double slope) {
  return {slope, Median(Heights(bounds, {slope}))};
}

// The tightest of each eighth.
std::vector<Bound> Lowest(std::span<const Bound> upper) {
  const size_t parts = std::min<size_t>(8, upper.size());
  std::vector<Bound> lowest;
  for (size_t part = 0; part < parts; ++part) {
    const size_t from = part * upper.size() / parts, to = (part + 1) * upper.size() / parts;
    lowest.push_back(std::ranges::min(upper.subspan(from, to - from), {}, &Bound::lead_ns));
  }
  return lowest;
}

// The lead with this slope on which waits and launches agree, if they do.
std::optional<Line> AgreedLead(const Bounds& bounds, double slope) {
  constexpr double kWidestNs = 250'000;
  Line line = LineThrough(bounds.lower, slope);
  double room_ns = INFINITY;
  size_t strays_allowed = 1 + bounds.upper.size() / 100;
  for (const Bound& bound : bounds.upper) {
    const double above_ns = line.Above(bound);
    if (above_ns >= -2 * kLatencyNs) {
      room_ns = std::min(room_ns, above_ns);
    } else if (bound.lead_ns > -kClockJitterNs || strays_allowed-- == 0) {
      return std::nullopt;
    }
  }
  if (std::isinf(room_ns) || (room_ns > kWidestNs && !bounds.waits_are_sure)) return std::nullopt;
  line.offset_ns += std::min<double>(kLatencyNs, room_ns / 2);
  return line;
}

// A steady clock is the simpler story, so drift must fit far better.
std::optional<Line> BestAgreedLead(const Bounds& bounds, std::span<const Bound> lowest) {
  if (bounds.lower.empty()) return std::nullopt;
  std::optional<Line> best;
  double best_miss_ns = INFINITY;
  for (const double slope : {0.0, SlopeThrough(bounds.lower), SlopeThrough(lowest)}) {
    const std::optional<Line> lead = AgreedLead(bounds, slope);
    if (!lead) continue;
    std::vector<double> misses = Heights(lowest, *lead);
    for (const Bound& bound : bounds.lower) misses.push_back(lead->Above(bound));
    const double miss_ns = UsualMiss(std::move(misses));
    if (2 * miss_ns + kClockJitterNs >= best_miss_ns) continue;
    best = lead;
    best_miss_ns = miss_ns;
  }
  return best;
}

// Without waits, only a clock that is behind can be seen.
std::optional<Line> LeadByLaunches(std::span<const Bound> lowest) {
  constexpr size_t kFewestForLine = 4;
  Line line = LineThrough(lowest, SlopeThrough(lowest));
  const bool early = std::ranges::count_if(lowest, [](const Bound& bound) {
                       return bound.lead_ns < -kClockJitterNs;
                     }) > std::ssize(lowest) / 2;
  if (!early) return std::nullopt;
  // A queue that grows also gives a line, but never one that falls further behind the launches.
  if (lowest.size() < kFewestForLine || line.slope > 0 ||
      UsualMiss(Heights(lowest, line)) > kClockJitterNs) {
    const std::vector<double> leads = Heights(lowest, {});
    if (Percentile(leads, kMost) > -kClockJitterNs) return std::nullopt;
    line = {0, std::ranges::min(leads)};
  }
  line.offset_ns -= kLatencyNs;
  return line;
}

std::optional<Line> LeadOf(const Bounds& bounds) {
  const auto is_early = [](const Bound& bound) { return bound.lead_ns < -kClockJitterNs; };
  const auto is_late = [](const Bound& bound) { return bound.lead_ns > kClockJitterNs; };
  const auto early = std::ranges::count_if(bounds.upper, is_early);
  const auto late = std::ranges::count_if(bounds.lower, is_late);
  if (early + late == 0) return std::nullopt;
  const std::vector<Bound> lowest = Lowest(bounds.upper);
  const std::optional<Line> lead = BestAgreedLead(bounds, lowest);
  if (!lead) return LeadByLaunches(lowest);
  // One stray event is no reason to move the rest.
  const auto explains_late = [&](const Bound& bound) {
    return is_late(bound) && std::abs(lead->Above(bound)) < bound.lead_ns / 2;
  };
  const auto explains_early = [&](const Bound& bound) {
    return is_early(bound) && lead->Above(bound) > -kClockJitterNs;
  };
  const bool explains = std::ranges::any_of(bounds.lower, explains_late) ||
                        std::ranges::any_of(bounds.upper, explains_early);
  return explains ? lead : std::nullopt;
}

std::vector<Bounds> BoundsByDevice(const Profile& profile, std::span<const EventId> launched) {
  const Events& events = profile.events;
  std::vector<Bounds> bounds(profile.devices.size());
  const auto device_of = [&](EventId work) { return profile.tracks[events.track[work]].device; };
  const auto bound = [](int64_t device_ns, int64_t host_ns) {
    return Bound{static_cast<double>(device_ns), static_cast<double>(device_ns - host_ns)};
  };
  for (const EventId work : launched) {
    if (device_of(work) == kNone) continue;
    bounds[device_of(work)].upper.push_back(
        bound(events.start_ns[work], events.start_ns[events.launcher[work]]));
  }
  for (const Wait& wait : FindWaits(profile, launched)) {
    Bounds& own = bounds[device_of(wait.last_work)];
    const Bound lower = bound(events.end_ns(wait.last_work), events.end_ns(wait.call));
    if (wait.is_tight) {
      own.lower.push_back(lower);
      own.waits_are_sure &= wait.is_for_all;
    } else if (!own.loose || lower.lead_ns > own.loose->lead_ns) {
      own.loose = lower;
    }
  }
  for (Bounds& own : bounds) {
    if (!own.lower.empty() || !own.loose) continue;
    own.lower = {*own.loose};
    own.waits_are_sure = false;
  }
  return bounds;
}

}  // namespace

std::vector<ClockShift> AlignClocks(Profile& profile, std::span<const EventId> launched) {
  std::vector<ClockShift> shifts;
  std::vector<std::optional<Line>> leads;
  for (const Bounds& bounds : BoundsByDevice(profile, launched)) {
    const auto device = static_cast<int32_t>(leads.size());
    const std::optional<Line>& lead = leads.emplace_back(LeadOf(bounds));
    if (!lead) continue;
    shifts.push_back({device, std::llround(lead->At(bounds.upper.front().time_ns)),
                      std::llround(lead->At(bounds.upper.back().time_ns))});
  }
  if (shifts.empty()) return shifts;

  const auto on_host = [&](TrackId track, int64_t time_ns) -> int64_t {
    const int32_t device = track == kNone ? kNone : profile.tracks[track].device;
    if (device == kNone || !leads[device]) return time_ns;
    return time_ns - std::llround(leads[device]->At(static_cast<double>(time_ns)));
  };
  Events& events = profile.events;
  for (EventId id = 0; id < events.size(); ++id) {
    const int64_t end_ns = on_host(events.track[id], events.end_ns(id));
    events.start_ns[id] = on_host(events.track[id], events.start_ns[id]);
    events.dur_ns[id] = end_ns - events.start_ns[id];
  }
  for (StepMark& mark : profile.step_marks) {
    mark.start_ns = on_host(mark.track, mark.start_ns);
    mark.end_ns = on_host(mark.track, mark.end_ns);
  }
  return shifts;
}

}  // namespace proflint
