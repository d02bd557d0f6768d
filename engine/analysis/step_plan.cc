#include "engine/analysis/step_plan.h"

#include <algorithm>
#include <optional>

#include "engine/analysis/steady_steps.h"
#include "engine/analysis/step_finder.h"
#include "engine/analysis/step_inference.h"

namespace proflint {
namespace {

// From the first piece of work to the last.
std::vector<StepMark> WholeProfile(const Profile& profile) {
  const Events& events = profile.events;
  for (const bool only_work : {true, false}) {
    StepMark mark{.start_ns = INT64_MAX, .end_ns = INT64_MIN, .track = MainTrack(profile)};
    const auto include = [&](EventId id) {
      mark.start_ns = std::min(mark.start_ns, events.start_ns[id]);
      mark.end_ns = std::max(mark.end_ns, events.end_ns(id));
    };
    for (EventId id = 0; id < events.size(); ++id) {
      if (only_work && !IsWork(events.kind[id]) && events.role[id] != Role::kInput) continue;
      include(id);
      if (events.launcher[id] != kNone) include(events.launcher[id]);
    }
    if (mark.start_ns <= mark.end_ns) return {mark};
  }
  return {};
}

std::vector<StepMark> ChooseMarks(const Profile& profile, StepPlan& plan) {
  using enum StepPlan::Origin;
  std::string taken_from = profile.step_marks_guessed_from;
  std::vector<StepMark> marks = profile.step_marks;
  if (marks.empty()) {
    InferredSteps inferred = InferSteps(profile);
    taken_from = std::move(inferred.taken_from);
    marks = std::move(inferred.marks);
  }
  if (marks.empty()) {
    marks = WholeProfile(profile);
    plan.origin = marks.empty() ? kNone : kWholeProfile;
    if (!marks.empty()) {
      plan.explanation = "no step markers and no repeating pattern: the profile is one step";
    }
  } else if (taken_from.empty()) {
    plan.origin = kMarkers;
  } else {
    plan.origin = kInferred;
    plan.explanation = "no step markers: steps were inferred from " + taken_from;
  }
  return marks;
}

void LayOutMarks(const Profile& profile, std::span<const StepMark> marks, StepPlan& plan) {
  for (size_t at = 1; at < marks.size() && !profile.steps_are_contiguous; ++at) {
    const StepMark& before = marks[at - 1];
    plan.concurrent |= marks[at].start_ns < before.end_ns && marks[at].track != before.track;
  }
  for (size_t at = 0; at < marks.size(); ++at) {
    Interval marked{marks[at].start_ns, marks[at].end_ns};
    if (at + 1 < marks.size() && !plan.concurrent) {
      const int64_t next = marks[at + 1].start_ns;
      marked.end_ns = profile.steps_are_contiguous ? next : std::min(next, marked.end_ns);
    }
    plan.steps.push_back({marked, marked, marks[at].name, marks[at].phase, marks[at].track});
  }
}

void AssignByTime(const Events& events, StepPlan& plan) {
  plan.step_of_event.assign(events.size(), kNone);
  StepFinder any(plan, &Step::marked);
  for (EventId id = 0; id < events.size();) {
    const TrackId track = events.track[id];
    std::optional<StepFinder> own;
    if (plan.concurrent) own.emplace(plan, &Step::marked, track);
    StepFinder& finder = own && !own->empty() ? *own : any;
    for (; id < events.size() && events.track[id] == track; ++id) {
      if (!IsDeviceWork(events.kind[id])) plan.step_of_event[id] = finder.At(events.start_ns[id]);
    }
  }
}

// Moves launched work into its launcher's step, and keeps that step open until the work ends.
void FollowLaunchers(const Profile& profile, StepPlan& plan) {
  const Events& events = profile.events;
  std::vector<bool> handed_over(events.size());
  // Work may pass through several threads, whose rows are in no helpful order.
  constexpr int kMostHops = 4;
  bool moved = true;
  for (int hop = 0; hop < kMostHops && moved; ++hop) {
    moved = false;
    for (EventId id = 0; id < events.size(); ++id) {
      const EventId parent = events.parent[id];
      EventId from = events.launcher[id];
      if (from == kNone && parent != kNone && handed_over[parent]) from = parent;
      if (from == kNone) continue;
      handed_over[id] = true;
      moved |= plan.step_of_event[id] != plan.step_of_event[from] && !IsDeviceWork(events.kind[id]);
      plan.step_of_event[id] = plan.step_of_event[from];
    }
  }
  for (EventId id = 0; id < events.size(); ++id) {
    if (!handed_over[id] || plan.step_of_event[id] == kNone || !IsWork(events.kind[id])) continue;
    const EventId launcher = events.launcher[id] == kNone ? id : events.launcher[id];
    if (profile.tracks[events.track[id]].background) continue;
    if (profile.tracks[events.track[launcher]].background) continue;
    int64_t& end = plan.steps[plan.step_of_event[id]].window.end_ns;
    end = std::max(end, events.end_ns(id));
  }
}

// When the device finished the work that was launched before the first step.
int64_t EndOfEarlierWork(const Events& events, const StepPlan& plan) {
  int64_t first_own = INT64_MAX;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.kind[id] == Kind::kKernel && plan.step_of_event[id] != kNone) {
      first_own = std::min(first_own, events.start_ns[id]);
    }
  }
  int64_t end = INT64_MIN;
  if (first_own >= plan.steps.front().window.end_ns) return end;
  for (EventId id = 0; id < events.size(); ++id) {
    if (IsDeviceWork(events.kind[id]) && plan.step_of_event[id] == kNone &&
        events.start_ns[id] < first_own) {
      end = std::max(end, std::min(events.end_ns(id), first_own));
    }
  }
  return end;
}

