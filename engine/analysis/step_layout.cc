#include "engine/analysis/step_layout.h"

#include <algorithm>

#include "engine/base/merge_runs.h"
#include "engine/base/statistics.h"

namespace proflint {
namespace {

// A host that shows nothing for longer than this, and than its step has taken, waits.
constexpr int64_t kShortestIdleNs = 2'000'000;
// Between two steps it may take this many times as long as usual, and still not have waited.
constexpr double kMostGapRatio = 3;

struct HostWork {
  int64_t start_ns = 0, end_ns = 0;  // On the host.
  int64_t done_ns = 0;               // With what it launched.
  TrackId track = kNone;
};

// An idle server runs operators too, as it polls. So with a device, only what drives it counts.
std::vector<HostWork> WorkOfHost(const Events& events) {
  const bool has_device = std::ranges::any_of(events.kind, IsDeviceWork);
  std::vector<HostWork> work;
  for (EventId id = 0; id < events.size(); ++id) {
    const Role role = events.role[id];
    const bool counts = has_device ? IsDeviceWork(events.kind[id]) || role == Role::kSync
                                   : events.kind[id] == Kind::kOp;
    const EventId call = IsDeviceWork(events.kind[id]) ? events.launcher[id] : id;
    if ((!counts && role != Role::kGc) || call == kNone) continue;
    work.push_back(
        {events.start_ns[call], events.end_ns(call), events.end_ns(id), events.track[call]});
  }
  MergeRuns(std::span(work), [](const auto& a, const auto& b) { return a.start_ns < b.start_ns; });
  return work;
}

// Extends a step over the work that its thread goes on to do, such as sampling, up to `limit_ns`.
// Returns when all of it was done.
int64_t FollowThread(std::span<const HostWork> work, int64_t limit_ns, Step& step) {
  int64_t done_ns = step.marked.end_ns;
  auto next = std::ranges::lower_bound(work, step.marked.start_ns, {}, &HostWork::start_ns);
  for (; next != work.end() && next->start_ns < limit_ns; ++next) {
    if (next->track != step.track) continue;
    if (next->start_ns - done_ns > std::max(kShortestIdleNs, done_ns - step.marked.start_ns)) break;
    step.marked.end_ns = std::clamp(next->end_ns, step.marked.end_ns, limit_ns);
    done_ns = std::max({done_ns, next->done_ns, next->end_ns});
  }
  return done_ns;
}

// Steps that a caller or a request starts, of those at `places`. A decode step needs no new
// request, so the usual time before one is the loop's own.
void AddWorkAfterMarks(const Events& events, std::span<const size_t> places, StepPlan& plan) {
  std::vector<Step>& steps = plan.steps;
  const std::vector<HostWork> work = WorkOfHost(events);
  std::vector<int64_t> done_ns;
  std::vector<double> own_gaps;
  for (const size_t at : places) {
    const Step* next = at + 1 < steps.size() ? &steps[at + 1] : nullptr;
    const int64_t limit_ns = next != nullptr ? next->marked.start_ns : INT64_MAX;
    done_ns.push_back(std::min(FollowThread(work, limit_ns, steps[at]), limit_ns));
    if (next != nullptr && next->phase == "decode") own_gaps.push_back(limit_ns - done_ns.back());
  }
  if (own_gaps.empty()) return;
  const auto usual_ns = static_cast<int64_t>(Median(std::move(own_gaps)));
  for (size_t place = 0; place < places.size() && places[place] + 1 < steps.size(); ++place) {
    const int64_t next_ns = steps[places[place] + 1].marked.start_ns;
    const bool waited = next_ns - done_ns[place] > kMostGapRatio * usual_ns;
    steps[places[place]].marked.end_ns = waited ? done_ns[place] + usual_ns : next_ns;
  }
}

}  // namespace

void LayOutSteps(const Profile& profile, std::span<const StepMark> marks, StepPlan& plan) {
  for (size_t at = 1; at < marks.size() && !profile.steps_are_contiguous; ++at) {
    const StepMark& before = marks[at - 1];
    plan.concurrent |= marks[at].start_ns < before.end_ns && marks[at].track != before.track;
  }
  std::vector<size_t> followed;
  for (size_t at = 0; at < marks.size(); ++at) {
    const StepMark& mark = marks[at];
    const StepMark* next = at + 1 < marks.size() && !plan.concurrent ? &marks[at + 1] : nullptr;
    const bool runs_on =
        profile.steps_are_contiguous && (next == nullptr || next->phase != "prefill");
    Interval marked = {mark.start_ns, mark.end_ns};
    if (next != nullptr)
      marked.end_ns = runs_on ? next->start_ns : std::min(next->start_ns, mark.end_ns);
    const bool serves = mark.phase == "prefill" || mark.phase == "decode";
    if (!runs_on && serves && !plan.concurrent) followed.push_back(at);
    plan.steps.push_back({marked, marked, mark.name, mark.phase, mark.track});
  }
  if (!followed.empty()) AddWorkAfterMarks(profile.events, followed, plan);
  for (Step& step : plan.steps) step.window = step.marked;
}

}  // namespace proflint
