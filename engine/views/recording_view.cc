#include <algorithm>

#include "engine/views/device_products.h"
#include "engine/views/event_facts.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

struct OperatorTotals {
  int64_t host_ops = 0, device_ops = 0;
  int64_t eager_host_ns = 0, eager_device_ns = 0;
  int64_t callback_ns = 0;
  int64_t device_bytes = kNullInt;
};

// `eager` holds that detail, by DetailsId.
bool RanEagerly(const Events& events, std::span<const int64_t> eager, EventId id) {
  constexpr int kMostHops = 32;
  for (int hop = 0; id != kNone && hop < kMostHops; ++hop) {
    if (events.role[id] == Role::kEagerDispatch) return true;
    if (eager[events.details[id]] == 1) return true;
    id = events.launcher[id] != kNone ? events.launcher[id] : events.parent[id];
  }
  return false;
}

OperatorTotals AddUpOperators(const Views& views) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  const std::span<const EventId> operators = OperatorsOf(views);
  const EventWeights weights(views);
  const std::vector<int64_t> bytes = DetailValues(profile, Detail::kBytes);
  const std::vector<int64_t> eager = DetailValues(profile, Detail::kEager);
  const bool has_eager =
      std::ranges::count(events.role, Role::kEagerDispatch) > 0 || std::ranges::count(eager, 1) > 0;
  std::vector<bool> on_device(events.size());
  OperatorTotals totals;
  for (EventId id = 0; id < events.size(); ++id) {
    const Kind kind = events.kind[id];
    if (kind == Kind::kAnnotation && events.role[id] == Role::kCallback) {
      totals.callback_ns += events.dur_ns[id];
    }
    if (kind != Kind::kOp && kind != Kind::kKernel) continue;
    if (has_eager && RanEagerly(events, eager, id)) {
      (kind == Kind::kOp ? totals.eager_host_ns : totals.eager_device_ns) += events.self_ns[id];
    }
    if (kind == Kind::kOp) {
      totals.host_ops += weights.Calls(id);
      continue;
    }
    AddKnown(totals.device_bytes, bytes[events.details[id]]);
    const EventId op = operators[id];
    if (op != kNone && on_device[op]) continue;
    ++totals.device_ops;
    if (op == kNone) continue;
    on_device[op] = true;
    --totals.host_ops;
  }
  return totals;
}

// How long the kernels would take at their device's peaks; 0 if those are unknown.
struct IdealTimes {
  double computing_ns = 0, moving_ns = 0;
};

IdealTimes TimesAtThePeaks(const Views& views, int64_t kernel_bytes) {
  constexpr double kNsPerSecond = 1e9;
  const Profile& profile = views.profile();
  IdealTimes ideal;
  if (profile.devices.empty()) return ideal;
  const auto ns = [](double amount, double per_second) {
    return amount > 0 && per_second > 0 ? kNsPerSecond * amount / per_second : 0;
  };
  const Table& roofline = *views.Find("roofline");
  for (size_t row = 0; row < roofline.rows(); ++row) {
    const auto at = [&](const char* name) { return AsNumber(roofline[name].At(row)).value_or(0); };
    ideal.computing_ns += ns(at("calls") * at("float_ops"), at("peak_flops"));
    ideal.moving_ns += ns(at("calls") * at("bytes"), at("peak_bytes_per_second"));
  }
  // The roofline leaves out the kernels that only move data.
  const double stated_ns =
      ns(static_cast<double>(kernel_bytes), PeaksOf(profile.devices.front(), "").bytes);
  ideal.moving_ns = std::max(ideal.moving_ns, stated_ns);
  return ideal;
}

Cell KnownTime(double ns) { return ns > 0 ? Cell(ns) : Cell(); }

}  // namespace

Table BuildRecordingView(const Views& views) {
  using enum ColumnType;
  TableBuilder table({
      {"host", kText, "Name of the machine, in an XSpace."},
      {"epoch_start_ns", kInt, "When the recording began, by that machine's clock."},
      {"matrix_unit_percent", kReal, "Use of a TPU's matrix units, as its profiler measured it."},
      {"host_ops", kInt, "Operator calls that launched no kernel."},
      {"device_ops", kInt, "Operator calls that did, and kernels of no operator."},
      {"eager_host_ns", kInt, "Self time of operators that ran outside any compiled function."},
      {"eager_device_ns", kInt, "Time of their kernels."},
      {"callback_ns", kInt, "Time for which a compiled program waited for the host to compute."},
      {"kernel_bytes", kInt, "Bytes that kernels read and wrote, where the profile gives them."},
      {"ideal_compute_ns", kInt, "Time that their known FLOPs take at the device's peak."},
      {"ideal_memory_ns", kInt, "Time that their known bytes take at its peak bandwidth."},
  });
  const Profile& profile = views.profile();
  if (profile.format.empty()) return std::move(table).Finish();
  const Table* recorded = profile.tables.Find("recording");
  const auto fact = [&](std::string_view name) {
    return recorded ? (*recorded)[name].At(0) : Value();
  };
  const OperatorTotals totals = AddUpOperators(views);
  const IdealTimes ideal = TimesAtThePeaks(views, totals.device_bytes);
  table.AddRow({fact("host"), fact("epoch_start_ns"), fact("matrix_unit_percent"), totals.host_ops,
                totals.device_ops, totals.eager_host_ns, totals.eager_device_ns, totals.callback_ns,
                totals.device_bytes, KnownTime(ideal.computing_ns), KnownTime(ideal.moving_ns)});
  return std::move(table).Finish();
}

}  // namespace proflint
