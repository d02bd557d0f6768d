#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/advisor/advisor.h"
#include "engine/io/input_file.h"
#include "engine/io/output_file.h"

// What each kind of output may replace. `inputs` are paths as the user gave them.
namespace proflint::cli {

// Those `profiles`, with the configuration, rule files and plugins.
std::vector<std::string> InputsOf(std::span<const std::string> profiles,
                                  const AdvisorOptions& rules);

// A folder stands for its snapshots only if it holds no profile. A pipe is left unread.
std::vector<InputFile> SnapshotsMeantBy(const std::string& path);

absl::StatusOr<OutputFile> ClaimReport(const std::string& path,
                                       std::span<const std::string> inputs);
// "-" is stdout.
absl::StatusOr<OutputFile> ClaimSnapshot(const std::string& path,
                                         std::span<const std::string> inputs);
absl::StatusOr<OutputFile> ClaimExport(const std::string& path,
                                       std::span<const std::string> inputs);

}  // namespace proflint::cli
