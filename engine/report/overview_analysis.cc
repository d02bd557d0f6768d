// The parts of the overview page that come from operators and devices.

#include <algorithm>
#include <map>

#include "engine/report/overview_page.h"

namespace proflint::overview {
namespace {

// The devices that did any work.
struct Devices {
  double count = 0;
  double busy_ns = 0;
  double steady_ns = 0;  // The steady steps, once for each device.
  double all_ns = 0;     // All steps, likewise.
};

Devices UsedDevices(const Report& report) {
  const Table& steps = TableOf(report, "steps");
  std::map<int64_t, double> steady_ns, all_ns;
  for (size_t row = 0; row < steps.rows(); ++row) {
    const int64_t rank = steps["rank"].Int(row);
    all_ns[rank] += NumberAt(steps, "dur_ns", row);
    steady_ns[rank] += NumberAt(steps, "dur_ns", row) * NumberAt(steps, "steady", row);
  }
  const Table& table = TableOf(report, "devices");
  Devices used;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (NumberAt(table, "events", row) == 0) continue;
    ++used.count;
    used.busy_ns += NumberAt(table, "busy_ns", row);
    used.steady_ns += steady_ns[table["rank"].Int(row)];
    used.all_ns += all_ns[table["rank"].Int(row)];
  }
  return used;
}

struct DeviceOp {
  double ns = 0;
  double float_ops = 0;
  std::string category;
  bool uses_tensor_cores = false;
};

std::map<std::string, DeviceOp> DeviceOps(const Report& report) {
  std::map<std::string, DeviceOp> ops;
  const Table& table = TableOf(report, "op");
  for (size_t row = 0; row < table.rows(); ++row) {
    if (NumberAt(table, "device_ns", row) <= 0) continue;
    DeviceOp& op = ops[TextAt(table, "name", row)];
    op.ns += NumberAt(table, "device_ns", row);
    op.float_ops += NumberAt(table, "float_ops", row);
    op.category = TextAt(table, "category", row);
  }
  const Table& kernels = TableOf(report, "arithmetic");
  for (size_t row = 0; row < kernels.rows(); ++row) {
    const auto op = ops.find(TextAt(kernels, "op", row));
    if (op == ops.end()) continue;
    op->second.uses_tensor_cores |= NumberAt(kernels, "tensor_cores", row) == 1;
    if (op->second.category.empty()) op->second.category = TextAt(kernels, "category", row);
  }
  return ops;
}

void AddTopOps(const std::map<std::string, DeviceOp>& by_name, double total_ns,
               pb::OverviewPageAnalysis& analysis) {
  constexpr size_t kShown = 10;
  std::vector<std::pair<std::string, DeviceOp>> ops(by_name.begin(), by_name.end());
  std::ranges::stable_sort(ops, std::greater(), [](const auto& op) { return op.second.ns; });
  ops.resize(std::min(ops.size(), kShown));
  double cumulative = 0;
  for (const auto& [name, op] : ops) {
    pb::OverviewTfOp& row = *analysis.add_top_device_ops();
    cumulative += op.ns / total_ns;
    row.set_name(name);
    row.set_category(op.category.empty() ? name : op.category);
    row.set_self_time_fraction(op.ns / total_ns);
    row.set_cumulative_time_fraction(cumulative);
    row.set_flop_rate(op.float_ops / op.ns);
    row.set_is_op_using_tensorcore(op.uses_tensor_cores);
    row.set_is_op_tensorcore_eligible(op.uses_tensor_cores || op.category == "matmul" ||
                                      op.category == "convolution" || op.category == "attention");
  }
}

// As in XProf, whatever is not known to be narrow counts as 32-bit.
void AddPrecision(const Report& report, pb::OverviewPageAnalysis& analysis) {
  const Table& kernels = TableOf(report, "arithmetic");
  const double total_ns = SumOf(kernels, "device_ns");
  double narrow_ns = 0;
  for (size_t row = 0; row < kernels.rows(); ++row) {
    const std::string precision = TextAt(kernels, "precision", row);
    if (precision.ends_with("16") || precision.ends_with("8"))
      narrow_ns += NumberAt(kernels, "device_ns", row);
  }
  analysis.set_device_compute_16bit_percent(Percent(narrow_ns, total_ns));
  analysis.set_device_compute_32bit_percent(Percent(total_ns - narrow_ns, total_ns));
}

double HostIdlePercent(const Report& report, bool has_device) {
  const Table& steps = TableOf(report, "steps");
  const double total_ns = SumOf(steps, "dur_ns");
  // Beside a device, the causes hide the host's work, so its operators are added up.
  const double busy_ns =
      has_device ? SumOf(TableOf(report, "op"), "host_ns") : total_ns - SumOf(steps, "other_ns");
  return Percent(std::max(0.0, total_ns - busy_ns), total_ns);
}

}  // namespace

