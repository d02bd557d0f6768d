#include "engine/report/overview_text.h"

#include <fmt/core.h>

#include <utility>

#include <algorithm>
#include <tuple>
#include "engine/base/text.h"
#include "engine/print/page.h"
#include "engine/report/overview_page.h"
#include "engine/report/summaries.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

namespace pb = overview::pb;

constexpr double kNsPerMs = 1e6;
constexpr double kLeastPercent = 0.05;  // Less would show as 0%.

std::string Ms(double ms) { return FormatDuration(ms * kNsPerMs); }
std::string Percent(double percent) { return FormatPercent(percent / 100); }

using Rows = std::vector<std::vector<std::string>>;

// The first row holds the heads, and all columns but the first hold figures.
void PrintTable(std::string_view heading, const Rows& rows, Page& out) {
  if (rows.size() < 2) return;
  TextTable table{rows, std::vector<bool>(rows.front().size(), true)};
  table.numeric[0] = false;
  out.Heading(heading);
  out.Tables({&table, 1}, 2, false);
}

void PrintSteps(const pb::InputPipelineAnalysisResult& input, Page& out) {
  if (input.step_details().empty()) return;
  pb::GenericStepTimeBreakdown parts;
  std::ignore = input.step_time_breakdown().UnpackTo(&parts);
  const pb::StepSummary& step = input.step_time_summary();
  Rows rows = {{"", "mean", "share", "deviation", "least", "most"}};
  const auto add = [&](const char* name, const pb::StepSummary& part) {
    if (part.maximum() <= 0) return;
    rows.push_back({name, Ms(part.average()), FormatPercent(part.average() / step.average()),
                    Ms(part.standard_deviation()), Ms(part.minimum()), Ms(part.maximum())});
  };
  add("step", step);
  add("device compute", parts.device_compute_ms_summary());
  add("collectives", parts.device_collectives_ms_summary());
  add("copies on the device", parts.device_to_device_ms_summary());
  add("copies to the device", parts.host_to_device_ms_summary());
  add("waiting for input", parts.host_wait_input_ms_summary());
  add("output", parts.output_ms_summary());
  add("compiling", parts.host_compile_ms_summary());
  add("kernel launch", parts.host_prepare_ms_summary());
  add("host compute", parts.host_compute_ms_summary());
  add("all other", parts.unknown_time_ms_summary());
  // One step has no spread.
  if (input.step_details_size() == 1) {
    for (std::vector<std::string>& row : rows) row.resize(3);
  }
  PrintTable("Step time, over " + Counted(input.step_details_size(), "step"), rows, out);
}

void PrintUse(const pb::OverviewPageAnalysis& analysis, Page& out) {
  Rows rows = {{"", "share"}};
  const auto add = [&](const char* name, double percent) {
    if (percent >= kLeastPercent) rows.push_back({name, Percent(percent)});
  };
  add("device busy", analysis.device_duty_cycle_percent());
  add("device idle", analysis.device_idle_time_percent());
  add("host in no operator", analysis.host_idle_time_percent());
  add("operator calls on the device", analysis.device_tf_op_percent());
  add("device compute in bf16, fp16 or lower", analysis.device_compute_16bit_percent());
  add("device compute in 32 bits or unknown", analysis.device_compute_32bit_percent());
  add("eager, of host operator time", analysis.host_op_time_eager_percent());
  add("eager, of kernel time", analysis.device_op_time_eager_percent());
  add("outside compilation", analysis.device_op_time_outside_compilation_percent());
  add("matrix units", analysis.mxu_utilization_percent());
  add("peak flop rate", analysis.flop_rate_utilization_relative_to_roofline_percent());
  add("peak memory bandwidth", analysis.memory_bw_utilization_relative_to_hw_limit_percent());
  PrintTable("Use of the hardware", rows, out);
}

// A kernel that no operator launched is listed as one, under its whole name.
std::string ShortOpName(const Report& report, const std::string& name) {
  const Table& ops = TableOf(report, "op");
  for (size_t row = 0; row < ops.rows(); ++row) {
    if (TextAt(ops, "name", row) == name && !TextAt(ops, "short_name", row).empty())
      return TextAt(ops, "short_name", row);
  }
  return name;
}

void PrintOperators(const Report& report, const pb::OverviewPage& page, Page& out) {
  Rows rows = {{"", "time", "so far", "GFLOP/s", "tensor cores"}};
  for (const pb::OverviewTfOp& op : page.analysis().top_device_ops()) {
    rows.push_back({ShortOpName(report, op.name()), FormatPercent(op.self_time_fraction()),
                    FormatPercent(op.cumulative_time_fraction()),
                    op.flop_rate() > 0 ? FormatCount(op.flop_rate()) : "",
                    op.is_op_using_tensorcore()      ? "used"
                    : op.is_op_tensorcore_eligible() ? "eligible"
                                                     : ""});
  }
  PrintTable("Top operators on the device", rows, out);

  constexpr size_t kStages = 5;
  rows = {{"", "calls", "own time", "share"}};
  for (const pb::InputOpDetails& op : page.input_analysis().input_op_details()) {
    if (rows.size() > kStages) break;
    rows.push_back({op.op_name(), FormatCount(static_cast<double>(op.count())),
                    Ms(op.self_time_in_ms()), Percent(op.self_time_in_percent())});
  }
  PrintTable("Input pipeline", rows, out);
}

void PrintLatency(const pb::OverviewInferenceLatency& latency, Page& out) {
  Rows rows = {{"", "time"}};
  for (int at = 0; at < latency.percentile_numbers_size(); ++at) {
    rows.push_back({fmt::format("p{}", latency.percentile_numbers(at)),
                    Ms(latency.latency_breakdowns(at + 1).total_latency_us() / 1000)});
  }
  PrintTable("Latency of steady steps", rows, out);
}

// Most rules fill no verdict, and the largest saving may be one of theirs.
void PrintTips(const Report& report, Page& out) {
  bool any = false;
  for (const Finding& finding : report.advice.findings) {
    if (finding.severity == Severity::kNote) continue;
    if (!std::exchange(any, true)) out.Heading("Findings (proflint check has their fixes)");
    out.Paragraph("  ", finding.rule);
    out.Paragraph("    ", finding.message);
  }
}

}  // namespace

std::string OverviewText(const Report& report, const Destination& destination) {
  const pb::OverviewPage page = overview::BuildPage(report);
  Page out(destination);
  out.Heading(report.job.source + ": " + Headline(report));
  out.Paragraph("  ", page.analysis().remark_text());
  PrintSteps(page.input_analysis(), out);
  PrintLatency(page.inference_latency(), out);
  PrintUse(page.analysis(), out);
  PrintOperators(report, page, out);

  out.Heading("Verdicts");
  if (std::ranges::count(report.advice.verdicts, "input", &OverviewVerdict::field) == 0) {
    out.Paragraph("  ", page.recommendation().statement());
  }
  for (const OverviewVerdict& verdict : report.advice.verdicts) {
    out.Paragraph("  ", Spaced(verdict.field) + ": " + verdict.level);
    out.Paragraph("    ", verdict.statement + "\n" + verdict.fix);
  }
  PrintTips(report, out);
  return std::move(out).Finish();
}

}  // namespace proflint
