#pragma once

#include <span>

#include "engine/model/finding.h"
#include "engine/views/views.h"

namespace proflint {

// Gives the findings whose evidence only repeats their message some rows that a person can check:
// their longest spans, each with its step and the event that fills it.
void AddInstancesAsEvidence(const Views& views, std::span<Finding> findings);

}  // namespace proflint
