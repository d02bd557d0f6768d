// Any bytes as a rule file and as proflint.yaml. Rules that parse are validated, SQL included,
// and their cases are run.

#include <algorithm>
#include <vector>

#include "engine/advisor/rule_book.h"
#include "engine/advisor/validation.h"
#include "engine/authoring/cases.h"
#include "engine/io/yaml.h"
#include "engine/rules/budgets.h"
#include "engine/rules/config.h"
#include "engine/rules/gates.h"
#include "engine/rules/rule.h"
#include "tests/fuzz/harness.h"

namespace proflint {
namespace {

const RuleBook& Book() {
  static const auto book =
      RuleBook::Load({.discover_config = false}, RuleBook::Purpose::kAdvise).value();
  return *book;
}

void ReadBudgetsOf(const Config& config) {
  std::vector<const Rule*> budgets;
  for (const auto& [id, rule] : Book().rules()) {
    if (IsBudget(rule)) budgets.push_back(&rule);
  }
  ReadBudgets(config.budgets, budgets).IgnoreError();
}

void Validate(const std::vector<Rule>& rules) {
  static Validator validator(Book());
  const auto names_a_file = [](const YamlNode* test) { return test->Find("profile") != nullptr; };
  for (const Rule& rule : rules) {
    if (!validator.Validate(rule).ok()) continue;
    if (std::ranges::any_of(YamlReader().Items(rule.cases), names_a_file)) continue;
    RunCases(rule, Book()).IgnoreError();
  }
}

}  // namespace
}  // namespace proflint

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  auto file = proflint::ParseYaml("rules.yaml", proflint::fuzz::Bytes(data, size));
  if (!file.ok()) return 0;
  if (const auto rules = proflint::ParseRuleFile(**file); rules.ok()) proflint::Validate(*rules);
  proflint::YamlFiles files;
  files.push_back(*std::move(file));
  if (const auto config = proflint::ParseConfig(files); config.ok())
    proflint::ReadBudgetsOf(*config);
  return 0;
}
