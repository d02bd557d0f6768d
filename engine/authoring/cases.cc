#include "engine/authoring/cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"
#include "engine/advisor/evaluation.h"
#include "engine/advisor/folding.h"
#include "engine/advisor/merging.h"
#include "engine/authoring/case_tables.h"
#include "engine/base/status.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

using Lines = std::vector<std::string>;

// One thing that a case says of a finding.
struct Expected {
  enum class Match : uint8_t { kEqual, kPart, kEvidence };
  std::string name;
  Value value;
  Match match = Match::kEqual;
};

struct Case {
  CaseResult result;
  Rule rule;  // With the case's parameters.
  std::unique_ptr<TableSource> tables;
  std::vector<std::vector<Expected>> findings;
  std::string skip_reason;
};

std::vector<Expected> ReadExpected(const YamlNode& node, YamlReader& reader) {
  using enum Expected::Match;
  reader.Keys(
      node, "an expected finding",
      {"severity", "subject", "scope", "file", "line", "saving", "message", "fix", "values"});
  ReadSeverityPolicy(node, reader);
  std::vector<Expected> all;
  for (const auto& [key, value] : node.entries) {
    const std::string& name = key->text;
    if (name == "saving" || name == "line") {
      all.push_back(
          {name == "line" ? name : "saving_ns", ReadCell(value, ColumnType::kInt, reader)});
    } else if (name == "severity") {
      all.push_back({name, std::string(NameOf(ParseSeverity(value->text).value_or(Severity{})))});
    } else if (name != "values") {
      all.push_back(
          {name, reader.Text(value), name == "message" || name == "fix" ? kPart : kEqual});
    }
  }
  for (const auto& [key, value] : reader.Entries(node.Find("values"))) {
    const absl::StatusOr<Quantity> quantity = ParseQuantity(*value);
    all.push_back({key->text,
                   quantity.ok() ? quantity->value : ReadCell(value, ColumnType::kText, reader),
                   kEvidence});
  }
  return all;
}

absl::StatusOr<Case> ReadCase(const YamlNode& node, const Rule& rule, const RuleBook& book) {
  using enum CaseResult::Expectation;
  YamlReader reader;
  reader.Keys(node, "a case",
              {"name", "tables", "events", "profile", "params", "expect", "skipped"});
  Case test{{reader.Text(node.Find("name")), node.Place()}, rule};
  OverrideParameters(node.Find("params"), rule.id, test.rule.parameters, reader);
  const YamlNode *expect = node.Find("expect"), *skipped = node.Find("skipped");
  if ((expect == nullptr) == (skipped == nullptr)) {
    reader.Fail(node, "a case needs either \"expect\" or \"skipped\"",
                "\"expect: []\" says that the rule stays silent");
  }
  for (const YamlNode* item : reader.Items(expect)) {
    test.findings.push_back(ReadExpected(*item, reader));
  }
  test.result.expectation = skipped ? kSkip : test.findings.empty() ? kSilence : kFindings;
  if (reader.Text(skipped) != "true") test.skip_reason = reader.Text(skipped);
  RETURN_IF_ERROR(reader.status());
  ASSIGN_OR_RETURN(test.tables, BuildCaseTables(node, rule, book));
  return test;
}

// A finding under the names that cases use.
Row FactsOf(const Finding& finding) {
  const Location location = finding.location.value_or(Location());
  return {{"severity", std::string(NameOf(finding.severity))},
          {"saving_ns", finding.saving_ns ? Value(*finding.saving_ns) : Value()},
          {"subject", finding.subject},
          {"scope", finding.scope},
          {"file", location.file},
          {"line", location.line > 0 ? Value(int64_t{location.line}) : Value()},
          {"message", finding.message},
          {"fix", finding.fix}};
}

std::string Show(std::string_view name, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return '"' + *text + '"';
  return AsNumber(value) ? FormatValue(name, value) : "null";
}

