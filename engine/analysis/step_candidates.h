#pragma once

#include <string>
#include <vector>

#include "engine/analysis/main_work.h"
#include "engine/analysis/step_signs.h"

namespace proflint {

// One way to cut a recording into steps.
struct StepCandidate {
  // The surest first. Those from kRange on only repeat, as layers and epochs do too.
  enum class Source : uint8_t {
    kMarkers,
    kRuntime,
    kOptimizer,
    kLoader,
    kTokens,
    kRange,
    kSequence
  };

  Source source = Source::kMarkers;
  std::string taken_from;       // Completes "steps were inferred from"; empty for markers.
  std::vector<StepMark> marks;  // In time order.

  bool only_repeats() const { return source >= Source::kRange; }
  // From one mark to the next.
  Interval Turn(size_t at) const {
    return {marks[at].start_ns, at + 1 < marks.size() ? marks[at + 1].start_ns : marks[at].end_ns};
  }
};

// All that the events suggest, each of two or more steps.
std::vector<StepCandidate> InferCandidates(const Profile& profile, const MainWork& work,
                                           const StepSigns& signs);

}  // namespace proflint
