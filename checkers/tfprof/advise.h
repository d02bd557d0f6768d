#pragma once

#include <string>

#include "proflint/sdk.hpp"

// The checkers of the pack `advise`, which say what tfprof's advisor says. Each finding is one line
// of a report: its values `report` and `place` say which.
namespace proflint::checkers::tfprof {

using namespace sdk;

std::string TwoDecimals(double number);

}  // namespace proflint::checkers::tfprof
