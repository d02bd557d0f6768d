#pragma once

#include "engine/model/profile.h"
#include "engine/names/known_names.h"

namespace proflint {

// Fills Profile::tags for the names of all events and scopes, and the operator types of kernels and
// nodes. The timeline need not be finished.
void TagNames(KnownNames& names, Profile& profile);

}  // namespace proflint
