#pragma once

#include <span>

#include "absl/status/status.h"
#include "engine/readers/candidate.h"

// A rank that wrote nothing leaves its file of an earlier run or cycle among the others' new ones.
// These fail on such a mix.
namespace proflint {

// By the times in the files' names, and by the file system's.
absl::Status RefuseStaleRanks(std::span<const Candidate> run);
// By the times in their content, which alone still tell after a copy. A host's clock can be wrong,
// so this is not asked of files that were named.
absl::Status RefuseRanksRecordedApart(std::span<const Candidate> run);
// Cycles can be seconds apart, so they are told by the job's `earlier` files.
absl::Status RefuseMixedCycles(std::span<const Candidate* const> run,
                               std::span<const Candidate* const> earlier);
absl::Status RefuseStaleSnapshots(std::span<const Candidate> snapshots);

}  // namespace proflint
