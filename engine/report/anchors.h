#pragma once

#include <string>
#include <vector>

#include "engine/model/report.h"

namespace proflint {

// Where a CI system pins a finding, and how it knows the finding again in the next run.
struct Anchor {
  // The source file, or else the profile; relative if it is under the working folder.
  std::string path;
  int line = 1;
  bool in_source = false;
  // From the rule and the subject alone, so it outlives changes of time, wording and order.
  std::string fingerprint;
  // The same in GitHub's form, and without a line number that the subject may hold.
  std::string line_hash;
};

// One for each finding.
std::vector<Anchor> AnchorsOf(const Report& report);

}  // namespace proflint
