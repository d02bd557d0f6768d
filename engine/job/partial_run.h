#pragma once

#include <span>
#include <string>

#include "engine/job/mapped_run.h"
#include "engine/model/profile.h"
#include "engine/readers/load.h"

// A run is partial if one of its files is cut or lost, or if it is a set of ranks that lacks some.
// One file named alone is no set: it is judged as that rank.
namespace proflint {

// These fill the column `partial` of every rank's `profile` table, before ranks are numbered.
void MarkIfPartial(const RunPlan& plan, std::span<MappedRank> ranks);
// For ranks from snapshots, which together may be whole although each is not.
void MarkMergedIfPartial(std::span<MappedRank> ranks, size_t snapshots, bool from_folder);
// For ranks that were mapped elsewhere, each by itself.
void MarkAsPartial(const std::string& why, std::span<MappedRank> ranks);

// A clause that can follow "the run is partial: "; empty for a whole run.
std::string WhyPartial(std::span<const MappedRank> ranks);
std::string WhyPartial(const RunPlan& plan, std::span<const Profile> profiles);
// As far as can be told before the files are read.
std::string WhyPartial(const RunPlan& plan);

// A copy of a `profile` table with `why` in each row of its column `partial`.
Table WithPartial(const Table& profile, const std::string& why);

// Why `ranks` must not take the place of the snapshot `stored`, as a clause; empty if they may.
std::string WhyLessThan(std::span<const MappedRank> ranks, std::span<const MappedRank> stored);

}  // namespace proflint
