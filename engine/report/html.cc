// The page is html/page.html. This gives it its data, with all wording done here.

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/print/json_writer.h"
#include "engine/print/layout.h"
#include "engine/print/markup.h"
#include "engine/report/efficiency.h"
#include "engine/report/html_charts.h"
#include "engine/report/html_steps.h"
#include "engine/report/html_timeline.h"
#include "engine/report/memory.h"
#include "engine/report/outcome.h"
#include "engine/report/purposes.h"
#include "engine/report/renderers.h"
#include "engine/report/summaries.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

constexpr char kPage[] =
#include "page.inc"
    ;

constexpr size_t kMostItems = 100;
constexpr size_t kMostPageBytes = 4'500'000, kLeastTimelineBytes = 500'000;
constexpr size_t kTableRows = 12;

template <typename T>
std::span<const T> First(const std::vector<T>& items, size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

void WriteTable(JsonWriter& json, const TextTable& table) {
  json.Object().Array("rows");
  for (const std::vector<std::string>& row : table.rows) {
    json.Array();
    for (const std::string& cell : row) json.Add(Label(cell));
    json.End();
  }
  json.End().Array("numeric");
  for (const bool numeric : table.numeric) json.Add(numeric);
  json.End().Set("left_out", table.left_out).End();
}

// Of anything that has a rule and a message.
template <typename T>
void WriteBriefs(JsonWriter& json, std::string_view key, const std::vector<T>& items) {
  json.Array(key);
  for (const T& item : First(items, kMostItems))
    json.Add(Printable(BriefText(item.rule, item.message)));
  json.End();
}

void WriteExcerpt(JsonWriter& json, const Excerpt& excerpt) {
  json.Object("source")
      .Set("first_line", excerpt.first_line)
      .Set("marked_line", excerpt.marked_line);
  json.Set("lines", excerpt.lines).Set("caveat", Printable(excerpt.caveat)).End();
}

// The start and the end of each row of evidence that has them.
void WriteInstances(JsonWriter& json, const Finding& finding) {
  json.Array("instances");
  for (const Row& row : First(finding.evidence, kMostItems)) {
    const Value *start = FindField(row, "start_ns"), *length = FindField(row, "dur_ns");
    if (start == nullptr || length == nullptr) continue;
    const double start_ns = AsNumber(*start).value_or(0);
    json.Array().Add(start_ns).Add(start_ns + AsNumber(*length).value_or(0)).End();
  }
  json.End();
}

void WriteFinding(JsonWriter& json, const Finding& finding, const JobFacts& job) {
  json.Object().Set("rule", Printable(finding.rule)).Set("severity", NameOf(finding.severity));
  json.Set("novelty", NameOf(finding.novelty))
      .Set("saving", SavingText(finding, JudgedStepNs(job)));
  json.Set("message", LinesOf(finding.message)).Set("fix", LinesOf(finding.fix));
  json.Set("place", Printable(PlaceText(finding))).Set("ranks", RanksText(finding, job.ranks));
  if (finding.excerpt) WriteExcerpt(json, *finding.excerpt);
  WriteTable(json.Key("evidence"), EvidenceTable(finding, kTableRows));
  WriteInstances(json, finding);
  if (finding.spans_rank) json.Set("rank", *finding.spans_rank);
  WriteBriefs(json, "symptoms", finding.symptoms);
  json.End();
}

void WriteAdvice(JsonWriter& json, const Advice& advice, const JobFacts& job) {
  json.Set("tally", Tally(advice.findings)).Array("findings");
  for (const Finding& finding : First(advice.findings, kMostItems))
    WriteFinding(json, finding, job);
  json.End().Set("more_findings",
                 advice.findings.size() - First(advice.findings, kMostItems).size());
  json.Array("skipped");
  for (const Skipped& each : advice.skipped) json.Add(Printable(BriefText(each.rule, each.reason)));
  json.End().Array("diagnostics");
  for (const Diagnostic& each : WorstDiagnostics(advice.diagnostics, kTableRows)) {
    json.Array().Add(NameOf(each.severity)).Add(OneLine(each.message)).End();
  }
  json.End();
}

void WriteComparison(JsonWriter& json, const Report& report) {
  const Comparison& comparison = *report.comparison;
  json.Object("comparison").Set("verdict", Printable(OutcomeHeading(report)));
  json.Set("tone", !Passes(report)                                      ? "error"
                   : comparison.outcome == Comparison::Outcome::kFaster ? "good"
                                                                        : "");
  json.Set("step", StepChangeText(comparison)).Set("gone", Printable(GoneText(comparison)));
  json.Array("caveats");
  for (const std::string& caveat : comparison.caveats) json.Add(Printable(caveat));
  json.End().Array("causes");
  for (const Change& change : comparison.changes) {
    if (change.what == "cause")
      json.Array().Add(Label(change.name)).Add(change.base).Add(change.now).End();
  }
  json.End().Array("tables");
  for (const TextTable& table : ChangeTables(comparison, kTableRows)) WriteTable(json, table);
  WriteTable(json.End().Key("leading"), LeadingChanges(comparison));
  WriteBriefs(json, "added", comparison.new_findings);
  WriteBriefs(json, "fixed", comparison.fixed_findings);
  json.End();
}

std::string ReportJson(const Report& report) {
  JsonWriter json;
  json.Object().Set("source", Printable(report.job.source));
  json.Set("headline", Printable(Headline(report))).Set("verdict", Verdict(report));
  json.Set("efficiency", Printable(EfficiencyText(report))).Array("breakdown");
  for (const CauseTime& time : JudgedCauses(report.job))
    json.Array().Add(time.cause).Add(time.ns).End();
  WriteTable(json.End().Key("phases"), PhaseTable(report.job));
  json.Set("purposes", Printable(PurposesText(report)));
  json.Set("all_fixes", AllFixesText(report));
  WriteAdvice(json, report.advice, report.job);
  if (report.comparison) WriteComparison(json, report);
  WriteSteps(json, TableOf(report, "steps"));
  WriteChartData(json, report);
  WriteMemoryChart(json, report);
  WriteTable(json.Key("memory_owners"), OwnerTable(report.tables, kTableRows));
  return WithoutMarkup(json.End().Take());
}

}  // namespace

Rendered RenderHtml(const Report& report, const Destination&) {
  // Some CI servers show artifacts with scripts turned off.
  ASSIGN_OR_RETURN(std::string text, RenderText(report, {}));
  text = EscapeXml(text);
  const std::string rest = ReportJson(report);
  const size_t used =
      std::min(sizeof(kPage) + text.size() + rest.size(), kMostPageBytes - kLeastTimelineBytes);
  const PageTimeline timeline = DrawTimeline(report, report.advice.findings, kMostPageBytes - used);
  const std::string data = fmt::format(R"({{"report":{},"scenes":[{}],"problems":{}}})", rest,
                                       absl::StrJoin(timeline.scenes, ","),
                                       WithoutMarkup(JsonWriter().Add(timeline.problems).Take()));
  return absl::StrReplaceAll(kPage, {{"{{text}}", text}, {"{{data}}", data}});
}

}  // namespace proflint
