#include "engine/drawing/thinning.h"

#include <algorithm>
#include <functional>
#include <optional>

namespace proflint {
namespace {

struct Grain {
  Interval time;
  int64_t least_weight = 0;  // Of a box that is kept.
  int64_t longest_crowd_ns = 0;
};

bool Touches(Interval a, Interval b) { return a.start_ns <= b.end_ns && b.start_ns <= a.end_ns; }

// A kernel tells more than a host call of its length, and a library's frame less.
int64_t WeightOf(const Lane& lane, const Box& box) {
  const int64_t dur_ns = box.time.dur_ns();
  if (lane.part == Lane::Part::kDevice) return dur_ns;
  return dur_ns / (box.tone == Tone::kLibrary ? 32 : 4);
}

Grain GrainOf(std::span<const Lane> lanes, const Zone& zone) {
  std::vector<int64_t> weights;
  size_t busy_lanes = 0;
  for (const Lane& lane : lanes) {
    const size_t before = weights.size();
    for (const Box& box : lane.boxes) {
      if (box.time.start_ns > zone.time.end_ns) break;
      if (Touches(box.time, zone.time)) weights.push_back(WeightOf(lane, box));
    }
    busy_lanes += weights.size() > before ? 1 : 0;
  }
  if (weights.size() <= zone.boxes) return {zone.time, INT64_MIN};
  const auto first_dropped = weights.begin() + static_cast<ptrdiff_t>(zone.boxes);
  std::ranges::nth_element(weights, first_dropped, std::greater());
  // So that there are about half as many crowds as boxes, at most.
  const auto columns = static_cast<int64_t>(zone.boxes / (2 * busy_lanes) + 1);
  return {zone.time, *first_dropped + 1, zone.time.dur_ns() / columns};
}

// The finest of those that touch `time`.
std::optional<Grain> GrainAt(std::span<const Grain> grains, Interval time) {
  std::optional<Grain> finest;
  for (const Grain& each : grains) {
    if (!Touches(each.time, time)) continue;
    if (!finest) finest = each;
    finest->least_weight = std::min(finest->least_weight, each.least_weight);
    finest->longest_crowd_ns = std::min(finest->longest_crowd_ns, each.longest_crowd_ns);
  }
  return finest;
}

std::vector<bool> ChooseBoxes(const Lane& lane, std::span<const Grain> grains) {
  std::vector<bool> kept(lane.boxes.size());
  std::vector<size_t> around;
  for (size_t at = 0; at < lane.boxes.size(); ++at) {
    const Box& box = lane.boxes[at];
    while (!around.empty() && lane.boxes[around.back()].time.end_ns <= box.time.start_ns) {
      around.pop_back();
    }
    around.push_back(at);
    const std::optional<Grain> grain = GrainAt(grains, box.time);
    if (!grain || WeightOf(lane, box) < grain->least_weight) continue;
    for (auto outer = around.rbegin(); outer != around.rend() && !kept[*outer]; ++outer) {
      kept[*outer] = true;
    }
  }
  return kept;
}

void ThinLane(Lane& lane, std::span<const Grain> grains) {
  const std::vector<bool> kept = ChooseBoxes(lane, grains);
  std::vector<Box> boxes;
  std::vector<int64_t> open_ends;  // Of the kept boxes around the one in hand.
  int64_t crowd_limit_ns = INT64_MIN;
  for (size_t at = 0; at < lane.boxes.size(); ++at) {
    const Box& box = lane.boxes[at];
    while (!open_ends.empty() && open_ends.back() <= box.time.start_ns) open_ends.pop_back();
    if (kept[at]) {
      boxes.push_back(box);
      open_ends.push_back(box.time.end_ns);
      crowd_limit_ns = INT64_MIN;
      continue;
    }
    const std::optional<Grain> grain = GrainAt(grains, box.time);
    if (!grain) continue;
    const bool joins = crowd_limit_ns != INT64_MIN &&
                       box.time.start_ns < std::max(crowd_limit_ns, lane.crowds.back().time.end_ns);
    if (!joins) {
      lane.crowds.push_back({{box.time.start_ns, box.time.start_ns}});
      crowd_limit_ns = std::min(box.time.start_ns + grain->longest_crowd_ns,
                                open_ends.empty() ? INT64_MAX : open_ends.back());
    }
    Crowd& crowd = lane.crowds.back();
    const int64_t end_ns = std::max(crowd.time.end_ns, box.time.end_ns);
    crowd.busy_ns[static_cast<size_t>(box.tone)] +=
        end_ns - std::max(crowd.time.end_ns, box.time.start_ns);
    crowd.time.end_ns = end_ns;
    ++crowd.boxes;
  }
  lane.boxes = std::move(boxes);
}

}  // namespace

void Thin(std::span<Lane> lanes, std::span<const Zone> zones) {
  std::vector<Grain> grains;
  for (const Zone& zone : zones) grains.push_back(GrainOf(lanes, zone));
  for (Lane& lane : lanes) ThinLane(lane, grains);
}

}  // namespace proflint
