#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/intervals.h"
#include "engine/model/profile.h"

namespace proflint {

struct Step {
  Interval marked;  // On the host, from its marker to the next.
  Interval window;  // Until the work that it launched has ended. Causes are counted in here.
  std::string name;
  std::string phase;
  TrackId track = kNone;
  std::string_view extra;  // As in the view `steps`.
  bool lacks_kernels = false;
  bool warmup = false;
  bool steady = true;  // Neither warm-up nor cut short, and of the phase that is judged.
};

// A profile's steps, and which one each event belongs to.
struct StepPlan {
  enum class Origin : uint8_t { kNone, kMarkers, kInferred, kWholeProfile };

  Origin origin = Origin::kNone;
  // For the user: how steps were found, unless by markers, and what they leave out.
  std::vector<std::string> notes;
  std::vector<Step> steps;
  bool concurrent = false;             // Steps overlap, each on its own thread.
  std::vector<int32_t> step_of_event;  // kNone outside all steps.
  int steady_steps = 0;

  bool InSteadyStep(EventId event) const {
    return step_of_event[event] != kNone && steps[step_of_event[event]].steady;
  }
};

// An empty `phase` stands for the main one.
StepPlan PlanSteps(const Profile& profile, const std::string& phase);

}  // namespace proflint
