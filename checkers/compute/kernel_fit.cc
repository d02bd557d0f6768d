// Rules on how well kernels suit the device.

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "proflint/detail/compute.hpp"
#include "proflint/detail/devices.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::compute {

using namespace sdk;

namespace {

// The length of a row in memory, of an operand or of the result, that is no multiple of 8; or 0.
int64_t UnalignedSize(Event product, Shapes& shapes, Shapes& strides) {
  constexpr int64_t kAlignment = 8;
  const size_t first = Matches(product.name(), {"aten::addmm", "aten::baddbmm"}) ? 1 : 0;
  int64_t found = 0;
  for (const size_t operand : {first, first + 1}) {
    const Shape &shape = shapes.Of(product, operand), &stride = strides.Of(product, operand);
    if (shape.size() < 2) return 0;
    const bool transposed = stride.size() == shape.size() && stride.back() != 1;
    const int64_t row = shape[shape.size() - (transposed ? 2 : 1)];
    if (row % kAlignment != 0) found = std::max(found, row);
    if (operand != first && shape.back() % kAlignment != 0) found = std::max(found, shape.back());
  }
  return found;
}

// The time in which more than one stream runs a kernel.
Intervals SharedTime(const EventSet& kernels) {
  std::map<int32_t, std::vector<Interval>> by_track;
  for (const Event kernel : kernels) by_track[kernel.track()].push_back(kernel.time());
  std::vector<Interval> all, shared;
  for (auto& [track, times] : by_track) {
    const Intervals own(std::move(times));
    all.insert(all.end(), own.begin(), own.end());
  }
  std::ranges::sort(all, {}, &Interval::start_ns);
  int64_t end_ns = INT64_MIN;
  for (const Interval& each : all) {
    if (each.start_ns < end_ns) shared.push_back({each.start_ns, std::min(end_ns, each.end_ns)});
    end_ns = std::max(end_ns, each.end_ns);
  }
  return Intervals(std::move(shared));
}

// The steady kernels of the calls that a row of `roofline` stands for.
EventSet KernelsLike(const detail::Compute& compute, Event first) {
  const Timeline& timeline = compute.timeline();
  const Column shapes = timeline.Column("shapes"), float_ops = timeline.Column("float_ops");
  return compute.WorkOf(timeline.AllWhere([&](Event event) {
    return event.name_code() == first.name_code() && event.kind() == first.kind() &&
           shapes.Code(event.id()) == shapes.Code(first.id()) &&
           float_ops.Int(event.id()) == float_ops.Int(first.id());
  }));
}

std::string SpellOperands(const std::vector<Shape>& shapes) {
  std::string text;
  for (const Shape& shape : shapes) {
    if (shape.size() > 1) text += (text.empty() ? "" : " and ") + Spell(shape);
  }
  return text.empty() ? "one shape" : text;
}

void CheckUnalignedShapes(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  const Column precision = timeline.Column("precision");
  const NameSet unaligned = timeline.Names({"*_align1", "*_align1>*", "*_align2", "*_align2>*"});
  const NameSet aligned = timeline.Names({"*_align8*"});
  Shapes shapes(timeline), strides(timeline, "strides");
  std::map<int64_t, std::vector<EventId>> by_size;  // 0 where shapes were not recorded.
  for (const Event kernel : compute.work()) {
    if (kernel.category() != Category::kMatmul || aligned(kernel)) continue;
    const Event op = kernel.Op();
    if (!precision.Text(kernel.id()).ends_with("16") || (op && op.category() != Category::kMatmul))
      continue;
    if (shapes.Of(op).empty()) {
      if (unaligned(kernel)) by_size[0].push_back(kernel.id());
    } else if (const int64_t size = UnalignedSize(op, shapes, strides);
               static_cast<double>(size) >= std::max(1.0, run.Number("least_size"))) {
      by_size[size].push_back(kernel.id());
    }
  }
  if (by_size.empty()) return;
  const detail::Accelerator device = detail::Accelerator::Of(run);
  constexpr int64_t kBestMultiple = 64;
  if (!device.nvidia || !device.has_matrix_units) return;

  // A sequence length differs from step to step, so all sizes make one finding.
  std::vector<EventId> all;
  int64_t worst = 0, worst_ns = -1;
  for (const auto& [size, ids] : by_size) {
    all.insert(all.end(), ids.begin(), ids.end());
    const int64_t total_ns = EventSet(timeline, ids).TotalNs();
    if (total_ns <= worst_ns) continue;
    worst = size;
    worst_ns = total_ns;
  }
  Finding finding = compute.Faster(EventSet(timeline, std::move(all)), run.Share("removed"));
  const int64_t padding = std::min(kBestMultiple - worst % kBestMultiple, INT64_MAX - worst);
  AddValues(finding, {{"size", worst == 0 ? Value() : worst},
                      {"padded", worst == 0 ? Value() : worst + padding}});
  if (worst == 0) finding.variant = "unknown_size";
  run.Report(finding);
}

void CheckSmallGrid(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  if (compute.BusyShare() < run.Share("busy")) return;
  const detail::Accelerator device = detail::Accelerator::Of(run);
  const double least_blocks = run.Share("fill") * static_cast<double>(device.multiprocessors);
  const Column blocks = timeline.Column("blocks");
  EventSet small = compute.work().Where([&](Event kernel) {
    return blocks.Int(kernel.id()) > 0 && blocks.Real(kernel.id()) < least_blocks;
  });
  if (small.empty() || compute.Share(small) < run.Share("share")) return;
  if (device.used == 1) {
    const Intervals shared = SharedTime(compute.work());
    small = small.Where(
        [&](Event kernel) { return 2 * shared.Overlap(kernel.time()) < kernel.dur_ns(); });
    if (small.empty() || compute.Share(small) < run.Share("share")) return;
  }
  double block_ns = 0;
  for (const Event kernel : small)
    block_ns += blocks.Real(kernel.id()) * static_cast<double>(kernel.dur_ns());
  const double mean = block_ns / std::max(1.0, static_cast<double>(small.TotalNs()));
  run.Report({.values = {{"compute_share", compute.Share(small)},
                         {"blocks", std::llround(mean)},
                         {"multiprocessors", device.multiprocessors}},
              .location = UserLocation(small),
              .scope = ScopeOf(small),
              .evidence = TopNames(small)});
}

void CheckBelowRoofline(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  const Table roofline = run.View("roofline");
  const Column steady_ns = roofline["steady_ns"], calls = roofline["steady_calls"],
               roof = roofline["roof_share"];
  const Intervals collectives = timeline.All(Role::kCollective).Time();
  constexpr int kMostFindings = 3;
  int findings = 0;
  for (size_t row = 0; row < roofline.rows() && findings < kMostFindings; ++row) {
    if (roof.IsNull(row) || roof.Real(row) >= run.Share("below") || calls.Int(row) == 0 ||
        timeline.Share(timeline.PerStep(steady_ns.Int(row))) < run.Share("share") ||
        steady_ns.Int(row) / calls.Int(row) < run.Duration("least_call")) {
      continue;
    }
    ++findings;
    const Event first = timeline[static_cast<EventId>(roofline["event"].Int(row))];
    const EventSet all = KernelsLike(compute, first);
    const EventSet alone =
        all.Where([&](Event kernel) { return collectives.Overlap(kernel.time()) == 0; });
    // The row's rate holds for the kernels that ran alone only if they are nearly all of it.
    constexpr double kNearlyAll = 0.9;
    if (alone.empty() || compute.Share(alone) < kNearlyAll * compute.Share(all)) continue;

    const std::string shapes = SpellOperands(Shapes(timeline).Of(first));
    const std::string_view bound = roofline["bound"].Text(row);
    Finding finding =
        compute.Faster(alone, std::max(0.0, 1 - roof.Real(row) / run.Share("target")));
    AddValues(finding, {{"name", detail::ShortName(first.name())},
                        {"shapes", shapes},
                        {"roof_share", roof.Real(row)},
                        {"bound", bound}});
    finding.subject = std::string(detail::ShortName(first.name())) + " " + shapes;
    finding.variant = first.category() == Category::kConvolution ? "convolution" : bound;
    run.Report(finding);
  }
}

PROFLINT_CHECKER({.name = "compute/unaligned-shapes",
                  .check = CheckUnalignedShapes,
                  .views = PROFLINT_TIMELINE_VIEWS " devices",
                  .parameters = "least_size:number removed:percent",
                  .values = PROFLINT_FASTER_VALUES " size padded"});

PROFLINT_CHECKER({.name = "compute/small-grid",
                  .check = CheckSmallGrid,
                  .views = PROFLINT_TIMELINE_VIEWS " devices",
                  .parameters = "share:percent fill:percent busy:percent",
                  .values = "compute_share blocks multiprocessors"});

PROFLINT_CHECKER({.name = "compute/below-roofline",
                  .check = CheckBelowRoofline,
                  .views = PROFLINT_TIMELINE_VIEWS " roofline",
                  .parameters = "share:percent below:percent target:percent least_call:duration",
                  .values = PROFLINT_FASTER_VALUES " name shapes roof_share bound"});

}  // namespace
}  // namespace proflint::checkers::compute
