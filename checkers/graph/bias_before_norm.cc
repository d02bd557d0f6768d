#include <map>

#include "checkers/compute/work.h"

namespace proflint::checkers::graph {
namespace {

// The operators that add needless biases, and those that sum their gradients.
struct Biases {
  std::vector<EventId> adds, gradients;
};

// A backend that adds the bias inside the convolution has no such operators, and nothing to gain.
Biases ByOrder(const Timeline& timeline) {
  const NameSet norms = timeline.Tagged("batch_norm");
  if (norms.empty()) return {};
  Biases biases;
  Shapes shapes(timeline);
  std::map<Shape, bool> is_needed;  // By the shape of the convolution's weight.
  for (const Event convolution : timeline.Steady(timeline.Tagged("convolution_layer"))) {
    const Shape &weight = shapes.Of(convolution, 1), &bias = shapes.Of(convolution, 2);
    if (bias.size() != 1) continue;
    // The module first counts its batches, in a tensor of one number.
    Event next = convolution.NextSibling();
    for (int left = 2; left > 0 && next && !norms(next) && shapes.Largest(next) <= 1; --left)
      next = next.NextSibling();
    const Shape& input = shapes.Of(next && norms(next) ? next : Event(), 0);
    const bool needless = input.size() == weight.size() && input.size() > 2 && input[1] == bias[0];
    is_needed[weight] |= !needless;
    for (const Event op : convolution.Descendants()) {
      if (needless && op.category() == Category::kElementwise) biases.adds.push_back(op.id());
    }
  }
  for (const Event backward : timeline.Steady(timeline.Tagged("convolution_gradient"))) {
    if (is_needed.try_emplace(shapes.Of(backward, 2), true).first->second) continue;
    for (const Event op : backward.Children()) {
      if (op.category() == Category::kReduction) biases.gradients.push_back(op.id());
    }
  }
  return biases;
}

Biases ByEdges(const Timeline& timeline, const Table& nodes, const Table& edges) {
  const Column source = edges["source"], target = edges["target"], output = edges["output"];
  const Column tags = nodes["tags"], names = nodes["name"], node = timeline.Column("node");
  // By a bias node's name, whether anything but a normalization and its gradient reads it.
  std::map<std::string_view, bool> is_needed;
  for (size_t row = 0; row < edges.rows(); ++row) {
    if (output.IsNull(row) || !HasTag(tags.Text(source.Int(row)), "bias_add")) continue;
    is_needed[names.Text(source.Int(row))] |= !HasTag(tags.Text(target.Int(row)), "batch_norm");
  }
  Biases biases;
  const NameSet adds = timeline.Tagged("bias_add");
  for (const Event op : timeline.Steady(timeline.Tagged({"bias_add", "bias_gradient"}))) {
    std::string_view name = node.IsNull(op.id()) ? "" : names.Text(node.Int(op.id()));
    // The gradient of the node NAME is in the scope "gradients/NAME_grad".
    constexpr std::string_view kFront = "gradients/";
    if (const size_t front = name.find(kFront); !adds(op) && front != std::string_view::npos) {
      name.remove_prefix(front + kFront.size());
      name = name.substr(0, name.rfind("_grad/"));
    }
    if (!is_needed.try_emplace(name, true).first->second)
      (adds(op) ? biases.adds : biases.gradients).push_back(op.id());
  }
  return biases;
}

void CheckBiasBeforeNorm(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (timeline.facts().workload != Workload::kTraining) return;
  const Table edges = run.View("edges");
  const auto [adds, gradients] =
      edges.rows() > 0 ? ByEdges(timeline, run.View("nodes"), edges) : ByOrder(timeline);
  if (adds.empty()) return;
  const Compute& compute = Compute::Of(run);
  const EventSet work = compute.WorkOf(EventSet(timeline, adds) | EventSet(timeline, gradients));
  if (!work.empty()) run.Report(compute.Faster(work, 1, adds.size()));
}

PROFLINT_CHECKER({.name = "graph/bias-before-norm",
                  .check = CheckBiasBeforeNorm,
                  .views = PROFLINT_TIMELINE_VIEWS " nodes edges",
                  .values = PROFLINT_FASTER_VALUES});

}  // namespace
}  // namespace proflint::checkers::graph
