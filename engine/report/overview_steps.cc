// The parts of the overview page that come from steps and input stages.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

#include "engine/base/statistics.h"
#include "engine/report/overview_page.h"

namespace proflint::overview {
namespace {

using Step = pb::PerGenericStepDetails;
using Steps = std::vector<Step>;

constexpr double kNsPerMs = 1e6;
constexpr double kNsPerUs = 1e3;

double MeanOf(const Table& table, std::string_view column, std::span<const size_t> rows) {
  double sum = 0;
  for (const size_t row : rows) sum += NumberAt(table, column, row);
  return sum / static_cast<double>(rows.size());
}

// Each is the mean over the ranks that have that step.
Steps StepsOf(const Table& table) {
  std::map<int64_t, std::vector<size_t>> rows_of;
  for (size_t row = 0; row < table.rows(); ++row) rows_of[table["step"].Int(row)].push_back(row);
  Steps steps;
  for (const auto& [number, rows] : rows_of) {
    const auto ms = [&, &rows = rows](std::string_view column) {
      return MeanOf(table, column, rows) / kNsPerMs;
    };
    Step& step = steps.emplace_back();
    step.set_step_number(static_cast<int32_t>(number));
    step.set_step_name(TextAt(table, "name", rows.front()));
    step.set_step_time_ms(ms("dur_ns"));
    step.set_device_compute_ms(ms("device_compute_ns"));
    step.set_device_collectives_ms(ms("collective_ns"));
    step.set_host_to_device_ms(ms("host_to_device_ns"));
    step.set_device_to_device_ms(ms("device_copy_ns") - ms("host_to_device_ns"));
    step.set_host_wait_input_ms(ms("input_ns"));
    step.set_output_ms(ms("output_ns"));
    step.set_host_compile_ms(ms("compile_ns"));
    step.set_host_prepare_ms(ms("launch_ns"));
    step.set_host_compute_ms(ms("host_compute_ns"));
    step.set_unknown_time_ms(ms("other_ns"));
  }
  return steps;
}

double InputMs(const Step& step) { return step.host_wait_input_ms() + step.host_to_device_ms(); }

pb::StepSummary Summary(const Steps& steps, const std::function<double(const Step&)>& of) {
  pb::StepSummary summary;
  if (steps.empty()) return summary;
  std::vector<double> values;
  std::ranges::transform(steps, std::back_inserter(values), of);
  summary.set_average(Mean(values));
  summary.set_standard_deviation(StandardDeviation(values));
  summary.set_minimum(std::ranges::min(values));
  summary.set_maximum(std::ranges::max(values));
  return summary;
}

pb::GenericStepTimeBreakdown Breakdown(const Steps& steps) {
  pb::GenericStepTimeBreakdown all;
  *all.mutable_device_compute_ms_summary() = Summary(steps, &Step::device_compute_ms);
  *all.mutable_device_collectives_ms_summary() = Summary(steps, &Step::device_collectives_ms);
  *all.mutable_device_to_device_ms_summary() = Summary(steps, &Step::device_to_device_ms);
  *all.mutable_host_to_device_ms_summary() = Summary(steps, &Step::host_to_device_ms);
  *all.mutable_host_wait_input_ms_summary() = Summary(steps, &Step::host_wait_input_ms);
  *all.mutable_input_ms_summary() = Summary(steps, InputMs);
  *all.mutable_output_ms_summary() = Summary(steps, &Step::output_ms);
  *all.mutable_host_compile_ms_summary() = Summary(steps, &Step::host_compile_ms);
  *all.mutable_host_prepare_ms_summary() = Summary(steps, &Step::host_prepare_ms);
  *all.mutable_host_compute_ms_summary() = Summary(steps, &Step::host_compute_ms);
  *all.mutable_unknown_time_ms_summary() = Summary(steps, &Step::unknown_time_ms);
  return all;
}

// `path` runs from the consumer to the stage, as `Root::Prefetch::TFRecord`.
std::string CategoryOfStage(std::string_view path) {
  const auto ends = [&](std::string_view stage) { return path.ends_with(stage); };
  const auto holds = [&](std::string_view stage) {
    return path.find(stage) != std::string_view::npos;
  };
  if (ends("Prefetch")) return "Unknown";  // It only waits for the stages behind it.
  if (!ends("TFRecord") && !ends("TextLine") && !ends("FixedLengthRecord") && !ends("CSV")) {
    return "Preprocessing";
  }
  const bool ahead = holds("Prefetch") || holds("Parallel") || holds("MapAndBatch");
  return ahead ? "Advanced file read" : "Demanded file read";
}

void AddInputOps(const Report& report, pb::InputPipelineAnalysisResult& result) {
  const Table& table = TableOf(report, "input_stages");
  bool has_stages = false;
  for (size_t row = 0; row < table.rows(); ++row)
    has_stages |= TextAt(table, "role", row) != "input";

  // Where a pipeline shows no stages, the waits for it are all that is known.
  std::map<std::string, pb::InputOpDetails> by_name;
  double total_ms = 0;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (has_stages && TextAt(table, "role", row) == "input") continue;
    const std::string name = TextAt(table, "name", row);
    pb::InputOpDetails& op = by_name[name];
    op.set_op_name(has_stages ? "Iterator::" + name : name);
    op.set_category(has_stages ? CategoryOfStage(name) : "Unknown");
    op.set_count(op.count() + table["calls"].Int(row));
    op.set_time_in_ms(op.time_in_ms() + NumberAt(table, "host_ns", row) / kNsPerMs);
    op.set_self_time_in_ms(op.self_time_in_ms() + NumberAt(table, "self_ns", row) / kNsPerMs);
    total_ms += NumberAt(table, "self_ns", row) / kNsPerMs;
  }

