#include <map>

#include "checkers/compute/work.h"

namespace proflint::checkers::compute {
namespace {

constexpr int64_t kAlignment = 8, kBestMultiple = 64;

// The length of a row in memory, of an operand or of the result, that is not aligned; or 0.
int64_t UnalignedSize(Event product, size_t first_operand, Shapes& shapes, Shapes& strides) {
  int64_t found = 0;
  for (const size_t operand : {first_operand, first_operand + 1}) {
    const Shape &shape = shapes.Of(product, operand), &stride = strides.Of(product, operand);
    if (shape.size() < 2) return 0;
    const bool transposed = stride.size() == shape.size() && stride.back() != 1;
    const int64_t row = shape[shape.size() - (transposed ? 2 : 1)];
    for (const int64_t size : {row, operand == first_operand ? 0 : shape.back()}) {
      if (size % kAlignment != 0) found = std::max(found, size);
    }
  }
  return found;
}

void CheckUnalignedShapes(const Run& run) {
  const Compute& compute = Compute::Of(run);
  const Timeline& timeline = compute.timeline;
  const BusiestDevice device(run);
  if (device.Text("vendor") != run.Text("vendor")) return;
  const bool has_fp16 = device.HasMatrixUnitsFor("float16");
  const bool has_bf16 = device.HasMatrixUnitsFor("bfloat16");
  const NameSet unaligned = timeline.Tagged("unaligned"), aligned = timeline.Tagged("aligned");
  const NameSet bias_first = timeline.Tagged("bias_first");
  const double least_size = std::max(1.0, run.Number("least_size"));
  Shapes shapes(timeline), strides(timeline, "strides");
  std::map<int64_t, int64_t> ns_by_size;  // 0 where shapes were not recorded.
  const EventSet products = compute.work.Where([&](Event kernel) {
    if (kernel.category() != Category::kMatmul || aligned(kernel)) return false;
    const std::string_view type = compute.Precision(kernel);
    if (!(type == "float16" && has_fp16) && !(type == "bfloat16" && has_bf16)) return false;
    const Event op = kernel.Op();
    if (op && op.category() != Category::kMatmul) return false;
    const bool known = !shapes.Of(op).empty();
    const int64_t size = known ? UnalignedSize(op, bias_first(op) ? 1 : 0, shapes, strides) : 0;
    if (known ? static_cast<double>(size) < least_size : !unaligned(kernel)) return false;
    ns_by_size[size] += kernel.dur_ns();
    return true;
  });
  if (products.empty()) return;

  // A sequence length differs from step to step, so all sizes make one finding.
  const int64_t worst =
      std::ranges::max_element(ns_by_size, {}, [](const auto& each) { return each.second; })->first;
  const int64_t padding = std::min(kBestMultiple - worst % kBestMultiple, INT64_MAX - worst);
  Finding finding = compute.Faster(products, run.Share("removed"));
  AddValues(finding, {{"size", worst == 0 ? Value() : worst},
                      {"padded", worst == 0 ? Value() : worst + padding}});
  if (worst == 0) finding.variant = "unknown_size";
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "compute/unaligned-shapes",
                  .check = CheckUnalignedShapes,
                  .views = PROFLINT_TIMELINE_VIEWS " devices",
                  .parameters = "least_size:number removed:percent vendor:text",
                  .values = PROFLINT_FASTER_VALUES " size padded"});

}  // namespace
}  // namespace proflint::checkers::compute
