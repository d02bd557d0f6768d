#pragma once

#include <span>
#include <string_view>

#include "engine/analysis/loops.h"
#include "engine/model/profile.h"

// A model's layers repeat as its steps do. These tell them apart.
namespace proflint {

// Whether a name ends in "layer" or "block", as `DecoderLayer` does.
bool NamesALayer(std::string_view name);

// Whether work that the loop lacks comes both before and after it, as an embedding and a head do.
bool LiesWithinAPass(std::span<const StringId> names, const Loop& loop);

// Whether the turns, which are in time order on one track, call other modules or numbered layers
// each time. Steps call the same ones again.
bool RunOtherLayersEachTurn(const Profile& profile, std::span<const StepMark> turns);

}  // namespace proflint
