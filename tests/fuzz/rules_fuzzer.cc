// Any bytes as a rule file and as proflint.yaml. Rules that parse are validated, SQL included,
// and their cases are run.

#include <algorithm>
#include <vector>

#include "engine/advisor/rule_book.h"
#include "engine/advisor/validation.h"
#include "engine/authoring/cases.h"
#include "engine/io/yaml.h"
#include "engine/rules/config.h"
#include "engine/rules/rule.h"
#include "tests/fuzz/harness.h"

namespace proflint {
namespace {

void Validate(const std::vector<Rule>& rules) {
  static const auto book =
      RuleBook::Load({.discover_config = false}, RuleBook::Purpose::kAdvise).value();
  static Validator validator(*book);
  const auto names_a_file = [](const YamlNode* test) { return test->Find("profile") != nullptr; };
  for (const Rule& rule : rules) {
    if (!validator.Validate(rule).ok()) continue;
    if (std::ranges::any_of(YamlReader().Items(rule.cases), names_a_file)) continue;
    RunCases(rule, *book).IgnoreError();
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
  proflint::ParseConfig(files).IgnoreError();
  return 0;
}
