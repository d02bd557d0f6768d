#include "engine/drawing/slice.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "engine/base/text.h"
#include "engine/drawing/lanes.h"
#include "engine/drawing/thinning.h"

namespace proflint {
namespace {

constexpr size_t kSliceTracks = 8;
constexpr size_t kSliceBoxes = 60;
constexpr size_t kMostClaimed = 60;
constexpr size_t kClaimsInView = 20;
constexpr int64_t kWidestGap = 4;  // Between claims in view, in lengths of the longest.
constexpr size_t kLongestName = 80;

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

}  // namespace

Slicer::Slicer(const Views& views)
    : profile_(views.profile()), tracks_(ChooseTracks(views, kSliceTracks).tracks) {}

TimelineSlice Slicer::Around(std::span<const Interval> claims) const {
  TimelineSlice slice{.window = ChooseWindow(claims)};
  slice.claimed = Coarsen(Intersect(claims, {&slice.window, 1}));
  std::vector<Lane> lanes = RecordedLanes(profile_, tracks_, slice.window);
  std::erase_if(lanes, [](const Lane& lane) { return lane.part == Lane::Part::kPython; });
  const Zone zone = {slice.window, kSliceBoxes};
  Thin(lanes, {&zone, 1});
  for (const Lane& lane : lanes) {
    std::string track = Shorten(TrackTitle(profile_, lane.track), kLongestName);
    if (lane.part == Lane::Part::kRuntime) track += fmt::format(", {}", NameOf(lane.part));
    for (const Box& box : lane.boxes) {
      const StringId name = ShortNameOf(profile_, profile_.events.name[box.event]);
      slice.spans.push_back({track, Shorten(profile_.strings[name], kLongestName),
                             std::string(NameOf(profile_.events.kind[box.event])),
                             std::string(NameOf(box.tone)), box.time});
    }
    for (const Crowd& crowd : lane.crowds) {
      const int64_t busy_ns =
          std::accumulate(crowd.busy_ns.begin(), crowd.busy_ns.end(), int64_t{0});
      slice.spans.push_back(
          {track,
           fmt::format("{} short, busy for {}", FormatCount(crowd.boxes), FormatDuration(busy_ns)),
           std::string(TimelineSlice::kCrowd), "", crowd.time});
    }
  }
  return slice;
}

}  // namespace proflint
