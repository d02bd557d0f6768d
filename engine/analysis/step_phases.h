#pragma once

#include "engine/analysis/step_candidates.h"

namespace proflint {

// Tells evaluation from training, and a prompt's prefill from the decoding of tokens, among steps
// whose markers name no phase.
void NamePhases(const Profile& profile, const StepSigns& signs, StepCandidate& steps);

}  // namespace proflint
