#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/diagnostic.h"
#include "engine/readers/candidate.h"

namespace proflint {

struct ChosenRun {
  std::vector<Candidate> files;  // None if no file can be read.
  int64_t passed_over = 0;       // Files of earlier runs or profiling cycles.
};

// The newest run among all that `root` holds. Fails, with the candidates, if none is known to be.
absl::StatusOr<ChosenRun> ChooseRun(const std::string& root, const std::vector<Candidate>& files);

// The names of every run's files, the oldest run first.
std::vector<std::vector<std::string>> SplitIntoRuns(const std::vector<Candidate>& files);

// Of several recordings of one rank or process, keeps the newest. Sorts by stated rank, and is
// stable.
void KeepNewestCycles(std::vector<Candidate>& files, std::vector<Diagnostic>& diagnostics);

// The error for a folder or an archive that could mean any of `names`.
absl::Status Ambiguous(const std::string& root, std::string_view why,
                       std::span<const std::string> names);

}  // namespace proflint
