#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace proflint {

bool IsFolder(const std::string& path);

// The paths of the regular files under `folder`, sorted. Links are followed, but no folder is read
// twice. Hidden files and folders, and subfolders that cannot be read, are left out.
absl::StatusOr<std::vector<std::string>> ListFiles(const std::string& folder);

// Those of them that can be a run's files. It leaves out any of `other_runs` that lies inside
// `folder`, and the file that the shell made for this process's output.
absl::StatusOr<std::vector<std::string>> ListRunFiles(const std::string& folder,
                                                      std::span<const std::string> other_runs);

// Absolute and without links, as far as it exists.
std::string ResolvedPath(const std::string& path);

}  // namespace proflint
