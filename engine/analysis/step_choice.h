#pragma once

#include <optional>

#include "engine/analysis/step_candidates.h"

namespace proflint {

// The steps that explain the recording best: the reader's marks, or ones that the events suggest.
// Empty if one whole step explains it better. docs/analysis.md gives the method.
std::optional<StepCandidate> ChooseSteps(const Profile& profile, const StepSigns& signs);

}  // namespace proflint
