// The page is html/page.html. This gives it its data, with all wording done here.

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/print/json_writer.h"
#include "engine/print/layout.h"
#include "engine/print/markup.h"
#include "engine/report/efficiency.h"
#include "engine/report/html_charts.h"
#include "engine/report/memory.h"
#include "engine/report/outcome.h"
#include "engine/report/purposes.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

constexpr char kPage[] =
#include "page.inc"
    ;

constexpr size_t kMostItems = 100;
constexpr size_t kMostSlices = 10;
constexpr size_t kMostSpans = 400;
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

void WriteSlice(JsonWriter& json, const TimelineSlice& slice, int job_ranks) {
  const auto add_time = [&](Interval time) -> JsonWriter& {
    return json.Add(time.start_ns - slice.window.start_ns).Add(time.dur_ns());
  };
  json.Object("slice").Set("length", slice.window.dur_ns());
  json.Set("title", fmt::format("{} of {}, from {}", FormatDuration(slice.window.dur_ns()),
                                job_ranks > 1 ? "a rank" : "the timeline",
                                FormatDuration(slice.window.start_ns)));
  json.Array("claimed");
  for (const Interval& claim : First(slice.claimed, kMostSpans)) {
    json.Array();
    add_time(claim).End();
  }
  json.End().Array("spans");
  for (const TimelineSlice::Span& span : First(slice.spans, kMostSpans)) {
    json.Array().Add(Label(span.track)).Add(Label(span.name)).Add(span.kind).Add(span.depth);
    add_time(span.time).End();
  }
  json.End().End();
}

// Leaves the object open.
void BeginFinding(JsonWriter& json, const Finding& finding, const JobFacts& job) {
  json.Object().Set("rule", Printable(finding.rule)).Set("severity", NameOf(finding.severity));
  json.Set("novelty", NameOf(finding.novelty))
      .Set("saving", SavingText(finding, JudgedStepNs(job)));
  json.Set("message", LinesOf(finding.message)).Set("fix", LinesOf(finding.fix));
  json.Set("place", Printable(PlaceText(finding))).Set("ranks", RanksText(finding, job.ranks));
  json.Array("values");
  for (const Row& row : First(finding.evidence, 1)) {
    for (const Field& field : row) {
      if (!AsNumber(field.value)) continue;
      json.Add(Label(HeadOf(field.name) + " " + FormatValue(field.name, field.value)));
    }
  }
  WriteTable(json.End().Key("evidence"), EvidenceTable(finding, kTableRows));
  WriteBriefs(json, "symptoms", finding.symptoms);
}

void WriteAdvice(JsonWriter& json, const Advice& advice, const JobFacts& job) {
  size_t slices = 0;
  json.Set("tally", Tally(advice.findings)).Array("findings");
  for (const Finding& finding : First(advice.findings, kMostItems)) {
    BeginFinding(json, finding, job);
    if (finding.slice && finding.slice->window.dur_ns() > 0 && ++slices <= kMostSlices) {
      WriteSlice(json, *finding.slice, job.ranks);
    }
    json.End();
  }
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
  json.End().Array("tables");
  for (const TextTable& table : ChangeTables(comparison, kTableRows)) WriteTable(json, table);
  WriteTable(json.End().Key("leading"), LeadingChanges(comparison));
  WriteBriefs(json, "added", comparison.new_findings);
  WriteBriefs(json, "fixed", comparison.fixed_findings);
  json.End();
}

std::string PageData(const Report& report) {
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
  WriteChartData(json, report);
  WriteMemoryChart(json, report);
  WriteTable(json.Key("memory_owners"), OwnerTable(report.tables, kTableRows));
  return absl::StrReplaceAll(json.End().Take(), {{"<", "\\u003c"}});
}

}  // namespace

Rendered RenderHtml(const Report& report, const Destination&) {
  // Some CI servers show artifacts with scripts turned off.
  ASSIGN_OR_RETURN(const std::string text, RenderText(report, {}));
  return absl::StrReplaceAll(kPage,
                             {{"{{text}}", EscapeXml(text)}, {"{{data}}", PageData(report)}});
}

}  // namespace proflint
