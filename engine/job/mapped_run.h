#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/analysis/version.h"
#include "engine/model/finding.h"
#include "engine/model/stamp.h"

namespace proflint {

struct OpenRank;
struct RunPart;

// Where a rank's events can be had again.
struct RankSource {
  std::shared_ptr<const RunPart> part;  // Null for a snapshot.
  size_t place = 0;                     // Among the part's profiles.
  std::shared_ptr<const OpenRank> kept;
};

struct MappedRank {
  RankSummary summary;
  bool rank_is_stated = false;  // By the profile; otherwise its place among the ranks decides.
  // Why the run is partial; see partial_run.h. Only missing ranks can be made good by a merge.
  std::string loss;
  std::string missing_ranks;
  int analysis = kAnalysisVersion;
  Stamp stamp;
  RankSource source;  // Not stored.
};

// What the map step leaves of a run, and what a snapshot stores.
struct MappedRun {
  std::vector<MappedRank> ranks;
  // The rest is not stored.
  std::vector<Diagnostic> diagnostics;  // About the run's files.
  std::vector<std::string> paths;       // As they were given.
  std::set<std::string> files;          // The profiles or snapshots that were read.
  bool is_one_of_several = false;       // Its folder also holds other runs.
  // Equal for those of a baseline that state no rank and were recorded together, and else empty.
  // They are runs or ranks, as the run that is compared with them has one rank or that many.
  std::string together;
};

// That of the first rank, with the earliest time of any.
Stamp StampOf(std::span<const MappedRank> ranks);

// Gives each rank a number of its own, and puts the ranks in that order.
void NumberAndSort(std::vector<MappedRank>& ranks);

}  // namespace proflint
