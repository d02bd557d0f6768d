#include <array>

#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/print/json_writer.h"
#include "engine/report/anchors.h"
#include "engine/report/outcome.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

void WriteIssue(JsonWriter& json, std::string_view name, const std::string& text, Severity severity,
                const Anchor& anchor) {
  constexpr std::array kSeverities = {"info", "major", "critical"};
  json.Object().Set("type", "issue").Set("check_name", name);
  // GitLab shows it as one paragraph.
  json.Set("description", absl::StrReplaceAll(text, {{".\n", ". "}, {":\n", ": "}, {"\n", ". "}}));
  json.Array("categories").Add("Performance").End();
  json.Set("severity", kSeverities[static_cast<size_t>(severity)]);
  json.Set("fingerprint", anchor.fingerprint);
  json.Object("location").Set("path", anchor.path);
  json.Object("lines").Set("begin", anchor.line).End().End().End();
}

}  // namespace

Rendered RenderGitlab(const Report& report, const Destination&) {
  JsonWriter json(2);
  json.Array();
  const std::vector<Anchor> anchors = AnchorsOf(report);
  for (size_t place = 0; place < anchors.size(); ++place) {
    const Finding& finding = report.advice.findings[place];
    const bool known = finding.novelty == Novelty::kKnown;
    WriteIssue(json, finding.rule, FullText(report, finding),
               known ? Severity::kNote : finding.severity, anchors[place]);
  }
  // The format has nothing but issues, so the outcome is one, pinned to the profile.
  if (report.comparison) {
    const Report outcome{.job = report.job, .advice = {.findings = {{.rule = "baseline"}}}};
    WriteIssue(json, "baseline", Printable(OutcomeText(report)), Severity::kNote,
               AnchorsOf(outcome).front());
  }
  return json.End().Take();
}

}  // namespace proflint
