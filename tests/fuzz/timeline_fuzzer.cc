// A profile that can be read, through analysis, every view, replay and the rules, with what must
// hold of their results. trace_mutator.cc keeps a trace valid while it changes the timeline.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "engine/job/loaded_run.h"
#include "engine/job/what_if.h"
#include "engine/model/edit.h"
#include "engine/report/prediction.h"
#include "engine/report/wording.h"
#include "engine/show/printing.h"
#include "tests/fuzz/check.h"

namespace proflint::fuzz {
namespace {

// `op_stats` is as its file has it.
bool MayBeNegative(std::string_view view, std::string_view column) {
  return view == "op_stats" || column.starts_with("epoch") ||
         (view == "memory" && column == "bytes");
}

void CheckCells(const std::string& view, const Table& table) {
  for (size_t place = 0; place < table.specs().size(); ++place) {
    const Column& cells = table.column(place);
    const std::string& name = table.specs()[place].name;
    const bool is_amount =
        name.ends_with("_ns") || name.ends_with("bytes") || name.ends_with("share");
    bool is_finite = true, is_negative = false;
    for (size_t row = 0; row < table.rows(); ++row) {
      if (cells.type == ColumnType::kText) {
        cells.Text(row);
      } else if (cells.type == ColumnType::kReal) {
        is_finite &= !std::isinf(cells.Real(row));
        is_negative |= cells.Real(row) < 0;
      } else {
        is_negative |= cells.Int(row) < 0;
      }
    }
    if (!is_finite) Require(false, fmt::format("{}.{} is finite", view, name));
    if (is_negative && is_amount && !MayBeNegative(view, name))
      Require(false, fmt::format("{}.{} is not negative", view, name));
  }
}

void CheckTimes(const Views& views) {
  const Table &steps = *views.Find("steps"), &events = *views.Find("events");
  for (size_t row = 0; row < steps.rows(); ++row) {
    int64_t sum_ns = 0;
    for (size_t cause = 1; cause < kCauseCount; ++cause) {
      sum_ns += steps[fmt::format("{}_ns", NameOf(static_cast<Cause>(cause)))].Int(row);
    }
    Require(sum_ns == steps["dur_ns"].Int(row), "the causes add up to the step");
  }
  const Column &dur = events["dur_ns"], &self = events["self_ns"];
  const Column &exposed = events["exposed_ns"], &critical = events["critical_ns"];
  for (size_t row = 0; row < events.rows(); ++row) {
    Require(self.Int(row) <= dur.Int(row), "self time is part of the event");
    Require(exposed.Int(row) <= dur.Int(row), "exposed time is part of the event");
    Require(critical.Int(row) <= self.Int(row), "critical time is part of self time");
  }
}

void Show(const std::string& view, const TableSource& tables) {
  const Table& table = *tables.Find(view);
  const Filters filters = ParseFilters({.view = view}, table, 30).value();
  if (const absl::StatusOr<Outline> outline = MakeOutline(table, filters); outline.ok()) {
    OutlineText(*outline, filters, tables, {});
  }
}

void CheckReplay(const LoadedRun& run, size_t choice) {
  const absl::StatusOr<Prediction> same = WhatIf(run.ranks, {});
  if (!same.ok()) return;
  const double slack_ns = 2 + 1e-6 * same->step_ns;
  Require(std::abs(same->predicted_ns - same->step_ns) <= slack_ns,
          "with no edit, the replay gives the recorded step", PredictionJson(*same));

  const Profile& profile = run.ranks.front()->profile();
  if (profile.events.size() == 0) return;
  constexpr auto kFactors = std::to_array<std::optional<double>>({{}, 0, 0.5, 2, kLargestFactor});
  const NamedEdit edit = {
      std::string(profile.strings[profile.events.name[choice % profile.events.size()]]),
      kFactors[choice % kFactors.size()]};
  const absl::StatusOr<Prediction> edited = WhatIf(run.ranks, {&edit, 1});
  if (!edited.ok()) return;
  PredictionText(*edited, {});
  const std::string json = PredictionJson(*edited);
  Require(std::isfinite(edited->predicted_ns) && edited->predicted_ns >= 0,
          "a predicted step is a length", json);
  if (!edited->doubt.empty()) return;
  const double gain_ns = same->predicted_ns - edited->predicted_ns;
  Require((edit.factor > 1 ? -gain_ns : gain_ns) >= -slack_ns,
          "faster events do not lengthen the step, nor slower ones shorten it", json);
}

// NaN is NULL in a table, and NULL is worded as "unknown". So is a kind of memory, before its size.
void CheckFigures(const std::string& speaker, const std::string& text) {
  static const RE2 wrong(
      R"([ (](?:-?(?:nan|inf|unknown)(?:[%x.,)]| [^(])|-[\d.]+(?:%| [mun]?s\b| \w*B\b)))");
  Require(!RE2::PartialMatch(text, wrong), speaker + " gives sound figures", text);
}

void CheckAdvice(const Report& report) {
  const double step_ns = report.job.steady_step_ns.value_or(0) + 1;
  double sum_ns = 0;
  for (const Finding& finding : report.advice.findings) {
    const int64_t saving_ns = finding.saving_ns.value_or(0);
    Require(saving_ns >= 0, "a saving is not negative", finding.rule);
    Require(finding.saving_alone_ns.value_or(0) <= step_ns, "no fix saves more than the step",
            finding.rule);
    sum_ns += static_cast<double>(saving_ns);
    CheckFigures(finding.rule, finding.message);
  }
  CheckFigures("the verdict", Verdict(report));
  Require(sum_ns <= step_ns, "the savings add up to the step at most");
  for (const Diagnostic& each : report.advice.diagnostics) {
    Require(each.severity != Severity::kError || !each.message.starts_with("rule "),
            each.message.substr(0, each.message.find(':')) + " finishes", each.message);
  }
}

bool CheckTimeline(std::string_view content) {
  const std::string path = Save("profile", content);
  const absl::StatusOr<LoadedRun> run = LoadRun({&path, 1}, BuiltInNames(), kLimits, 1);
  if (!run.ok()) return false;
  const std::vector<std::string> names = run->tables->Names();
  for (const Views* views : run->ranks) {
    for (const std::string& name : names) CheckCells(name, *views->Find(name));
    CheckTimes(*views);
  }
  Show(names[content.size() % names.size()], *run->tables);
  CheckReplay(*run, content.size());
  CheckAdvice(Check(Map(content).value(), content.size()));
  return true;
}

}  // namespace
}  // namespace proflint::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return proflint::fuzz::CheckTimeline(proflint::fuzz::Bytes(data, size)) ? 0 : -1;
}
