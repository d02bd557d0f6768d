#pragma once

#include <span>
#include <string_view>

#include "engine/analysis/step_candidates.h"

// A model's layers repeat as its steps do. These tell them apart.
namespace proflint {

// Whether a range is named like `DecoderLayer`, `blocks.3.attn` or `layer 3`.
bool IsALayer(std::string_view name);

// Whether the turns do what only a whole step does: take a batch, train, or pick a token. So do
// turns that run the same model and differ only in that some read results, as logging does.
bool AreWholePasses(const StepCandidate& turns, const MainWork& work, const StepSigns& signs);

// Whether a model runs, but not in the turns: they load samples, or update parameters.
bool LieBesideTheModel(const StepCandidate& turns, const MainWork& work, const StepSigns& signs);

// Whether the model does more than the turns: it has an embedding or a stem before them, a head
// after them, or unlike parts between them.
bool LieWithinAPass(const StepCandidate& turns, const MainWork& work, const StepSigns& signs);

// Whether the turns, which are in time order on one track, call other modules or numbered layers
// each time. Steps call the same ones again.
bool RunOtherLayersEachTurn(const Profile& profile, std::span<const StepMark> turns);

}  // namespace proflint
