// The rules precision/*.

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "proflint/detail/compute.hpp"
#include "proflint/detail/devices.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::precision {

using namespace sdk;

namespace {

// Those of `events` that compute in one of `types`.
EventSet InPrecision(const EventSet& events, Patterns types) {
  const Column precision = events.timeline().Column("precision");
  // Few of the dictionary's strings are types, so each is tested when it is first met.
  enum : uint8_t { kUntested, kNo, kYes };
  std::vector<uint8_t> matches(precision.codes(), kUntested);
  return events.Where([&](Event event) {
    if (precision.IsNull(event.id())) return false;
    uint8_t& match = matches[precision.Code(event.id())];
    if (match == kUntested) match = Matches(precision.Text(event.id()), types) ? kYes : kNo;
    return match == kYes;
  });
}

bool Multiplies(Event kernel) {
  const Event fusion = kernel.category() == Category::kFused ? kernel.Op() : Event();
  return IsProduct(fusion ? fusion.category() : detail::CategoryOfWork(kernel));
}

void CheckNoMixedPrecision(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const EventSet products =
      InPrecision(compute.work().LongerThan(run.Duration("least_call")), {"float32", "tf32"})
          .Where(Multiplies);
  if (products.empty() || compute.ShareOfStep(products) < run.Share("share")) return;
  const double narrow = compute.Share(InPrecision(compute.work(), {"*16", "*8"}));
  const detail::Accelerator device = detail::Accelerator::Of(run);
  if (narrow >= run.Share("narrow")) return;
  if (!device.has_matrix_units) return;

  const double in_tf32 =
      device.tpu ? 1 : compute.Share(InPrecision(products, {"tf32"})) / compute.Share(products);
  const double removed =
      in_tf32 * run.Share("removed_from_tf32") + (1 - in_tf32) * run.Share("removed");
  Finding finding = compute.Faster(products, removed);
  const double step_share = compute.ShareOfStep(products);
  // Faster kernels save no more than the host waits for them.
  const bool capped = compute.timeline().Share(*finding.saving_ns) < 0.9 * removed * step_share;
  AddValues(finding, {{"narrow_share", narrow},
                      {"step_share", step_share},
                      {"limit", capped ? ", but the host cannot keep up with all of that" : ""}});
  if (device.nvidia && !device.has_tf32) finding.variant = "no_bfloat16";
  run.Report(finding);
}

// Convolutions do not count: they may use TF32 by default, and cuDNN chooses.
void CheckTf32Off(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Column tensor_cores = compute.timeline().Column("tensor_cores");
  const NameSet by_vector = compute.timeline().Names({"*gemv*", "*gemmSN*", "*gemmk1*"});
  const EventSet products =
      InPrecision(compute.work().LongerThan(run.Duration("least_call")), {"float32"})
          .Where([&](Event kernel) {
            if (kernel.category() != Category::kMatmul || by_vector(kernel)) return false;
            const Event op = kernel.Op();
            return tensor_cores.Int(kernel.id(), 1) == 0 &&
                   !(op && op.category() == Category::kConvolution);
          });
  if (products.empty() || compute.ShareOfStep(products) < run.Share("share")) return;
  if (!detail::Accelerator::Of(run).has_tf32) return;
  Finding finding = compute.Faster(products, run.Share("removed"));
  AddValues(finding, {{"step_share", compute.ShareOfStep(products)}});
  run.Report(finding);
}

void CheckFloat64(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  if (!compute.on_device() && !timeline.facts().has_shapes && !compute.work().empty() &&
      InPrecision(compute.work(), {"*"}).empty()) {
    return run.Skip("shapes");
  }
  // Casts are the cure, or precision/cast-churn's.
  const auto is_cast = [](Event event) { return event.category() == Category::kCast; };
  const EventSet doubles = InPrecision(compute.work(), {"float64"})
                               .Outermost()
                               .LongerThan(run.Duration("least_call"))
                               .Where([&](Event work) { return !work.Enclosing(is_cast); });
  if (doubles.empty() || compute.Share(doubles) < run.Share("share")) return;
  const Event first = doubles.ByStart().front();
  Finding finding = compute.Faster(doubles, run.Share("removed"));
  AddValues(finding, {{"first", detail::ShortName(first)}});
  if (Location place = UserLocation(timeline, first.frame()); !place.file.empty()) {
    finding.location = std::move(place);
  }
  run.Report(finding);
}

// PyTorch's `to` also moves tensors between devices and layouts. The copy in it has both types.
bool ChangesType(Event cast, const Column& dtypes) {
  for (const Event inner : cast.Descendants()) {
    if (inner.name() != "aten::copy_") continue;
    const std::string_view types = dtypes.Text(inner.id());
    const size_t comma = types.find(',');
    return comma != std::string_view::npos &&
           !types.substr(comma + 1).starts_with(types.substr(0, comma));
  }
  return false;
}

bool IsAskedForByModel(Event cast) {
  return !detail::InOptimizer(cast) && !cast.Enclosing([](Event outer) {
    return outer.role() == Role::kBackward || outer.role() == Role::kInput ||
           IsProduct(outer.category());
  });
}

void CheckCastChurn(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  const EventSet all = timeline.Steady(Category::kCast).Outermost();
  if (compute.Share(compute.WorkOf(all)) < run.Share("share")) return;
  const bool aten = !timeline.Names({"aten::to"}).empty();
  if (aten && !timeline.facts().has_shapes) return run.Skip("shapes");
  const Column dtypes = timeline.Column("dtypes");
  Shapes shapes(timeline);
  const EventSet casts = compute.WorkOf(all.Where([&](Event cast) {
    return IsAskedForByModel(cast) &&
           (!aten || (shapes.Largest(cast) > 1 && ChangesType(cast, dtypes)));
  }));
  if (casts.PerStep() < run.Number("least_calls") || compute.Share(casts) < run.Share("share"))
    return;
  run.Report(compute.Faster(casts, run.Share("removed")));
}

PROFLINT_CHECKER({.name = "precision/no-mixed-precision",
                  .check = CheckNoMixedPrecision,
                  .views = PROFLINT_TIMELINE_VIEWS " devices",
                  .parameters = "share:percent narrow:percent removed:percent "
                                "removed_from_tf32:percent least_call:duration",
                  .values = PROFLINT_FASTER_VALUES " narrow_share step_share limit"});

PROFLINT_CHECKER({.name = "precision/tf32-off",
                  .check = CheckTf32Off,
                  .views = PROFLINT_TIMELINE_VIEWS " devices",
                  .parameters = "share:percent removed:percent least_call:duration",
                  .values = PROFLINT_FASTER_VALUES " step_share"});

PROFLINT_CHECKER({.name = "precision/float64",
                  .check = CheckFloat64,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent removed:percent least_call:duration",
                  .values = PROFLINT_FASTER_VALUES " first"});

PROFLINT_CHECKER({.name = "precision/cast-churn",
                  .check = CheckCastChurn,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent least_calls:number removed:percent",
                  .values = PROFLINT_FASTER_VALUES});

}  // namespace
}  // namespace proflint::checkers::precision
