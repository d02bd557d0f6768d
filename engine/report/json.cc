#include <algorithm>
#include <cmath>

#include "engine/base/home_paths.h"
#include "engine/model/saved_bytes.h"
#include "engine/print/json_writer.h"
#include "engine/report/comparison.h"
#include "engine/report/efficiency.h"
#include "engine/report/failure.h"
#include "engine/report/purposes.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

constexpr int kSchema = 1;
constexpr size_t kOpenDepth = 4;

// To the nanosecond, so that means do not trail digits.
std::optional<double> Ms(std::optional<double> ns) {
  return ns ? std::optional(std::round(*ns) / 1e6) : std::nullopt;
}

// Leaves the object open.
JsonWriter BeginDocument(std::span<const Diagnostic> diagnostics) {
  const auto first = std::ranges::find(diagnostics, Severity::kError, &Diagnostic::severity);
  JsonWriter json(kOpenDepth);
  json.Object().Set("schema", kSchema);
  json.SetOrNull("error", first == diagnostics.end() ? "" : WithoutHome(first->message));
  return json;
}

void WriteDiagnostics(JsonWriter& json, std::span<const Diagnostic> diagnostics) {
  json.Array("diagnostics");
  for (const Diagnostic& diagnostic : diagnostics) {
    json.Object().Set("severity", NameOf(diagnostic.severity));
    json.Set("message", WithoutHome(diagnostic.message)).End();
  }
  json.End();
}

void WriteCauses(JsonWriter& json, std::string_view key, const std::vector<CauseTime>& causes) {
  json.Object(key);
  for (const CauseTime& time : causes) json.Set(time.cause, Ms(time.ns));
  json.End();
}

void WriteProfile(JsonWriter& json, const Report& report) {
  const JobFacts& job = report.job;
  json.Object("profile").Set("format", job.format).SetOrNull("framework", job.framework);
  json.SetOrNull("device", job.device).Set("devices", job.devices).Set("ranks", job.ranks);
  json.Set("steps", job.steps).Set("step_ms", Ms(job.step_ns));
  WriteCauses(json, "breakdown_ms", job.breakdown);
  json.Set("steady_steps", job.steady_steps).Set("steady_step_ms", Ms(job.steady_step_ns));
  WriteCauses(json, "steady_breakdown_ms", job.steady_breakdown);
  json.Array("purposes");
  for (const PurposeTime& each : TimeByPurpose(report)) {
    json.Object().Set("purpose", each.purpose).Set("time_ms", Ms(each.ns)).End();
  }
  json.End().Array("phases");
  for (const PhaseTime& phase : job.phases) {
    json.Object().Set("phase", phase.phase).Set("steps", phase.steps);
    json.Set("p50_ms", Ms(phase.p50_ns)).Set("p99_ms", Ms(phase.p99_ns)).End();
  }
  json.End().Set("efficiency", MeanEfficiency(report)).End();
}

// Leaves the object open.
void BeginFinding(JsonWriter& json, const Finding& finding) {
  json.Object().Set("rule", finding.rule).Set("severity", NameOf(finding.severity));
  json.SetOrNull("subject", finding.subject).Set("summary", finding.summary);
  json.Set("message", finding.message).Set("fix", finding.fix);
  json.Set("saving_ms", Ms(finding.saving_ns)).Set("saving_is_bound", finding.saving_is_bound);
  json.Set("saving_alone_ms", Ms(finding.saving_alone_ns));
  const double bytes = SavedBytes(finding);
  json.Set("saving_bytes", bytes > 0 ? std::optional(std::llround(bytes)) : std::nullopt);
  json.SetOrNull("next_bottleneck", NameOf(finding.next_limit));
  if (const auto& at = finding.location) {
    json.Object("location").Set("file", at->file);
    json.Set("line", at->line > 0 ? std::optional(at->line) : std::nullopt);
    json.SetOrNull("function", at->function).End();
  } else {
    json.Key("location").Null();
  }
  json.SetOrNull("scope", finding.scope).Set("ranks", finding.ranks);
  json.Array("spans");
  for (const Interval span : finding.spans) {
    json.Object().Set("rank", finding.spans_rank).Set("start_ms", Ms(span.start_ns));
    json.Set("dur_ms", Ms(span.dur_ns())).End();
  }
  json.End().Set("evidence", finding.evidence).Array("symptoms");
  for (const Symptom& symptom : finding.symptoms) {
    json.Object().Set("rule", symptom.rule).Set("message", symptom.message).End();
  }
  json.End().SetOrNull("novelty", NameOf(finding.novelty));
}

