#pragma once

#include <optional>
#include <string_view>

#include "engine/base/diagnostic.h"
#include "engine/rules/rule.h"

// A gate is a rule that the user asks for by other means than selecting it: a budget, or the
// comparison with a baseline. It runs whatever is selected, and is no other finding's symptom.
namespace proflint {

// Such a rule runs only as copies, one for each budget of the configuration.
bool IsBudget(const Rule& rule);
bool IsGate(const Rule& rule);

// Only a pattern that spells a gate out ignores, suppresses or overrides it: its id, or for a
// budget `budget` and what starts with `budget/`.
bool SpellsOut(std::string_view pattern, const Rule& gate);

// What the report says of a gate that was asked for, and is ignored or made milder.
std::optional<Diagnostic> WarningIfLoosened(const Rule& gate, bool ignored);

}  // namespace proflint
