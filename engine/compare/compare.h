#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/model/report.h"

// A run against the runs of a baseline. docs/ci.md gives the method.
namespace proflint {

// The parameters of kGateRule, as fractions of 1.
struct Tolerance {
  double threshold = 0;
  double machine_slowdown = 0;
};

// Leaves the baseline runs that say most about this one, and returns why the others went.
std::vector<std::string> KeepAlike(std::vector<Report>& baseline, const Report& report);

// Sets `report.comparison`, and the tables `comparison` and `changes` for the job's rules. Returns
// whether the machine may account for a finding's larger saving.
bool CompareTimes(std::span<const Report> baseline, const Tolerance& tolerance, Report& report);

// After the job's rules have run: sets each finding's novelty, and lists the new and fixed ones.
// `changed_rules` did not run on the baseline as they are now.
void CompareFindings(std::span<const Report> baseline, bool savings_doubtful,
                     std::span<const std::string> changed_rules, Report& report);

}  // namespace proflint
