#include <algorithm>
#include <vector>

#include "proflint/sdk.hpp"

namespace proflint::checkers::memory {

using namespace sdk;

namespace {

// The sequence number goes up with each node that autograd records.
struct Sequences {
  int64_t least = INT64_MAX, most = -1;
};

// Dropout or batch normalisation whose argument `training` is true.
EventSet OpsInTrainingMode(const Timeline& timeline) {
  const Column scalars = timeline.Column("scalars");
  return timeline.SteadyNamed({"aten::dropout", "aten::batch_norm"}).Where([&](Event op) {
    // Dropout: input, rate, training. Normalisation: five tensors, training, and more.
    const std::string_view text = scalars.Text(op.id());
    if (op.name() == "aten::batch_norm") return text.starts_with(R"(["","","","","","True")");
    return text.ends_with(R"(,"True"])") && !text.starts_with(R"(["","0.",)");
  });
}

void CheckAutogradOn(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  // The backward pass may be in the part of a file that was lost.
  if (timeline.Has(Role::kBackward) || timeline.Has(Role::kOptimizer) || timeline.facts().cut_off) {
    return;
  }
  const Column sequence = timeline.Column("sequence");
  // A custom autograd function takes a number even under no_grad, so only built-in operators count.
  const EventSet recorded = timeline.SteadyNamed({"aten::*"}).Where([&](Event op) {
    return !op.background() && !sequence.IsNull(op.id());
  });
  std::vector<Sequences> steps(timeline.steps().size());
  for (const Event op : recorded) {
    Sequences& step = steps[op.step()];
    step = {std::min(step.least, sequence.Int(op.id())),
            std::max(step.most, sequence.Int(op.id()))};
  }
  std::vector<int64_t> nodes;
  for (const Sequences& step : steps) {
    if (step.most < 0 || step.most - step.least + 1 < run.Number("min_nodes")) continue;
    nodes.push_back(step.most - step.least + 1);
  }
  if (nodes.size() < run.Number("min_steps") || 2 * std::ssize(nodes) <= timeline.steady_steps()) {
    return;
  }
  const EventSet training = OpsInTrainingMode(timeline);
  Finding finding = {.values = {{"nodes", Median(nodes)}},
                     .variant = training.empty() ? "" : "training_mode",
                     .location = UserLocation(recorded),
                     .evidence = TopNames(training)};
  // Steps that were inferred can be the layers of one forward pass.
  if (timeline.facts().step_origin != "markers") finding.most_severity = Severity::kNote;
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "inference/autograd-on",
                  .check = CheckAutogradOn,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_steps:number min_nodes:number",
                  .values = "nodes"});

}  // namespace
}  // namespace proflint::checkers::memory
