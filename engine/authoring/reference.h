#pragma once

#include <cstddef>
#include <string>

#include "engine/advisor/rule_book.h"
#include "engine/print/destination.h"

// Rules as documentation.
namespace proflint {

// One line for each rule, no wider than `width`.
std::string ListRules(const RuleBook& book, size_t width);
std::string ExplainRule(const Rule& rule, const Destination& destination);
// Every rule in full, as Markdown: docs/rules.md.
std::string RuleReference(const RuleBook& book);

}  // namespace proflint
