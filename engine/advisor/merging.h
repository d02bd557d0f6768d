#pragma once

#include <span>
#include <vector>

#include "engine/advisor/evaluation.h"
#include "engine/model/finding.h"

// The same thing said by many ranks is said once. No result depends on the order of the ranks.
namespace proflint {

// A finding that is still where its rank keeps it.
struct DraftView {
  const Finding* finding;
  const Rule* rule;
  bool has_floor;
};

// One finding for each rule and subject: that of the rank with the median saving, with the figures
// that SettleFigures gives it. It has no claims.
std::vector<Draft> MergeFindings(std::span<const DraftView> findings, const Recording& job);
std::vector<Draft> MergeFindings(std::span<const Draft> drafts, const Recording& job);

// `skips` has at most one entry for a rule from each of `ranks` ranks.
std::vector<Skipped> MergeSkips(std::span<const Skipped> skips, size_t ranks);

}  // namespace proflint
