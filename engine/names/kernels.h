#pragma once

#include "engine/model/profile.h"
#include "engine/names/known_names.h"

namespace proflint {

// Fills Profile::short_names. A kernel of a compiled region or of a graph's replay then gets its
// short name as Detail::kOp, so that its time counts for itself. Needs a finished timeline and
// the categories.
void NameKernels(KnownNames& names, Profile& profile);

}  // namespace proflint
