#include "engine/job/instances.h"

#include <algorithm>
#include <limits>

#include "engine/analysis/step_plan.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

constexpr size_t kInstancesListed = 3, kLongestInstanceName = 200;
// Of what an event and a span cover together, the share that both must.
constexpr double kLeastMatch = 0.8;

struct Instance {
  Finding* finding;
  Interval time;
  EventId event = kNone;
  double match = kLeastMatch;
};

// The first row holds the message's values, and a message names its costliest thing.
bool OnlyRepeatsMessage(const std::vector<Row>& evidence) {
  const auto is_total = [](const Field& field) {
    return field.name == "name" || field.name == "calls" || field.name == "time_ns";
  };
  return evidence.size() == 1 ||
         (evidence.size() == 2 && std::ranges::all_of(evidence[1], is_total));
}

void MatchEvents(const Profile& profile, std::span<Instance> instances) {
  const Events& events = profile.events;
  int64_t shortest_ns = std::numeric_limits<int64_t>::max();
  for (const Instance& each : instances) shortest_ns = std::min(shortest_ns, each.time.dur_ns());
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.dur_ns[id] <= shortest_ns / 2 || events.role[id] == Role::kStep ||
        profile.tracks[events.track[id]].background)
      continue;
    const Interval own = events.time(id);
    for (Instance& each : instances) {
      const int64_t both_ns =
          std::min(own.end_ns, each.time.end_ns) - std::max(own.start_ns, each.time.start_ns);
      if (both_ns <= 0) continue;
      double match = static_cast<double>(both_ns) /
                     static_cast<double>(own.dur_ns() - both_ns + each.time.dur_ns());
      // An operator or a range says more than the library's functions around it.
      if (events.kind[id] == Kind::kPython) match *= 0.9;
      if (match <= each.match) continue;
      each.match = match;
      each.event = id;
    }
  }
}

Value StepOfInstance(const StepPlan& plan, const Instance& instance) {
  if (instance.event != kNone && plan.step_of_event[instance.event] != kNone)
    return int64_t{plan.step_of_event[instance.event]};
  const int64_t middle_ns = instance.time.start_ns + instance.time.dur_ns() / 2;
  const auto step = std::ranges::find_if(plan.steps, [middle_ns](const Step& each) {
    return middle_ns >= each.window.start_ns && middle_ns < each.window.end_ns;
  });
  return step == plan.steps.end() || plan.concurrent ? Value() : Value(step - plan.steps.begin());
}

}  // namespace

void AddInstancesAsEvidence(const Views& views, std::span<Finding> findings) {
  constexpr size_t kMostInstances = 60;  // Each is tried on every long event.
  std::vector<Instance> instances;
  for (Finding& finding : findings) {
    if (!OnlyRepeatsMessage(finding.evidence) || instances.size() >= kMostInstances) continue;
    for (size_t at = 0; at < std::min(finding.spans.size(), kInstancesListed); ++at)
      instances.push_back({&finding, finding.spans[at]});
  }
  if (instances.empty()) return;
  const Profile& profile = views.profile();
  MatchEvents(profile, instances);
  for (const Instance& each : instances) {
    Value name;
    if (each.event != kNone) {
      name = Shorten(profile.strings[ShortNameOf(profile, profile.events.name[each.event])],
                     kLongestInstanceName);
    }
    each.finding->evidence.push_back({{"name", std::move(name)},
                                      {"step", StepOfInstance(views.steps(), each)},
                                      {"start_ns", each.time.start_ns},
                                      {"dur_ns", each.time.dur_ns()}});
  }
}

}  // namespace proflint
