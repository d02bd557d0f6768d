#pragma once

#include <string>

#include "engine/model/report.h"

// How a check against a baseline ended, in words that agree with the exit status.
namespace proflint {

// Whether the exit status is 0.
bool Passes(const Report& report);
// "The check passed. No change beyond noise: ...". The report must have a comparison.
std::string OutcomeText(const Report& report);
// The same for a report that people read whole: it leaves out what the gate's finding says.
std::string OutcomeHeading(const Report& report);

}  // namespace proflint
