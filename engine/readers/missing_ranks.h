#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

#include "engine/readers/candidate.h"

namespace proflint {

// A clause such as "rank 7 of 8 is missing"; empty if none is. Ranks count from 0, up to
// `world_size` or, where that is 0, to the highest that is present.
std::string MissingRanks(const std::set<int64_t>& present, int64_t world_size);
// The same, by what the files' heads or names say.
std::string RanksMissingAmong(std::span<const Candidate> files);

}  // namespace proflint
