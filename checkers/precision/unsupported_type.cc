#include "checkers/precision/products.h"

namespace proflint::checkers::precision {
namespace {

void CheckUnsupportedType(const Run& run) {
  const Compute& compute = Compute::Of(run);
  const BusiestDevice device(run);
  const char* better = device.HasMatrixUnitsFor("bfloat16") ? "bfloat16" : "float16";
  if (!device.HasMatrixUnitsFor(better)) return;
  const Column tensor_cores = compute.timeline.Column("tensor_cores");
  const NameSet by_vector = compute.timeline.Tagged("matrix_vector");
  for (const std::string_view type : {"bfloat16", "float16", "float8", "int8"}) {
    if (device.HasMatrixUnitsFor(type)) continue;
    // A kernel may only store its weights in 8 bits, so its name must show plain arithmetic.
    const int if_unknown = type.ends_with("8") ? 1 : 0;
    const EventSet products = Products(run, [&](Event kernel) {
      return compute.Precision(kernel) == type && !by_vector(kernel) &&
             tensor_cores.Int(kernel.id(), if_unknown) == 0;
    });
    ReportProducts(run, products, run.Share("removed"), if_unknown == 1 ? "quantized" : better,
                   {{"type", type}, {"better", better}, {"device", device.Text("name")}});
  }
}

PROFLINT_CHECKER({.name = "precision/unsupported-type",
                  .check = CheckUnsupportedType,
                  .views = PROFLINT_TIMELINE_VIEWS " devices",
                  .parameters = "share:percent removed:percent least_call:duration",
                  .values = PROFLINT_FASTER_VALUES " type better device"});

}  // namespace
}  // namespace proflint::checkers::precision
