#pragma once

#include "engine/model/profile.h"
#include "engine/names/known_names.h"

namespace proflint {

// A transfer often says nothing of itself, and the calls that enqueued it say it all. This copies
// their type, size and group to each event of Role::kCollective. Needs a finished timeline.
void DescribeCollectives(KnownNames& names, Profile& profile);

}  // namespace proflint
