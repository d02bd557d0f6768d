#pragma once

#include <string>
#include <vector>

#include "engine/model/profile.h"

namespace proflint {

struct InferredSteps {
  std::vector<StepMark> marks;  // In time order; empty if nothing repeats.
  std::string taken_from;       // Completes "steps were inferred from".
};

// Finds the loop in a profile that has no step markers.
InferredSteps InferSteps(const Profile& profile);

// The host thread that issues most of the work, backward threads aside; or else the busiest track.
// kNone with no events.
TrackId MainTrack(const Profile& profile);

}  // namespace proflint
