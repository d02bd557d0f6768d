#include <fmt/core.h>

#include <set>

#include "engine/base/text.h"
#include "engine/print/layout.h"
#include "engine/print/markup.h"
#include "engine/report/outcome.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

// For text that is already Printable but for its line breaks.
std::string Xml(const std::string& text) { return EscapeXml(DefuseCiCommands(text)); }

std::string Attribute(const std::string& text) { return Xml(Printable(text)); }

struct Suite {
  std::string cases, output;
  int tests = 0, failures = 0, errors = 0, skipped = 0;

  void Add(const std::string& name, const std::string& body = "") {
    ++tests;
    cases += fmt::format(R"(    <testcase classname="proflint" name="{}")", Attribute(name));
    cases += body.empty() ? "/>\n" : fmt::format(">\n      {}\n    </testcase>\n", body);
  }
};

}  // namespace

// Each finding is a test case, and so is each rule that has none.
Rendered RenderJunit(const Report& report, const Destination&) {
  Suite suite;
  std::set<std::string> covered;
  for (const Finding& finding : report.advice.findings) {
    covered.insert(finding.rule);
    const std::string text = Xml(FullText(report, finding));
    const bool fails = Fails(report, finding);
    suite.failures += fails ? 1 : 0;
    suite.Add(finding.subject.empty() ? finding.rule : finding.rule + " [" + finding.subject + "]",
              fails
                  ? fmt::format(R"(<failure type="{}" message="{}">{}</failure>)",
                                NameOf(finding.severity), Attribute(finding.summary), text)
                  : fmt::format("<system-out>{}: {}</system-out>", NameOf(finding.severity), text));
  }
  for (const Skipped& skipped : report.advice.skipped) {
    if (!covered.insert(skipped.rule).second) continue;
    ++suite.skipped;
    suite.Add(skipped.rule, fmt::format(R"(<skipped message="{}"/>)", Attribute(skipped.reason)));
  }
  if (report.comparison) {
    const std::string outcome = "<system-out>" + Attribute(OutcomeText(report)) + "</system-out>";
    suite.output = "    " + outcome + "\n";
    if (covered.insert(report.comparison->rule).second) suite.Add(report.comparison->rule, outcome);
  }
  for (const RuleStamp& rule : report.rules) {
    if (!covered.contains(rule.id)) suite.Add(rule.id);
  }
  for (const Diagnostic& diagnostic : report.advice.diagnostics) {
    if (diagnostic.severity != Severity::kError) continue;
    suite.Add(fmt::format("analysis error {}", ++suite.errors),
              fmt::format(R"(<error message="{}"/>)", Attribute(diagnostic.message)));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="proflint" tests="{0}" failures="{1}" errors="{2}">
  <testsuite name="{4}" tests="{0}" failures="{1}" errors="{2}" skipped="{3}">
{5}  </testsuite>
</testsuites>
)",
                     suite.tests, suite.failures, suite.errors, suite.skipped,
                     Attribute(report.job.source), suite.cases + suite.output);
}

}  // namespace proflint
