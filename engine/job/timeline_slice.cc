#include "engine/job/timeline_slice.h"

#include <algorithm>
#include <array>

#include "engine/base/text.h"

namespace proflint {
namespace {

constexpr size_t kMostSpans = 100;
constexpr size_t kMostClaimed = 60;
constexpr size_t kMostCrowds = 30;
constexpr int64_t kCrowdGap = 100;  // Short events this part of the window apart are drawn as one.
constexpr size_t kClaimsInView = 20;
constexpr int64_t kWidestGap = 4;  // Between claims in view, in lengths of the longest.
constexpr int kDeepest = 4;
constexpr size_t kLongestName = 80;
// An event narrower than this part of the window could not be seen.
constexpr int64_t kResolution = 500;

// The longest claim with room on both sides. Claims that are small and many show with neighbours.
Interval ChooseWindow(std::span<const Interval> claims) {
  const auto longest = std::max_element(
      claims.begin(), claims.end(), [](Interval a, Interval b) { return a.dur_ns() < b.dur_ns(); });
  Interval window = *longest;
  const size_t neighbours = claims.size() < kMostClaimed ? 0 : kClaimsInView;
  const std::span<const Interval> after(longest + 1, claims.end());
  for (const Interval& next : after.first(std::min(after.size(), neighbours))) {
    if (next.start_ns - window.end_ns > kWidestGap * longest->dur_ns()) break;
    window.end_ns = next.end_ns;
  }
  const int64_t margin = window.dur_ns() / 2;
  return {std::max<int64_t>(0, window.start_ns - margin), window.end_ns + margin};
}

// kNone if it lies too deep to show.
int DepthOf(const Events& events, EventId id) {
  int depth = 0;
  for (; events.parent[id] != kNone; id = events.parent[id]) {
    if (++depth > kDeepest) return kNone;
  }
  return depth;
}

// Closes ever wider gaps until few enough claims are left.
Intervals Coarsen(Intervals claims) {
  for (int64_t gap = 1; claims.size() > kMostClaimed; gap *= 2) {
    Intervals joined = {claims.front()};
    for (const Interval& next : std::span(claims).subspan(1)) {
      if (next.start_ns - joined.back().end_ns > gap) joined.push_back(next);
      joined.back().end_ns = next.end_ns;
    }
    claims = std::move(joined);
  }
  return claims;
}

// Neighbours that are not shown one by one. Without them a busy track would look idle.
struct Crowd {
  TrackId track;
  EventId parent;
  int depth;
  Interval time;
  int64_t events = 0, busy_ns = 0;
};

// `shown` ascends.
void AddCrowds(const Profile& profile, std::span<const EventId> shown, TimelineSlice& slice) {
  const Events& events = profile.events;
  const auto is_shown = [shown](EventId id) { return std::ranges::binary_search(shown, id); };
  std::vector<Crowd> crowds;
  std::array<size_t, kDeepest + 1> latest{};  // By depth: one past its place in `crowds`.
  for (EventId id = 0; id < events.size(); ++id) {
    const Interval time = {events.start_ns[id], events.end_ns(id)};
    if (time.end_ns <= slice.window.start_ns || time.start_ns >= slice.window.end_ns) continue;
    const TrackId track = events.track[id];
    const EventId parent = events.parent[id];
    const int depth = DepthOf(events, id);
    if (depth == kNone || events.kind[id] == Kind::kPython || profile.tracks[track].background ||
        is_shown(id) || (parent != kNone && !is_shown(parent))) {
      continue;
    }
    const Crowd* last = latest[depth] > 0 ? &crowds[latest[depth] - 1] : nullptr;
    if (last == nullptr || last->track != track || last->parent != parent ||
        time.start_ns - last->time.end_ns > slice.window.dur_ns() / kCrowdGap) {
      crowds.push_back({track, parent, depth, {time.start_ns, time.start_ns}});
      latest[depth] = crowds.size();
    }
    Crowd& crowd = crowds[latest[depth] - 1];
    const int64_t end_ns = std::max(crowd.time.end_ns, time.end_ns);
    crowd.busy_ns += end_ns - std::max(crowd.time.end_ns, time.start_ns);
    crowd.time.end_ns = end_ns;
    ++crowd.events;
  }
  std::stable_sort(crowds.begin(), crowds.end(),
                   [](const Crowd& a, const Crowd& b) { return a.busy_ns > b.busy_ns; });
  for (const Crowd& crowd : std::span(crowds).first(std::min(crowds.size(), kMostCrowds))) {
    slice.spans.push_back(
        {.track = Shorten(profile.tracks[crowd.track].name, kLongestName),
         .name = FormatCount(crowd.events) + " short, busy for " + FormatDuration(crowd.busy_ns),
         .kind = "short events",
         .depth = crowd.depth,
         .time = crowd.time});
  }
}

}  // namespace

TimelineSlice SliceAround(const Views& views, std::span<const Interval> claims) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  TimelineSlice slice{.window = ChooseWindow(claims)};
  slice.claimed = Coarsen(Intersect(claims, {&slice.window, 1}));

  const Interval window = slice.window;
  const auto visible_ns = [&](EventId id) {
    return std::min(events.end_ns(id), window.end_ns) -
           std::max(events.start_ns[id], window.start_ns);
  };
  const int64_t least_ns = window.dur_ns() / kResolution;
  std::vector<EventId> shown;
  for (EventId id = 0; id < events.size(); ++id) {
    if (visible_ns(id) <= least_ns || events.kind[id] == Kind::kPython) continue;
    if (profile.tracks[events.track[id]].background || DepthOf(events, id) == kNone) continue;
    shown.push_back(id);
  }
  std::stable_sort(shown.begin(), shown.end(),
                   [&](EventId a, EventId b) { return visible_ns(a) > visible_ns(b); });
  shown.resize(std::min(shown.size(), kMostSpans));
  std::sort(shown.begin(), shown.end());
  for (const EventId id : shown) {
    slice.spans.push_back({.track = Shorten(profile.tracks[events.track[id]].name, kLongestName),
                           .name = Shorten(profile.strings[events.name[id]], kLongestName),
                           .kind = std::string(NameOf(events.kind[id])),
                           .depth = DepthOf(events, id),
                           .time = {events.start_ns[id], events.end_ns(id)}});
  }
  AddCrowds(profile, shown, slice);
  return slice;
}

}  // namespace proflint
