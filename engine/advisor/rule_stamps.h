#pragma once

#include <cstdint>

#include "engine/host/checkers.h"
#include "engine/model/finding.h"
#include "engine/rules/rule.h"

// How a snapshot knows a rule again. Users commit these hashes, so what goes into them is fixed.
namespace proflint {

RuleStamp StampOf(const Rule& rule, const Checkers& checkers);

// Of the rule as it is configured, without its wording and its checker's code.
uint64_t DefinitionHashOf(const Rule& rule);

}  // namespace proflint
