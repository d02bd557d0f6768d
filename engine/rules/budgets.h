#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/rules/rule.h"

namespace proflint {

// For each cap that the `budgets` maps of a configuration set, a copy of the one of `rules` whose
// `gate` is its key, with the cap's `limit` and `name`.
absl::StatusOr<std::vector<Rule>> ReadBudgets(std::span<const YamlNode* const> maps,
                                              std::span<const Rule* const> rules);

}  // namespace proflint
