#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/advisor/advisor.h"
#include "engine/io/input_file.h"
#include "engine/job/mapped_run.h"
#include "engine/model/report.h"

namespace proflint {

struct MapOptions {
  Limits limits;
  int jobs = 1;
  // The other side of a comparison, which is left out of any folder that it lies in.
  std::vector<std::string> other_runs;
  bool to_store = false;    // The ranks will be a snapshot.
  bool keeps_open = false;  // A run of one part holds on to its events, for reports that show them.
};

// The map step for one run. Profiles are read and advised on one rank at a time for each job;
// snapshots are merged. A folder stands for its newest run of snapshots, if it holds no profile. A
// rank that cannot be read becomes an error diagnostic, unless none can.
absl::StatusOr<MappedRun> MapRun(std::span<const std::string> paths, const Advisor& advisor,
                                 const MapOptions& options);

// What opens the ranks of `run`, as they are numbered now. Empty if they come from snapshots.
RankOpener OpenerOf(const MappedRun& run, std::shared_ptr<const Advisor> advisor, int threads);

// Snapshots as the ranks of one run. `from_folder` makes even one of them answer for every rank.
absl::StatusOr<MappedRun> MergeSnapshots(std::span<const InputFile> files, bool from_folder);

}  // namespace proflint
