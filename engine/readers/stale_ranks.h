#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace proflint {

struct DatedFile {
  int64_t time_ns = 0;
  std::string name;
};

// Fails if the times of a run's files leave a gap longer than `longest_gap_ns`, as when a rank that
// wrote nothing left the file of an earlier run. `remedy` is for files that are one run after all.
absl::Status RefuseStaleRanks(std::vector<DatedFile> files, int64_t longest_gap_ns,
                              std::string_view remedy = "give them one time with `touch`");

}  // namespace proflint
