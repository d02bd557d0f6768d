#pragma once

#include "engine/model/profile.h"
#include "engine/names/known_names.h"

namespace proflint {

// Says what each operator and kernel of a finished timeline computes: fills Profile::categories and
// short_names, the details kPrecision, kTensorCores, kFloatOps and kBytes where the reader gave
// none, and what each collective moves.
void Categorize(KnownNames& names, Profile& profile);

}  // namespace proflint