  std::map<std::string, double> us_of;
  for (auto& [name, op] : by_name) {
    op.set_time_in_percent(Percent(op.time_in_ms(), total_ms));
    op.set_self_time_in_percent(Percent(op.self_time_in_ms(), total_ms));
    us_of[op.category()] += op.self_time_in_ms() * kNsPerMs / kNsPerUs;
    *result.add_input_op_details() = op;
  }
  auto& ops = *result.mutable_input_op_details();
  std::stable_sort(ops.pointer_begin(), ops.pointer_end(), [](const auto* a, const auto* b) {
    return a->self_time_in_ms() > b->self_time_in_ms();
  });

  pb::InputTimeBreakdown& breakdown = *result.mutable_input_time_breakdown();
  breakdown.set_demanded_file_read_us(us_of["Demanded file read"]);
  breakdown.set_advanced_file_read_us(us_of["Advanced file read"]);
  breakdown.set_preprocessing_us(us_of["Preprocessing"]);
  breakdown.set_unclassified_non_enqueue_us(has_stages ? 0 : us_of["Unknown"]);
  breakdown.set_enqueue_us(SumOf(TableOf(report, "steps"), "host_to_device_ns") / kNsPerUs);
}

std::string HardwareType(const Report& report) {
  const Table& devices = TableOf(report, "devices");
  for (size_t row = 0; row < devices.rows(); ++row) {
    if (NumberAt(devices, "events", row) > 0)
      return TextAt(devices, "type", row) == "tpu" ? "TPU" : "GPU";
  }
  return AnyRankSays(report, "device_time_unknown") ? "UNKNOWN_HARDWARE" : "CPU_ONLY";
}

}  // namespace

pb::InputPipelineAnalysisResult InputAnalysis(const Report& report) {
  const Steps steps = StepsOf(TableOf(report, "steps"));
  pb::InputPipelineAnalysisResult result;
  result.set_hardware_type(HardwareType(report));
  for (const Step& step : steps) std::ignore = result.add_step_details()->PackFrom(step);
  *result.mutable_step_time_summary() = Summary(steps, &Step::step_time_ms);
  *result.mutable_input_percent_summary() =
      Summary(steps, [](const Step& step) { return Percent(InputMs(step), step.step_time_ms()); });

  const pb::GenericStepTimeBreakdown breakdown = Breakdown(steps);
  std::ignore = result.mutable_step_time_breakdown()->PackFrom(breakdown);
  const auto percent = [&](const pb::StepSummary& part) {
    return Percent(part.average(), result.step_time_summary().average());
  };
  result.set_input_percent(percent(breakdown.input_ms_summary()));
  result.set_output_percent(percent(breakdown.output_ms_summary()));
  result.set_compute_percent(percent(breakdown.device_compute_ms_summary()));
  const double explained = result.input_percent() + result.output_percent() +
                           result.compute_percent() +
                           percent(breakdown.device_collectives_ms_summary());
  if (!steps.empty()) result.set_idle_percent(std::max(0.0, 100 - explained));
  AddInputOps(report, result);
  return result;
}

pb::OverviewInferenceLatency InferenceLatency(const Report& report) {
  const Table& table = TableOf(report, "steps");
  const auto breakdown_of = [&](std::span<const size_t> rows) {
    const auto us = [&](std::string_view column) { return MeanOf(table, column, rows) / kNsPerUs; };
    pb::OverviewLatencyBreakdown breakdown;
    const double moving = us("device_copy_ns") + us("output_ns") + us("collective_ns");
    breakdown.set_total_latency_us(us("dur_ns"));
    breakdown.set_device_latency_us(us("device_compute_ns"));
    breakdown.set_communication_latency_us(moving);
    breakdown.set_host_latency_us(std::max(0.0, us("dur_ns") - us("device_compute_ns") - moving));
    return breakdown;
  };
  std::vector<size_t> rows;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (table["steady"].Int(row) == 1) rows.push_back(row);
  }
  pb::OverviewInferenceLatency latency;
  if (rows.empty()) return latency;
  const Column& lengths = table["dur_ns"];
  std::ranges::stable_sort(rows, {}, [&](size_t row) { return lengths.Int(row); });
  *latency.add_latency_breakdowns() = breakdown_of(rows);
  if (AnyRankSays(report, "averaged")) return latency;
  for (const double percentile : {50.0, 75.0, 90.0, 99.0, 99.9}) {
    const auto nearest_rank =
        static_cast<size_t>(std::ceil(percentile / 100 * static_cast<double>(rows.size())));
    latency.add_percentile_numbers(percentile);
    *latency.add_latency_breakdowns() = breakdown_of(std::span(rows).subspan(nearest_rank - 1, 1));
  }
  latency.set_min_latency_us(NumberAt(table, "dur_ns", rows.front()) / kNsPerUs);
  latency.set_max_latency_us(NumberAt(table, "dur_ns", rows.back()) / kNsPerUs);
  return latency;
}

}  // namespace proflint::overview