// A device that shows nothing while the first step's work waits in its queue is busy with work from
// before the recording. Gives the end of that, or INT64_MIN.
int64_t EndOfUnrecordedWork(const Events& events, const StepPlan& plan, int64_t latest) {
  constexpr int64_t kLongestLatencyNs = 2'000'000, kLongestStagingNs = 50'000'000;
  EventId first = kNone;
  for (EventId id = 0; id < events.size(); ++id) {
    if (!IsDeviceWork(events.kind[id]) || plan.step_of_event[id] != 0) continue;
    if (first == kNone || events.start_ns[id] < events.start_ns[first]) first = id;
  }
  const EventId call = first == kNone ? kNone : events.launcher[first];
  if (call == kNone || events.kind[call] != Kind::kRuntime) return INT64_MIN;
  const int64_t start = events.start_ns[first];
  const bool copies = events.role[call] == Role::kCopyCall && events.end_ns(call) >= start;
  const int64_t queued_since = copies ? events.start_ns[call] : events.end_ns(call);
  int64_t unexplained_ns = start - queued_since;
  if (unexplained_ns < kLongestLatencyNs) return INT64_MIN;
  for (EventId id = 0; id < events.size(); ++id) {
    const int64_t overlap_ns = Common(events.time(id), {queued_since, start}).dur_ns();
    if (overlap_ns == 0) continue;
    if (IsDeviceWork(events.kind[id])) unexplained_ns -= overlap_ns;
    // The time for which it held the host up is not the step's own either.
    const bool blocks = events.role[id] == Role::kSync || events.role[id] == Role::kCopyCall;
    if (blocks && events.kind[id] == Kind::kRuntime) latest = std::min(latest + overlap_ns, start);
  }
  const bool unrecorded = unexplained_ns > (copies ? kLongestStagingNs : kLongestLatencyNs);
  return unrecorded ? std::min(start, latest) : INT64_MIN;
}

void PlaceWindows(const Events& events, StepPlan& plan) {
  if (!plan.concurrent) {
    const bool whole = plan.origin == StepPlan::Origin::kWholeProfile;
    // The first step starts late only by as much as it ends late.
    const Step& first = plan.steps.front();
    const int64_t latest = first.marked.start_ns + (first.window.end_ns - first.marked.end_ns);
    int64_t busy_until = whole ? INT64_MIN : std::min(EndOfEarlierWork(events, plan), latest);
    if (!whole) busy_until = std::max(busy_until, EndOfUnrecordedWork(events, plan, latest));
    for (Step& step : plan.steps) {
      step.window.start_ns = std::max(step.window.start_ns, busy_until);
      busy_until = step.window.end_ns = std::max(step.window.end_ns, step.window.start_ns);
    }
  }
  StepFinder finder(plan, &Step::window);
  const int64_t begin = plan.steps.front().window.start_ns;
  for (EventId id = 0; id < events.size(); ++id) {
    if (IsDeviceWork(events.kind[id]) && events.launcher[id] == kNone &&
        events.start_ns[id] >= begin) {
      plan.step_of_event[id] = finder.At(events.start_ns[id]);
    }
  }
}

}  // namespace

StepPlan PlanSteps(const Profile& profile, const std::string& phase) {
  StepPlan plan;
  const std::vector<StepMark> marks = ChooseMarks(profile, plan);
  LayOutMarks(profile, marks, plan);
  AssignByTime(profile.events, plan);
  if (plan.steps.empty()) return plan;
  FollowLaunchers(profile, plan);
  PlaceWindows(profile.events, plan);
  ChooseSteadySteps(profile.events, marks, phase, plan);
  return plan;
}

}  // namespace proflint
