#include "engine/analysis/step_inference.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "engine/analysis/layers.h"
#include "engine/analysis/loops.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

// The calls of a range or function must hold this much of the thread's work to be its steps.
constexpr double kRangeShare = 0.9;
constexpr size_t kLongestName = 60;
constexpr int kMostOpsOfEagerCall = 4;

// Where the host issued a piece of work.
EventId Issuer(const Events& events, EventId work) {
  const bool launched = IsDeviceWork(events.kind[work]) && events.launcher[work] != kNone;
  return launched ? events.launcher[work] : work;
}

// JAX runs operators on a pool, in no fixed order. Its calls from Python have one.
bool IsEagerJaxCall(const Profile& profile, EventId id) {
  return profile.events.role[id] == Role::kEagerDispatch && profile.framework == "jax";
}

// The outermost operators of a track, through any named ranges; with none, its launches or kernels.
std::vector<EventId> OutermostWork(const Profile& profile, TrackId track) {
  const Events& events = profile.events;
  const auto [first, last] = std::equal_range(events.track.begin(), events.track.end(), track);
  const auto begin = static_cast<EventId>(first - events.track.begin());
  const auto end = static_cast<EventId>(last - events.track.begin());
  std::vector<EventId> work;
  int64_t open_until = INT64_MIN;
  for (EventId id = begin; id < end; ++id) {
    // Tracing runs operators too, but only in the steps that compile.
    if (events.role[id] == Role::kCompile) open_until = std::max(open_until, events.end_ns(id));
    const bool works = events.kind[id] == Kind::kOp || IsEagerJaxCall(profile, id);
    if (!works || events.start_ns[id] < open_until) continue;
    work.push_back(id);
    open_until = events.end_ns(id);
  }
  if (!work.empty()) return work;
  for (EventId id = 0; id < events.size(); ++id) {
    if (IsDeviceWork(events.kind[id]) && events.track[Issuer(events, id)] == track) {
      work.push_back(id);
    }
  }
  std::stable_sort(work.begin(), work.end(), [&](EventId a, EventId b) {
    return events.start_ns[Issuer(events, a)] < events.start_ns[Issuer(events, b)];
  });
  return work;
}

// How much of `work` was issued between two times.
int64_t WorkIn(const Events& events, std::span<const EventId> work, int64_t from, int64_t to) {
  const auto first_at = [&](int64_t time) {
    return std::partition_point(work.begin(), work.end(), [&](EventId id) {
      return events.start_ns[Issuer(events, id)] < time;
    });
  };
  return first_at(to) - first_at(from);
}

// A track's ranges with this role, by name, leaving out one nested in another of its name.
std::map<StringId, std::vector<EventId>> RangesByName(const Events& events, TrackId track,
                                                      Role role, Kind kind = Kind::kAnnotation) {
  std::map<StringId, std::vector<EventId>> ranges;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.track[id] != track || events.role[id] != role) continue;
    if (events.kind[id] != kind) continue;
    std::vector<EventId>& same = ranges[events.name[id]];
    if (same.empty() || events.start_ns[id] >= events.end_ns(same.back())) same.push_back(id);
  }
  return ranges;
}

std::string Quoted(const Profile& profile, StringId name) {
  return fmt::format("the repeated range \"{}\"", Shorten(profile.strings[name], kLongestName));
}

// A training step ends with its last optimizer.
InferredSteps FromOptimizer(const Profile& profile, TrackId track, std::span<const EventId> work) {
  const Events& events = profile.events;
  const std::vector<EventId>* last = nullptr;
  const auto by_name = RangesByName(events, track, Role::kOptimizer);
  for (const auto& [name, ranges] : by_name) {
    if (last == nullptr || events.end_ns(ranges.back()) > events.end_ns(last->back())) {
      last = &ranges;
    }
  }
  if (last == nullptr || last->size() < 2) return {};

  InferredSteps steps{.taken_from = Quoted(profile, events.name[last->front()])};
  int64_t start =
      std::min(events.start_ns[Issuer(events, work[0])], events.start_ns[last->front()]);
  for (const EventId range : *last) {
    // Two optimizers of one class run back to back, with no pass between them.
    const bool follows =
        !steps.marks.empty() && WorkIn(events, work, start, events.start_ns[range]) == 0;
    if (follows) {
      steps.marks.back().end_ns = events.end_ns(range);
    } else {
      steps.marks.push_back({.start_ns = start, .end_ns = events.end_ns(range), .track = track});
    }
    start = events.end_ns(range);
  }
  return steps.marks.size() < 2 ? InferredSteps() : steps;
}

// Each range starts a step, if together they lead nearly all of the work.
InferredSteps FromRanges(const Profile& profile, TrackId track, Role role,
                         std::span<const EventId> work) {
  const Events& events = profile.events;
  InferredSteps best;
  for (const auto& [name, ranges] : RangesByName(events, track, role)) {
    if (ranges.size() < 2 || (!best.marks.empty() && ranges.size() >= best.marks.size())) continue;
    const bool is_part =
        events.parent[ranges.front()] != kNone || NamesALayer(profile.strings[name]);
    if (role == Role::kUnset && is_part) continue;
    std::vector<StepMark> marks;
    int64_t held = 0;
    for (size_t at = 0; at < ranges.size(); ++at) {
      int64_t end = events.end_ns(ranges[at]);
      if (role == Role::kInput) {
        end = at + 1 < ranges.size() ? events.start_ns[ranges[at + 1]]
                                     : std::max(end, events.end_ns(Issuer(events, work.back())));
      }
      marks.push_back({.start_ns = events.start_ns[ranges[at]], .end_ns = end, .track = track});
      held += WorkIn(events, work, marks.back().start_ns, end);
    }
    const double needed = role == Role::kInput ? 0.5 : kRangeShare;
    if (held >= needed * work.size()) best = {std::move(marks), Quoted(profile, name)};
  }
  return best;
}

