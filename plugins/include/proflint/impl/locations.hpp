#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "proflint/impl/frames.hpp"
#include "proflint/impl/merge_runs.hpp"
#include "proflint/locations.hpp"

namespace proflint::sdk {

namespace impl {

// A set's place and scope are read from a sample of this size.
inline constexpr size_t kMostSampled = 4096;
inline constexpr int kDeepestTree = 1024;

// Finds the user's frame for rows of `code`.
class UserFrames {
 public:
  explicit UserFrames(const Timeline& timeline)
      : rows_(timeline.code().rows()),
        parent_(timeline.code()["parent"]),
        library_(timeline.code()["library"]),
        file_(timeline.code()["file"]),
        line_(timeline.code()["line"]),
        name_(timeline.code()["name"]) {}

  int32_t Innermost(int32_t frame) const {
    for (int depth = 0; static_cast<size_t>(frame) < rows_ && depth < kDeepestTree; ++depth) {
      if (library_.Int(frame) == 0 && !file_.Text(frame).empty()) return frame;
      frame = static_cast<int32_t>(parent_.Int(frame, kNone));
    }
    return kNone;
  }

  Location At(int32_t frame) const {
    if (frame == kNone) return {};
    const std::string_view file = file_.Text(frame);
    return {std::string(file), line_.Int(frame),
            std::string(FunctionOfFrame(name_.Text(frame), file))};
  }

  // The same line may be reached by several stacks.
  Location Heaviest(const std::vector<FrameTime>& frames) const {
    std::map<std::pair<int64_t, int64_t>, FrameTime> by_line;
    FrameTime heaviest;
    for (const FrameTime& each : frames) {
      const int32_t frame = Innermost(each.frame);
      if (frame == kNone) continue;
      FrameTime& line = by_line[{file_.Code(frame), line_.Int(frame)}];
      line = {frame, line.self_ns + each.self_ns + 1};
      if (line.self_ns > heaviest.self_ns) heaviest = line;
    }
    return At(heaviest.frame);
  }

 private:
  size_t rows_;
  Column parent_, library_, file_, line_, name_;
};

template <typename Visit>
void ForSample(const EventSet& events, Visit visit) {
  // An odd stride does not fall in step with the usual repeats.
  const size_t stride = events.size() / kMostSampled | 1;
  for (size_t place = 0; place < events.size(); place += stride) visit(events[place]);
}

// The user's own range around an event.
inline Event NamedRange(Event event) {
  return event.Enclosing([&](Event outer) {
    return outer != event && outer.kind() == Kind::kAnnotation && outer.role() == Role::kUnset;
  });
}

inline std::string ScopePath(const Timeline& timeline, int32_t scope) {
  return std::string(timeline.scopes()["path"].Text(scope));
}

}  // namespace impl

PROFLINT_DEFINE Location UserLocation(const Timeline& timeline, int32_t frame) {
  const impl::UserFrames frames(timeline);
  return frames.At(frames.Innermost(frame));
}

PROFLINT_DEFINE Location UserLocation(const Timeline& timeline,
                                      const std::vector<FrameTime>& frames) {
  return impl::UserFrames(timeline).Heaviest(frames);
}

PROFLINT_DEFINE Location UserLocation(const EventSet& events) {
  std::map<int32_t, int64_t> by_frame;
  impl::ForSample(events, [&](Event event) { by_frame[event.frame()] += event.dur_ns(); });
  std::vector<FrameTime> frames;
  frames.reserve(by_frame.size());
  for (const auto& [frame, dur_ns] : by_frame) frames.push_back({frame, dur_ns});
  return UserLocation(events.timeline(), frames);
}

PROFLINT_DEFINE std::string ScopeOf(const EventSet& events) {
  const Timeline& timeline = events.timeline();
  std::map<int32_t, int64_t> by_scope;
  std::map<std::string_view, int64_t> by_range;
  int64_t total = 0;
  impl::ForSample(events, [&](Event event) {
    const int64_t weight = event.dur_ns() + 1;
    total += weight;
    if (event.scope() != kNone) by_scope[event.scope()] += weight;
    if (const Event range = impl::NamedRange(event)) by_range[range.name()] += weight;
  });
  // A parent's id is below its children's, so the last scope has all of its time by now.
  const Column parents = timeline.scopes()["parent"];
  while (!by_scope.empty()) {
    const auto [scope, weight] = *by_scope.rbegin();
    if (2 * weight > total) return impl::ScopePath(timeline, scope);
    by_scope.erase(scope);
    const auto parent = static_cast<int32_t>(parents.Int(scope, kNone));
    if (parent != kNone && parent < scope) by_scope[parent] += weight;
  }
  for (const auto& [name, weight] : by_range) {
    if (2 * weight > total) return std::string(name);
  }
  return "";
}

PROFLINT_DEFINE std::vector<FrameTime> PythonTime(const Timeline& timeline, const Intervals& time) {
  std::vector<int64_t> by_frame(timeline.code().rows());
  std::vector<int64_t> before = {0};  // The length of `time` before each of its intervals.
  for (const Timeline::Lane& lane : timeline.lanes()) {
    if (!lane.python || lane.background) continue;
    if (before.size() == 1) {
      for (const Interval& part : time) before.push_back(before.back() + Length(part));
    }
    auto next = time.begin();
    for (EventId id = lane.begin; id < lane.end; ++id) {
      const Event call = timeline[id];
      while (next != time.end() && next->end_ns <= call.start_ns()) ++next;
      if (next == time.end()) break;
      if (next->start_ns >= call.end_ns() || call.frame() == kNone) continue;
      const auto last = next->end_ns >= call.end_ns()
                            ? next
                            : std::partition_point(next, time.end(), [&](const Interval& part) {
                                return part.start_ns < call.end_ns();
                              }) - 1;
      const int64_t inside_ns = before[last - time.begin() + 1] - before[next - time.begin()] -
                                std::max<int64_t>(call.start_ns() - next->start_ns, 0) -
                                std::max<int64_t>(last->end_ns - call.end_ns(), 0);
      by_frame[call.frame()] += inside_ns;
      if (call.parent() && call.parent().frame() != kNone) {
        by_frame[call.parent().frame()] -= inside_ns;
      }
    }
  }
  std::vector<FrameTime> frames;
  for (size_t frame = 0; frame < by_frame.size(); ++frame) {
    if (by_frame[frame] > 0) frames.push_back({static_cast<int32_t>(frame), by_frame[frame]});
  }
  impl::MergeRuns(std::span(frames),
                  [](const FrameTime& a, const FrameTime& b) { return a.self_ns > b.self_ns; });
  return frames;
}

}  // namespace proflint::sdk
