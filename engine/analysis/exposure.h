#pragma once

#include <cstdint>
#include <vector>

#include "engine/model/profile.h"

namespace proflint {

// For each event, the part of its length that no device work hides, as the SDK's ExposedTime
// defines it. All are kNullInt if an accelerator ran untraced.
std::vector<int64_t> ExposedLengths(const Profile& profile);

}  // namespace proflint