// Like layers repeat as steps do, but the Python function that runs the step is called less often.
void PreferOuterFunction(const Profile& profile, TrackId track, std::span<const EventId> work,
                         InferredSteps& steps) {
  const Events& events = profile.events;
  for (const auto& [name, calls] : RangesByName(events, track, Role::kUnset, Kind::kPython)) {
    if (calls.size() < 2 || 2 * calls.size() > steps.marks.size()) continue;
    std::vector<StepMark> marks;
    int64_t held = 0, least = INT64_MAX;
    for (const EventId call : calls) {
      marks.push_back(
          {.start_ns = events.start_ns[call], .end_ns = events.end_ns(call), .track = track});
      const int64_t own = WorkIn(events, work, marks.back().start_ns, marks.back().end_ns);
      held += own;
      least = std::min(least, own);
    }
    // Unequal calls are epochs or phases.
    if (held < kRangeShare * work.size() || least * std::ssize(calls) < kRangeShare * held) {
      continue;
    }
    steps = {std::move(marks), "calls of " + Shorten(profile.strings[name], kLongestName)};
  }
}

// A region's name ends in its version, as in `Torch-Compiled Region: 3/1`. All versions get one
// name.
std::vector<StringId> NamesOf(const Profile& profile, std::span<const EventId> work) {
  std::map<std::string_view, StringId> regions;
  std::vector<StringId> names;
  names.reserve(work.size());
  for (const EventId id : work) {
    StringId& name = names.emplace_back(profile.events.name[id]);
    if (profile.events.role[id] != Role::kCompiledCall) continue;
    const std::string_view text = profile.strings[name];
    name = regions.try_emplace(text.substr(0, text.rfind('/')), name).first->second;
  }
  return names;
}

InferredSteps FromPattern(const Profile& profile, TrackId track, std::span<const EventId> work) {
  const Events& events = profile.events;
  const std::vector<StringId> names = NamesOf(profile, work);
  const std::optional<Loop> loop = MainLoop(names);
  if (!loop) return {};
  // Each step uploads its batch; a layer uploads nothing.
  const auto turn = work.subspan(loop->begin, loop->period);
  const bool uploads = std::any_of(
      turn.begin(), turn.end(), [&](EventId id) { return events.role[id] == Role::kHostToDevice; });
  if (!uploads && LiesWithinAPass(names, *loop)) return {};

  // A recording more often starts in the middle of a turn than ends in one.
  const size_t spare = loop->length() % loop->period;
  InferredSteps steps{.taken_from = "the repeating sequence of operators"};
  for (size_t at = loop->begin + (loop->end == names.size() ? spare : 0);
       at + loop->period <= loop->end; at += loop->period) {
    steps.marks.push_back({.start_ns = events.start_ns[Issuer(events, work[at])],
                           .end_ns = events.end_ns(Issuer(events, work[at + loop->period - 1])),
                           .track = track});
  }
  return steps;
}

}  // namespace

TrackId MainTrack(const Profile& profile) {
  const Events& events = profile.events;
  // Forward operators, then launches, then anything.
  std::vector<std::array<int64_t, 3>> scores(profile.tracks.size());
  int64_t backward_until = INT64_MIN;
  for (EventId id = 0; id < events.size(); ++id) {
    const TrackId track = events.track[id];
    if (id == 0 || track != events.track[id - 1]) backward_until = INT64_MIN;
    if (profile.tracks[track].background) continue;
    if (events.role[id] == Role::kBackward) backward_until = events.end_ns(id);
    scores[track][0] += events.kind[id] == Kind::kOp && events.start_ns[id] >= backward_until;
    // One call can give several operators to a thread of the pool.
    if (IsEagerJaxCall(profile, id)) scores[track][0] += kMostOpsOfEagerCall;
    if (events.launcher[id] != kNone) ++scores[events.track[events.launcher[id]]][1];
    ++scores[track][2];
  }
  if (events.size() == 0) return kNone;
  return static_cast<TrackId>(std::max_element(scores.begin(), scores.end()) - scores.begin());
}

InferredSteps InferSteps(const Profile& profile) {
  const TrackId track = MainTrack(profile);
  const std::vector<EventId> work = OutermostWork(profile, track);
  if (work.empty()) return {};
  InferredSteps steps = FromOptimizer(profile, track, work);
  if (steps.marks.empty()) steps = FromRanges(profile, track, Role::kInput, work);
  if (!steps.marks.empty()) return steps;
  // From here on, what repeats may be a layer.
  steps = FromRanges(profile, track, Role::kUnset, work);
  if (!steps.marks.empty() && !RunOtherLayersEachTurn(profile, steps.marks)) return steps;
  steps = FromPattern(profile, track, work);
  PreferOuterFunction(profile, track, work, steps);
  return RunOtherLayersEachTurn(profile, steps.marks) ? InferredSteps() : steps;
}

}  // namespace proflint
