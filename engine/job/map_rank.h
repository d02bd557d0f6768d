#pragma once

#include <memory>

#include "engine/advisor/advisor.h"
#include "engine/job/mapped_run.h"
#include "engine/model/profile.h"
#include "engine/views/open_rank.h"

namespace proflint {

// Runs the rules of `scope: rank` on one profile.
std::shared_ptr<const OpenRank> AdviseOn(Profile profile, const Advisor& advisor, int threads);

// Keeps what the reduce step needs, and for a snapshot a slice of the timeline with each finding.
MappedRank MapRank(const OpenRank& rank, const Advisor& advisor, bool with_slices);

}  // namespace proflint
