#pragma once

#include "engine/model/profile.h"
#include "engine/names/known_names.h"

namespace proflint {

// Gives operators Detail::kPrecision from their inputs, and kernels kPrecision and kTensorCores
// from their names, or else from their operators. Needs a finished timeline and the categories.
void FillPrecision(KnownNames& names, Profile& profile);

}  // namespace proflint
