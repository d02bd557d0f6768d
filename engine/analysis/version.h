#pragma once

namespace proflint {

// Snapshots store this. Raise it in a release that finds other steps, causes or times in the same
// profile, so that the difference is not taken for a change in the job.
inline constexpr int kAnalysisVersion = 1;

}  // namespace proflint
