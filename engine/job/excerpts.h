#pragma once

#include <set>
#include <string>

#include "engine/model/report.h"

namespace proflint {

// Gives each finding the lines at its location, where the working folder has that file. The
// functions that the profile recorded in the file show whether it is the one, and whether it has
// changed. `profiles` date a recording that has no date of its own.
void QuoteSource(const std::set<std::string>& profiles, Report& report);

}  // namespace proflint