pb::OverviewPageAnalysis Analysis(const Report& report) {
  const Devices devices = UsedDevices(report);
  const std::map<std::string, DeviceOp> ops = DeviceOps(report);
  double op_ns = 0;
  for (const auto& [name, op] : ops) op_ns += op.ns;
  const Table& recording = TableOf(report, "recording");
  const double device_ns = std::max(devices.all_ns, op_ns);

  pb::OverviewPageAnalysis analysis;
  AddTopOps(ops, device_ns, analysis);
  AddPrecision(report, analysis);
  analysis.set_host_idle_time_percent(HostIdlePercent(report, devices.count > 0));
  if (devices.steady_ns > 0) {
    analysis.set_device_duty_cycle_percent(Percent(devices.busy_ns, devices.steady_ns));
    analysis.set_device_idle_time_percent(100 - analysis.device_duty_cycle_percent());
  }
  analysis.set_flop_rate_utilization_relative_to_roofline_percent(
      Percent(SumOf(recording, "ideal_compute_ns"), device_ns));
  analysis.set_memory_bw_utilization_relative_to_hw_limit_percent(
      Percent(SumOf(recording, "ideal_memory_ns"), device_ns));
  if (recording.rows() > 0) {
    analysis.set_mxu_utilization_percent(SumOf(recording, "matrix_unit_percent") /
                                         static_cast<double>(recording.rows()));
  }

  const double host_ops = SumOf(recording, "host_ops"), device_ops = SumOf(recording, "device_ops");
  analysis.set_host_tf_op_percent(Percent(host_ops, host_ops + device_ops));
  analysis.set_device_tf_op_percent(Percent(device_ops, host_ops + device_ops));
  analysis.set_host_op_time_eager_percent(
      Percent(SumOf(recording, "eager_host_ns"), SumOf(TableOf(report, "op"), "host_ns")));
  analysis.set_device_op_time_eager_percent(
      Percent(SumOf(recording, "eager_device_ns"), SumOf(TableOf(report, "kernels"), "device_ns")));
  const double callback_ns = SumOf(recording, "callback_ns");
  if (devices.count > 0)
    analysis.set_device_op_time_outside_compilation_percent(
        Percent(callback_ns, op_ns + callback_ns));
  return analysis;
}

pb::OverviewPageRunEnvironment RunEnvironment(const Report& report) {
  pb::OverviewPageRunEnvironment environment;
  const Table& profiles = TableOf(report, "profile");
  const Table& recording = TableOf(report, "recording");
  int64_t longest_ns = 0;
  for (size_t row = 0; row < profiles.rows(); ++row) {
    const int64_t span_ns = profiles["span_ns"].Int(row);
    longest_ns = std::max(longest_ns, span_ns);
    pb::OverviewPageHostDependentJobInfo& task = *environment.add_host_dependent_job_info();
    task.set_profile_time_ns(span_ns);
    task.set_host_id("rank " + std::to_string(profiles["rank"].Int(row)));
    if (recording.rows() != profiles.rows()) continue;
    task.set_start_time(recording["epoch_start_ns"].Int(row));
    const std::string host = TextAt(recording, "host", row);
    if (host.empty()) continue;
    task.set_host_id(host);
    (*environment.mutable_hostnames())[host] = true;
  }
  environment.mutable_host_independent_job_info()->set_profile_duration_ms(
      static_cast<uint32_t>(longest_ns / 1'000'000));
  environment.set_task_count(report.job.ranks);
  // Ranks that do not name their hosts may share them.
  if (!environment.hostnames().empty() || report.job.ranks == 1)
    environment.set_host_count(report.job.ranks);
  const auto devices = static_cast<int32_t>(UsedDevices(report).count);
  environment.set_device_core_count(devices);
  const bool untraced = AnyRankSays(report, "device_time_unknown");
  environment.set_device_type(!report.job.device.empty() ? report.job.device
                              : devices > 0 || untraced  ? "GPU"
                                                         : "CPU");
  environment.set_is_training(report.job.workload == Workload::kTraining);
  return environment;
}

}  // namespace proflint::overview
