#pragma once

#include <span>

#include "engine/model/finding.h"
#include "engine/views/views.h"

namespace proflint {

// The stretch of the timeline that best shows `claims`, which must not be empty.
TimelineSlice SliceAround(const Views& views, std::span<const Interval> claims);

}  // namespace proflint
