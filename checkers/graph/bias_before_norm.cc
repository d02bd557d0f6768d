#include <set>

#include "proflint/detail/compute.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::graph {

using namespace sdk;

namespace {

// The operators that add needless biases, and those that sum their gradients.
struct Biases {
  std::vector<EventId> adds, gradients;
};

// The batch normalisation that comes next, past the module's own count of its batches.
Event NormAfter(Event convolution, Shapes& shapes) {
  constexpr int kMostBetween = 3;
  Event next = convolution.NextSibling();
  for (int between = 0; next && between < kMostBetween; ++between, next = next.NextSibling()) {
    if (next.name() == "aten::batch_norm") return next;
    if (shapes.Largest(next) > 1) break;
  }
  return {};
}

void AddNamed(const EventSet& events, std::string_view name, std::vector<EventId>& found) {
  for (const Event event : events) {
    if (event.name() == name) found.push_back(event.id());
  }
}

// A backend that adds the bias inside the convolution has no such operators, and nothing to gain.
Biases InPyTorch(const Timeline& timeline) {
  Biases biases;
  if (timeline.Names({"aten::batch_norm"}).empty()) return biases;
  Shapes shapes(timeline);
  std::set<Shape> weights, other_weights;
  for (const Event convolution :
       timeline.SteadyNamed({"aten::conv1d", "aten::conv2d", "aten::conv3d"})) {
    const Shape &weight = shapes.Of(convolution, 1), &bias = shapes.Of(convolution, 2);
    if (bias.size() != 1) continue;
    const Shape& normalized = shapes.Of(NormAfter(convolution, shapes), 0);
    const bool needless =
        normalized.size() == weight.size() && weight.size() > 2 && normalized[1] == bias[0];
    (needless ? weights : other_weights).insert(weight);
    if (needless) AddNamed(convolution.Descendants(), "aten::add_", biases.adds);
  }
  if (biases.adds.empty()) return biases;
  for (const Event backward : timeline.SteadyNamed({"aten::convolution_backward"})) {
    const Shape& weight = shapes.Of(backward, 2);
    if (!weights.contains(weight) || other_weights.contains(weight)) continue;
    AddNamed(backward.Children(), "aten::sum", biases.gradients);
  }
  return biases;
}

// The names of the BiasAdd nodes whose result only a batch normalisation and its gradient read.
std::set<std::string_view> NeedlessBiases(const Run& run) {
  const Table nodes = run.View("nodes"), edges = run.View("edges");
  const Column op = nodes["op"], source = edges["source"], target = edges["target"];
  const Column output = edges["output"], name = nodes["name"];
  std::set<std::string_view> needless, needed;
  for (size_t row = 0; row < edges.rows(); ++row) {
    if (output.IsNull(row) || !op.Text(source.Int(row)).ends_with("BiasAdd")) continue;
    const bool normalizes =
        op.Text(target.Int(row)).find("FusedBatchNorm") != std::string_view::npos;
    (normalizes ? needless : needed).insert(name.Text(source.Int(row)));
  }
  for (const std::string_view each : needed) needless.erase(each);
  return needless;
}

Biases InTensorFlow(const Run& run, const Timeline& timeline) {
  Biases biases;
  if (timeline.Names({"*FusedBatchNormGrad*"}).empty()) return biases;
  const std::set<std::string_view> needless = NeedlessBiases(run);
  const Column node = timeline.Column("node"), names = run.View("nodes")["name"];
  for (const Event op : timeline.SteadyNamed({"*BiasAdd", "BiasAddGrad"})) {
    if (node.IsNull(op.id())) continue;
    std::string_view name = names.Text(node.Int(op.id()));
    const bool gradient = op.name() == "BiasAddGrad";
    if (gradient) {
      // It is named "gradients/NAME_grad/BiasAddGrad".
      constexpr std::string_view kFront = "gradients/";
      const size_t front = name.find(kFront);
      if (front == std::string_view::npos) continue;
      name.remove_prefix(front + kFront.size());
      name = name.substr(0, name.rfind("_grad/"));
    }
    if (needless.contains(name)) (gradient ? biases.gradients : biases.adds).push_back(op.id());
  }
  return biases;
}

void CheckBiasBeforeNorm(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(Role::kBackward)) return;
  const Biases biases =
      timeline.facts().framework == "pytorch" ? InPyTorch(timeline) : InTensorFlow(run, timeline);
  if (biases.adds.empty()) return;
  const detail::Compute& compute = detail::Compute::Of(run);
  const EventSet adds(timeline, biases.adds);
  const EventSet work = compute.WorkOf(adds | EventSet(timeline, biases.gradients));
  if (!work.empty()) run.Report(compute.Faster(work, 1, adds));
}

PROFLINT_CHECKER({.name = "graph/bias-before-norm",
                  .check = CheckBiasBeforeNorm,
                  .views = PROFLINT_TIMELINE_VIEWS " nodes edges",
                  .values = PROFLINT_FASTER_VALUES});

}  // namespace
}  // namespace proflint::checkers::graph
