#include <fmt/core.h>

#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/print/layout.h"
#include "engine/report/anchors.h"
#include "engine/report/outcome.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

std::string Data(const std::string& text) {
  return absl::StrReplaceAll(DefuseCiCommands(text), {{"%", "%25"}, {"\n", "%0A"}});
}

std::string Property(const std::string& text) {
  return absl::StrReplaceAll(Data(Printable(text)), {{":", "%3A"}, {",", "%2C"}});
}

std::string_view Level(Severity severity) {
  return severity == Severity::kNote ? "notice" : NameOf(severity);
}

}  // namespace

Rendered RenderGithub(const Report& report, const Destination&) {
  std::string text;
  if (report.comparison) {
    text = fmt::format("::{} title=proflint::{}\n", Passes(report) ? "notice" : "error",
                       Data(PlainLines(OutcomeText(report))));
  }
  const std::vector<Anchor> anchors = AnchorsOf(report);
  for (size_t place = 0; place < anchors.size(); ++place) {
    const Finding& finding = report.advice.findings[place];
    const Anchor& anchor = anchors[place];
    const bool known = finding.novelty == Novelty::kKnown;
    const std::string where =
        anchor.in_source ? fmt::format("file={},line={},", Property(anchor.path), anchor.line) : "";
    text += fmt::format("::{} {}title={}::{}\n", Level(known ? Severity::kNote : finding.severity),
                        where, Property(finding.rule + ": " + finding.summary),
                        Data(FullText(report, finding)));
  }
  for (const Diagnostic& diagnostic : report.advice.diagnostics) {
    if (diagnostic.severity == Severity::kNote) continue;
    text += fmt::format("::{} title=proflint::{}\n", Level(diagnostic.severity),
                        Data(PlainLines(diagnostic.message)));
  }
  return text;
}

}  // namespace proflint
