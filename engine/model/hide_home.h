#pragma once

#include "engine/model/report.h"

// Reports and snapshots are passed around and committed, so all their text goes through
// WithoutHome. Rules that read events see the paths as they were recorded.
namespace proflint {

void HideHome(RankSummary& rank);
// For what was added to the ranks: the command's paths, and what the job's rules said.
Report WithHomeHidden(Report report);

}  // namespace proflint
