#pragma once

#include "engine/model/profile.h"
#include "engine/names/known_names.h"

namespace proflint {

// Gives device work the kind, role and host memory that its name tells and its reader left open,
// and any event the role that the team has given its name. Works on an unfinished timeline.
void GiveRoles(KnownNames& names, Profile& profile);

}  // namespace proflint
