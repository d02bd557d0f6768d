// Optimizers that update one tensor at a time.

#include <algorithm>

#include "proflint/sdk.hpp"

namespace proflint::checkers::launch {
namespace {

using namespace sdk;

void ReportUpdates(const Run& run, const EventSet& updates, Row values, std::string_view subject,
                   const char* variant = "") {
  Finding finding = Describe(updates, Scale(updates, 1 - run.Share("fraction")).Assumed());
  AddValues(finding, std::move(values));
  finding.subject = subject;
  finding.variant = variant;
  // On the CPU the loop is the default.
  if (!updates.timeline().facts().has_device) finding.most_severity = Severity::kNote;
  run.Report(finding);
}

// The ranges of one class of optimizer, each named `...#CLASS.METHOD`. True if it is reported.
bool CheckOptimizerClass(const Run& run, const EventSet& calls) {
  const Timeline& timeline = calls.timeline();
  const auto is = [&](std::string_view tag) { return timeline.Tagged(tag)(calls[0]); };
  const bool on_host = !timeline.facts().has_device;
  const bool fusable = is("fusable") || (on_host && is("fusable_on_host"));
  if (!fusable && (on_host || !is("batchable"))) return false;
  // A step may run several optimizers of one class, some of them fused.
  const NameSet in_place = timeline.Tagged("in_place_update");
  const EventSet loops =
      calls.Where([&](Event call) { return !call.Children().Where(in_place).empty(); });
  if (loops.empty()) return false;
  // Each tensor gets one call of the rarest of these operators.
  const EventSet ops = loops.Longest(1)[0].Children();
  size_t tensors = ops.size();
  for (const Group& op : GroupByName(ops.Where(in_place)))
    tensors = std::min(tensors, op.events.size());
  // On the CPU, fusing also spares many passes over a few large tensors, such as embeddings.
  const bool heavy = on_host && is("many_passes") && 2 * timeline.Share(ExposedTime(loops)) >= 1;
  if (!heavy && static_cast<double>(tensors) < run.Number("min_tensors")) return false;
  std::string_view name = calls[0].name().substr(calls[0].name().find('#') + 1);
  name = name.substr(0, name.rfind('.'));
  ReportUpdates(run, loops,
                {{"optimizer", name},
                 {"tensors", tensors},
                 {"ops", ops.size()},
                 {"option", fusable ? "fused" : "foreach"}},
                name);
  return true;
}

// An optimizer of the user's own, or one that updates lists of tensors, passes over all parameters
// once for each operation. Only Adam and its kin, which take a square root, have many of those.
void CheckPasses(const Run& run, const Timeline& timeline) {
  constexpr size_t kFewestPasses = 5;
  const EventSet kernels = timeline.Steady(Kind::kKernel).Where([](Event kernel) {
    return kernel.activity() == Activity::kOptimizer &&
           (kernel.category() == Category::kElementwise ||
            kernel.category() == Category::kOptimizer);
  });
  const size_t passes = GroupByName(kernels).size();
  if (passes < kFewestPasses || !kernels.Where(timeline.Tagged("fused_optimizer")).empty() ||
      kernels.Where(timeline.Tagged("square_root")).empty()) {
    return;
  }
  ReportUpdates(run, kernels, {{"passes", passes}}, "passes", "passes");
}

void CheckUnfusedOptimizer(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet all = timeline.Steady(Role::kOptimizer);
  const EventSet ranges = all.Where([](Event call) { return call.kind() != Kind::kOp; });
  bool loops = false;
  for (const Group& group : GroupByName(ranges)) loops |= CheckOptimizerClass(run, group.events);
  // A graph framework has an operator that updates one tensor.
  const Column eager = timeline.Column("eager");
  const EventSet ops = (all - ranges).Where([&](Event op) { return eager.Int(op.id()) != 0; });
  if (ops.empty() || ops.PerStep() < run.Number("min_tensors")) {
    if (!loops) CheckPasses(run, timeline);
    return;
  }
  ReportUpdates(run, ops,
                {{"optimizer", ops[0].name()}, {"tensors", CountPerStep(timeline, ops.size())}},
                "");
}

PROFLINT_CHECKER({.name = "launch/unfused-optimizer",
                  .check = CheckUnfusedOptimizer,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_tensors:number fraction:percent"});

}  // namespace
}  // namespace proflint::checkers::launch
