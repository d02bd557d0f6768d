#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/io/output_file.h"
#include "engine/tfprof/options.h"

// What each of tfprof's outputs may replace.
namespace proflint::tfprof {

// The file of a `file` or `pprof` output; empty for the others.
absl::StatusOr<std::optional<OutputFile>> ClaimOutput(const Output& output,
                                                      std::span<const std::string> inputs);
// The file of one step.
absl::StatusOr<OutputFile> ClaimTimeline(const std::string& path,
                                         std::span<const std::string> inputs);
// A profile file may be all that is left of a run, so only the same bytes replace it. The result
// borrows `profile`.
absl::StatusOr<OutputFile> ClaimProfile(const std::string& path, std::string_view profile,
                                        std::span<const std::string> inputs);

}  // namespace proflint::tfprof
