#pragma once

#include <span>

#include "absl/status/status.h"
#include "engine/readers/candidate.h"

// Files of a folder that were meant to be profiles but cannot be read as they are. Unlike its logs,
// configurations and checkpoints, they must not pass unseen.
namespace proflint {

// Whether `file` is a rank of `run`.
bool IsLostRank(const Candidate& file, std::span<const Candidate> run);

// Fails if a recording among `files` that is empty, damaged or packed may be later than `run`.
absl::Status RefuseIfSuperseded(std::span<const Candidate> run, std::span<const Candidate> files);

}  // namespace proflint
