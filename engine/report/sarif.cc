#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/print/json_writer.h"
#include "engine/report/anchors.h"
#include "engine/report/outcome.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

std::string UriOf(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    const bool plain =
        absl::ascii_isalnum(byte) || std::string_view("/-._~").find(byte) != uri.npos;
    uri += plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<uint8_t>(byte));
  }
  return uri;
}

// In SARIF's plain text, "[a](b)" is a link.
void WriteMessage(JsonWriter& json, std::string_view key, const std::string& text) {
  json.Object(key).Set("text", absl::StrReplaceAll(text, {{"](", "\\]("}})).End();
}

void WriteTool(JsonWriter& json, const Report& report) {
  std::map<std::string, std::string> summaries;
  for (const RuleStamp& rule : report.rules) summaries.emplace(rule.id, rule.summary);
  for (const Finding& finding : report.advice.findings) {
    summaries.emplace(finding.rule, finding.summary);
  }
  json.Object("tool").Object("driver").Set("name", "proflint").Set("version", PROFLINT_VERSION);
  json.Array("rules");
  for (const auto& [id, summary] : summaries) {
    json.Object().Set("id", id);
    WriteMessage(json, "shortDescription", Printable(summary));
    WriteMessage(json, "help", "For more, run: proflint rules explain " + id);
    json.End();
  }
  json.End().End().End();
}

void WriteInvocation(JsonWriter& json, const Report& report) {
  const Advice& advice = report.advice;
  const auto notify = [&json](Severity level, const std::string& text) {
    json.Object().Set("level", NameOf(level));
    WriteMessage(json, "message", Printable(text));
    json.End();
  };
  const bool whole =
      std::ranges::count(advice.diagnostics, Severity::kError, &Diagnostic::severity) == 0;
  json.Array("invocations").Object().Set("executionSuccessful", whole);
  json.Array("toolExecutionNotifications");
  if (report.comparison) notify(Severity::kNote, OutcomeText(report));
  for (const Diagnostic& each : advice.diagnostics) notify(each.severity, each.message);
  for (const Skipped& each : advice.skipped) {
    notify(Severity::kNote, each.rule + " was skipped: " + each.reason);
  }
  json.End().End().End();
}

void WriteResult(JsonWriter& json, const Report& report, const Finding& finding,
                 const Anchor& anchor) {
  json.Object().Set("ruleId", finding.rule).Set("level", NameOf(finding.severity));
  WriteMessage(json, "message", FullText(report, finding));
  json.Array("locations").Object().Object("physicalLocation");
  json.Object("artifactLocation").Set("uri", UriOf(anchor.path)).End();
  json.Object("region").Set("startLine", anchor.line).End().End();
  if (!finding.scope.empty()) {
    json.Array("logicalLocations").Object().Set("fullyQualifiedName", Printable(finding.scope));
    json.End().End();
  }
  json.End().End();
  json.Object("partialFingerprints").Set("proflint/v1", anchor.fingerprint);
  // GitHub reads only this key. Left out, it would be a hash of the text at the line, which for a
  // finding pinned to the profile differs in every run.
  json.Set("primaryLocationLineHash", anchor.line_hash).End();
  if (finding.novelty != Novelty::kNoBaseline) {
    constexpr std::array kStates = {"", "new", "updated", "unchanged"};
    json.Set("baselineState", kStates[static_cast<size_t>(finding.novelty)]);
  }
  if (finding.saving_ns) {
    json.Object("properties").Set("saving_ms", static_cast<double>(*finding.saving_ns) / 1e6).End();
  }
  json.End();
}

}  // namespace

Rendered RenderSarif(const Report& report, const Destination&) {
  JsonWriter json(6);
  json.Object().Set("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
  json.Set("version", "2.1.0").Array("runs").Object();
  WriteTool(json, report);
  WriteInvocation(json, report);
  json.Array("results");
  const std::vector<Anchor> anchors = AnchorsOf(report);
  for (size_t place = 0; place < anchors.size(); ++place) {
    WriteResult(json, report, report.advice.findings[place], anchors[place]);
  }
  return json.End().End().End().End().Take();
}

}  // namespace proflint