bool Holds(const Expected& expected, const Value& value) {
  const std::optional<double> wanted = AsNumber(expected.value), got = AsNumber(value);
  if (wanted && got && expected.name != "line") {
    return std::abs(*wanted - *got) <= 0.01 * std::abs(*wanted);
  }
  const auto *part = std::get_if<std::string>(&expected.value),
             *text = std::get_if<std::string>(&value);
  if (expected.match != Expected::Match::kPart) return expected.value == value;
  return part != nullptr && text != nullptr && text->find(*part) != std::string::npos;
}

void Compare(const Finding& finding, std::span<const Expected> all, size_t number,
             Lines& problems) {
  const Row facts = FactsOf(finding), none;
  for (const Expected& expected : all) {
    const Row& row = expected.match != Expected::Match::kEvidence ? facts
                     : finding.evidence.empty()                   ? none
                                                                  : finding.evidence[0];
    const Value* value = FindField(row, expected.name);
    if (value != nullptr && Holds(expected, *value)) continue;
    problems.push_back(fmt::format("finding {}: {} is {}, but should {} {}", number, expected.name,
                                   value != nullptr ? Show(expected.name, *value) : "missing",
                                   expected.match == Expected::Match::kPart ? "contain" : "be",
                                   Show(expected.name, expected.value)));
  }
}

void CompareFindings(const Case& test, std::span<const Draft> found, Lines& problems) {
  if (found.size() == test.findings.size()) {
    for (size_t at = 0; at < found.size(); ++at) {
      Compare(found[at].finding, test.findings[at], at + 1, problems);
    }
    return;
  }
  problems.push_back(
      fmt::format("findings: expected {}, got {}", test.findings.size(), found.size()));
  for (const Draft& draft : found) {
    const Finding& finding = draft.finding;
    const std::string saving = finding.saving_ns ? FormatDuration(*finding.saving_ns) : "nothing";
    problems.push_back(
        fmt::format("  {}, saves {}: {}", NameOf(finding.severity), saving, finding.message));
  }
}

Lines Run(const Case& test, const RuleBook& book) {
  const Recording recording(*test.tables);
  const Rule* rule = &test.rule;
  Evaluation evaluation = std::move(Evaluate({&rule, 1}, book.checkers(), recording, 1)[0]);
  if (evaluation.failure) return {"the rule failed: " + *evaluation.failure};
  Lines problems;
  if (!evaluation.unfilled.empty()) {
    problems.push_back("nothing fills: " + absl::StrJoin(evaluation.unfilled, ", "));
  }
  const bool should_skip = test.result.expectation == CaseResult::Expectation::kSkip;
  const auto& reason = evaluation.skipped;
  if (reason && (!should_skip || reason->find(test.skip_reason) == std::string::npos)) {
    problems.push_back("the rule was skipped: " + *reason);
  } else if (!reason && should_skip) {
    problems.emplace_back("the rule was not skipped");
  } else {
    std::vector<Draft> found = rule->job_scope ? MergeFindings(evaluation.drafts, recording)
                                               : std::move(evaluation.drafts);
    Fold(found, book, recording, false);
    Order(found, book, recording.step_ns);
    CompareFindings(test, found, problems);
  }
  return problems;
}

}  // namespace

absl::StatusOr<std::vector<CaseResult>> RunCases(const Rule& rule, const RuleBook& book) {
  std::vector<CaseResult> results;
  for (const YamlNode* node : YamlReader().Items(rule.cases)) {
    ASSIGN_OR_RETURN(const Case test, ReadCase(*node, rule, book));
    results.push_back(test.result);
    results.back().problems = Run(test, book);
  }
  return results;
}

absl::Status ValidateCases(const Rule& rule, const RuleBook& book) {
  for (const YamlNode* node : YamlReader().Items(rule.cases)) {
    RETURN_IF_ERROR(ReadCase(*node, rule, book).status());
  }
  return absl::OkStatus();
}

}  // namespace proflint
