#include "checkers/steps/step_rows.h"

namespace proflint::checkers::steps {
namespace {

// A trend, and not noise or one jump: the middle lies well between the ends, which keep apart.
bool Rises(const Column& dur, const Rows& first, const Rows& middle, const Rows& last) {
  const int64_t first_ns = MedianOf(dur, first), last_ns = MedianOf(dur, last);
  const int64_t middle_ns = MedianOf(dur, middle);
  const auto astray =
      std::ranges::count_if(first, [&](size_t row) { return dur.Int(row) > middle_ns; }) +
      std::ranges::count_if(last, [&](size_t row) { return dur.Int(row) < middle_ns; });
  return std::min(middle_ns - first_ns, last_ns - middle_ns) > (last_ns - first_ns) / 5 &&
         astray <= std::ssize(first) / 4;
}

void CheckSlowdown(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const Rows steady = SteadyRows(timeline);
  if (steady.size() < 3 || static_cast<double>(steady.size()) < run.Number("min_steps")) return;
  // Each decoded token attends to one more, and each prompt has its own length.
  const std::string_view phase = timeline.steps()[steady[0]].phase;
  if (!timeline.facts().server.empty() || phase == "decode" || phase == "prefill") return;
  const auto third = std::ssize(steady) / 3;
  const Rows first(steady.begin(), steady.begin() + third),
      last(steady.end() - third, steady.end());
  const Table steps = run.View("steps");
  const auto grew = [&](const char* column) {
    return static_cast<double>(MedianOf(steps[column], last)) >
           (1 + run.Share("min_growth")) * static_cast<double>(MedianOf(steps[column], first));
  };
  const Column dur = steps["dur_ns"];
  if (!grew("dur_ns") || !Rises(dur, first, {steady.begin() + third, steady.end() - third}, last)) {
    return;
  }

  const bool more_work = grew("ops") || grew("kernels");
  const Cause cause = CauseThatGrew(steps, first, last);
  // Batches that are sorted by length rightly take ever longer. A tensor that only piles up does
  // not go through the model.
  const EventSet matmuls =
      timeline.Steady(Kind::kOp).Where([](Event op) { return IsProduct(op.category()); });
  if (!more_work && (cause == Cause::kHostCompute || cause == Cause::kDeviceCompute) &&
      HasLargerInputs(matmuls, first, last)) {
    return;
  }
  // Without a backward pass, the same kernels may well be decoding ever longer sequences.
  const bool sure = more_work || (timeline.Has(Role::kBackward) && cause != Cause::kHostCompute);
  const int64_t first_ns = MedianOf(dur, first);
  std::vector<Row> rows;
  for (const size_t row : {steady.front(), steady[steady.size() / 2], steady.back()})
    rows.push_back({{"step", row}, {"dur_ns", dur.Int(row)}, {"operators", steps["ops"].At(row)}});
  run.Report({.values = {{"first_ns", first_ns},
                         {"last_ns", MedianOf(dur, last)},
                         {"cause", InWords(cause)},
                         {"first_ops", MedianOf(steps["ops"], first)},
                         {"last_ops", MedianOf(steps["ops"], last)}},
              .variant = more_work                     ? "more_work"
                         : timeline.facts().has_device ? ""
                                                       : "no_device",
              // What the mean step loses. The last steps lose more.
              .saving_ns = std::max<int64_t>(timeline.step_ns() - first_ns, 0),
              .evidence = std::move(rows),
              .most_severity = sure ? Severity::kWarning : Severity::kNote});
}

PROFLINT_CHECKER({.name = "steps/slowdown",
                  .check = CheckSlowdown,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_steps:number min_growth:percent"});

}  // namespace
}  // namespace proflint::checkers::steps