void WriteFindings(JsonWriter& json, std::string_view key, const std::vector<Finding>& findings) {
  json.Array(key);
  for (const Finding& finding : findings) {
    BeginFinding(json, finding);
    json.End();
  }
  json.End();
}

void WriteChange(JsonWriter& json, const Change& change) {
  json.Object().Set("what", change.what).Set("name", change.name);
  if (change.what == "count") {
    json.Set("base", change.base).Set("now", change.now);
  } else if (change.what == "memory") {
    json.Set("base_bytes", std::llround(change.base)).Set("now_bytes", std::llround(change.now));
  } else {
    json.Set("base_ms", Ms(change.base)).Set("now_ms", Ms(change.now));
    json.Set("base_calls", change.base_calls).Set("now_calls", change.now_calls);
  }
  json.Set("beyond_noise", change.beyond_noise).End();
}

void WriteComparisonFields(JsonWriter& json, const Comparison& comparison) {
  json.Set("outcome", NameOf(comparison.outcome));
  json.Set("verdict", comparison.verdict).Set("base_runs", comparison.base_runs);
  json.Set("base_step_ms", Ms(comparison.base_step_ns)).Set("step_ms", Ms(comparison.step_ns));
  json.Set("noise_ms", Ms(comparison.noise_ns)).Set("caveats", comparison.caveats);
  json.Array("baseline");
  for (const Stamp& base : comparison.bases) {
    json.Object().SetOrNull("commit", base.commit).SetOrNull("time", base.IsoTime());
    json.SetOrNull("accepted", base.accepted).End();
  }
  json.End().Array("changes");
  for (const Change& change : comparison.changes) WriteChange(json, change);
  json.End();
  WriteFindings(json, "new_findings", comparison.new_findings);
  WriteFindings(json, "fixed_findings", comparison.fixed_findings);
  if (const auto& gone = comparison.gone) {
    json.Object("gone").Set("rules", gone->rules).Set("predicted_ms", Ms(gone->predicted_ns));
    json.Set("is_bound", gone->is_bound).Set("measured_ms", Ms(gone->measured_ns)).End();
  } else {
    json.Key("gone").Null();
  }
  if (!comparison.timed) return;
  const TimedChange& timed = *comparison.timed;
  json.Object("timed").Set("change", timed.change).Set("low", timed.low).Set("high", timed.high);
  json.Array("turns");
  for (const Turn& turn : timed.turns) {
    json.Object().Set("base_step_ms", Ms(turn.base_ns)).Set("step_ms", Ms(turn.now_ns)).End();
  }
  json.End().End();
}

}  // namespace

Rendered RenderJson(const Report& report, const Destination&) {
  JsonWriter json = BeginDocument(report.advice.diagnostics);
  json.Set("verdict", Verdict(report));
  WriteProfile(json, report);
  json.Set("fixed_step_ms", Ms(FixedStepNs(report))).Array("findings");
  for (const Finding& finding : report.advice.findings) {
    BeginFinding(json, finding);
    json.Set("fails", Fails(report, finding)).End();
  }
  json.End().Array("skipped");
  for (const Skipped& skipped : report.advice.skipped) {
    json.Object().Set("rule", skipped.rule).Set("reason", skipped.reason).End();
  }
  WriteDiagnostics(json.End(), report.advice.diagnostics);
  if (report.comparison) {
    WriteComparisonFields(json.Object("comparison"), *report.comparison);
    json.End();
  }
  return json.End().Take();
}

std::string ComparisonJson(const Comparison& comparison, std::span<const Diagnostic> diagnostics) {
  JsonWriter json = BeginDocument(diagnostics);
  WriteComparisonFields(json, comparison);
  WriteDiagnostics(json, diagnostics);
  return json.End().Take();
}

std::string FailureJson(std::span<const Diagnostic> errors) {
  JsonWriter json = BeginDocument(errors);
  WriteDiagnostics(json, errors);
  return json.End().Take();
}

}  // namespace proflint
