#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "proflint/findings.hpp"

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
    return {std::string(file_.Text(frame)), line_.Int(frame), std::string(Function(frame))};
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
  // Frames are named `file(line): function`, or `file:line function`.
  std::string_view Function(int32_t frame) const {
    const std::string_view name = name_.Text(frame);
    if (name.ends_with(".py") && file_.Text(frame).ends_with(name))
      return {};  // XLA may know only the file.
    const size_t space = name.rfind(' ');
    return space == std::string_view::npos ? name : name.substr(space + 1);
  }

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

inline std::vector<Group> Sorted(const Timeline& timeline,
                                 std::map<std::string, std::vector<EventId>> by_key) {
  std::vector<std::pair<int64_t, size_t>> order;
  std::vector<Group> groups, sorted;
  for (auto& [key, ids] : by_key) {
    groups.push_back({key, EventSet(timeline, std::move(ids))});
    order.emplace_back(-groups.back().events.TotalNs(), order.size());
  }
  std::sort(order.begin(), order.end());
  sorted.reserve(groups.size());
  for (const auto& [total, place] : order) sorted.push_back(std::move(groups[place]));
  return sorted;
}

// Groups by `key`, which is called once for each value of `code`.
template <typename Code, typename Key>
std::vector<Group> GroupByCode(const EventSet& events, Code code, Key key) {
  std::map<std::string, std::vector<EventId>> by_key;
  std::unordered_map<int64_t, std::vector<EventId>*> by_code;
  for (const Event event : events) {
    std::vector<EventId>*& ids = by_code[code(event)];
    if (ids == nullptr) ids = &by_key[key(event)];
    ids->push_back(event.id());
  }
  return Sorted(events.timeline(), std::move(by_key));
}

// In a profile of averages, one event can stand for many calls.
inline Value CallsPerStep(const EventSet& events) {
  const Timeline& timeline = events.timeline();
  if (!timeline.facts().averaged) return CountPerStep(timeline, events.size());
  const Column calls = timeline.Column("calls");
  size_t count = 0;
  for (const Event event : events) count += calls.Int(event.id(), 1);
  return CountPerStep(timeline, count);
}

}  // namespace impl

PROFLINT_DEFINE Finding Describe(const Timeline& timeline, Saving saving) {
  const int64_t time_ns = timeline.PerStep(saving.claims.length_ns());
  const bool unsure = saving.assumed || !timeline.repeats() || timeline.facts().device_time_unknown;
  return {.values = {{"time_ns", time_ns}, {"time_share", timeline.Share(time_ns)}},
          .saving_ns = saving.per_step_ns,
          .claims = std::move(saving.claims).Release(),
          .most_severity = unsure ? Severity::kWarning : Severity::kUnset};
}

PROFLINT_DEFINE Finding Describe(const EventSet& events, Saving saving) {
  Finding finding = Describe(events.timeline(), std::move(saving));
  finding.values.push_back({"calls", impl::CallsPerStep(events)});
  finding.location = UserLocation(events);
  finding.scope = ScopeOf(events);
  finding.evidence = TopNames(events);
  if (events.size() == 1) finding.most_severity = Severity::kWarning;
  return finding;
}

PROFLINT_DEFINE void AddValues(Finding& finding, Row values) {
  for (Field& field : values) finding.values.push_back(std::move(field));
}

PROFLINT_DEFINE Value CountPerStep(const Timeline& timeline, size_t count) {
  const auto steps = static_cast<size_t>(std::max(timeline.steady_steps(), 1));
  if (count % steps == 0 || count >= 10 * steps) return (count + steps / 2) / steps;
  const double each = static_cast<double>(count) / static_cast<double>(steps);
  return each < 0.1 ? each : std::round(10 * each) / 10;
}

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
  std::stable_sort(frames.begin(), frames.end(),
                   [](const FrameTime& a, const FrameTime& b) { return a.self_ns > b.self_ns; });
  return frames;
}

PROFLINT_DEFINE std::vector<Group> GroupBy(const EventSet& events,
                                           const std::function<std::string(Event)>& key) {
  std::map<std::string, std::vector<EventId>> by_key;
  for (const Event event : events) by_key[key(event)].push_back(event.id());
  return impl::Sorted(events.timeline(), std::move(by_key));
}

PROFLINT_DEFINE std::vector<Group> GroupByName(const EventSet& events) {
  return impl::GroupByCode(
      events, [](Event event) { return event.name_code(); },
      [](Event event) { return std::string(event.name()); });
}

PROFLINT_DEFINE std::vector<Group> GroupByCallSite(const EventSet& events) {
  const Timeline& timeline = events.timeline();
  const impl::UserFrames frames(timeline);
  const auto around = [](Event event) {
    const Event range = impl::NamedRange(event), op = event.OutermostOp();
    return range ? range : op ? op : event;
  };
  constexpr int64_t kKinds = 3;
  return impl::GroupByCode(
      events,
      [&](Event event) {
        const int32_t frame = frames.Innermost(event.frame());
        if (frame != kNone) return kKinds * frame;
        if (event.scope() != kNone) return kKinds * event.scope() + 1;
        return kKinds * around(event).name_code() + 2;
      },
      [&](Event event) {
        // No line number: it would change with every edit above it.
        const Location place = frames.At(frames.Innermost(event.frame()));
        if (!place.file.empty()) return place.file + ": " + place.function;
        if (event.scope() != kNone) return impl::ScopePath(timeline, event.scope());
        return std::string(around(event).name());
      });
}

PROFLINT_DEFINE std::vector<Row> TopGroups(const std::vector<Group>& groups) {
  std::vector<Row> rows;
  for (const Group& group : groups) {
    if (rows.size() == kListed) break;
    const Timeline& timeline = group.events.timeline();
    rows.push_back({{"name", group.key},
                    {"calls", impl::CallsPerStep(group.events)},
                    {"time_ns", timeline.PerStep(group.events.TotalNs())}});
  }
  return rows;
}

PROFLINT_DEFINE std::vector<Row> LongestRows(const EventSet& events) {
  std::vector<Row> rows;
  for (const Event event : events.Longest(kListed)) {
    rows.push_back({{"name", event.name()},
                    {"step", event.step() == kNone ? Value() : Value(event.step())},
                    {"start_ns", event.start_ns()},
                    {"dur_ns", event.dur_ns()}});
  }
  return rows;
}

PROFLINT_DEFINE std::string ListInWords(const std::vector<std::string>& items) {
  std::string text;
  for (size_t at = 0; at < std::min(items.size(), kListed); ++at) {
    if (at > 0) text += at + 1 == items.size() ? " and " : ", ";
    text += items[at];
  }
  if (items.size() > kListed) text += " and " + std::to_string(items.size() - kListed) + " more";
  return text;
}

}  // namespace proflint::sdk
