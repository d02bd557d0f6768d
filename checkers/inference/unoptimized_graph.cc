// A profile has no edges, but the executor runs a node's only consumer right after it, so
// neighbours whose shapes agree stand in for them.

#include <array>
#include <span>

#include "checkers/inference/checks.h"
#include "proflint/detail/estimates.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::inference {

using namespace sdk;

namespace {

// Exporters spell these out for operator sets that lack them.
constexpr auto kLayerNorm = std::to_array<std::string_view>(
    {"ReduceMean", "Sub", "Pow", "ReduceMean", "Add", "Sqrt", "Div", "Mul", "Add"});
constexpr auto kGelu = std::to_array<std::string_view>({"Div", "Erf", "Add", "Mul", "Mul"});

class Leftovers {
 public:
  explicit Leftovers(const Timeline& timeline)
      : provider_(timeline.Column("provider")),
        note_(timeline.Column("note")),
        inputs_(timeline),
        outputs_(timeline, "output_shapes"),
        no_ops_(timeline.Names({"Identity", "Dropout"})),
        activations_(
            timeline.Names({"Relu", "LeakyRelu", "Clip", "Sigmoid", "HardSigmoid", "Tanh"})) {}

  void Search(const EventSet& nodes) {
    std::vector<Event> chain;
    for (const Event node : nodes) {
      // A subgraph needs an Identity to hand one of its inputs on.
      const bool in_subgraph = node.parent() && node.parent().kind() == Kind::kOp;
      if (!in_subgraph && (no_ops_(node) || note_.Text(node.id()) == "constant inputs")) {
        Remove(node);
      } else {
        chain.push_back(node);
      }
    }
    for (size_t at = 0; at < chain.size();) {
      const auto rest = std::span(chain).subspan(at);
      size_t used = FuseSpeltOut(rest, kLayerNorm);
      if (used == 0) used = FuseSpeltOut(rest, kGelu);
      at += used > 0 ? used : FoldIntoFirst(rest);
    }
  }

  std::vector<EventId> removable, fusable;
  int64_t places = 0;

 private:
  void Remove(Event node) {
    removable.push_back(node.id());
    ++places;
  }

  bool Feeds(Event producer, Event consumer) {
    return producer.track() == consumer.track() && producer.step() == consumer.step() &&
           provider_.Code(producer.id()) == provider_.Code(consumer.id()) &&
           outputs_.Of(producer, 0) == inputs_.Of(consumer, 0);
  }

  // This and the next return how many nodes they dealt with.
  size_t FoldIntoFirst(std::span<const Event> nodes) {
    const std::string_view type = nodes[0].name();
    if (type != "Conv" && type != "Gemm") return 1;
    size_t next = 1;
    const auto follows = [&] { return next < nodes.size() && Feeds(nodes[next - 1], nodes[next]); };
    if (type == "Conv" && follows() && nodes[next].name() == "BatchNormalization")
      Remove(nodes[next++]);
    // Other providers leave most activations apart.
    if (follows() && activations_(nodes[next]) &&
        provider_.Text(nodes[0].id()).starts_with("CPU") && !IsGate(nodes.subspan(next))) {
      fusable.push_back(nodes[next++].id());
      ++places;
    }
    return next;
  }

  // In x * sigmoid(x) the product needs x too, so the activation cannot replace it.
  static bool IsGate(std::span<const Event> nodes) {
    return nodes.size() > 1 && nodes[0].name().ends_with("Sigmoid") && nodes[1].name() == "Mul";
  }

  size_t FuseSpeltOut(std::span<const Event> nodes, std::span<const std::string_view> types) {
    if (nodes.size() < types.size()) return 0;
    for (size_t at = 0; at < types.size(); ++at) {
      if (nodes[at].name() != types[at]) return 0;
    }
    for (const Event node : nodes.first(types.size())) fusable.push_back(node.id());
    ++places;
    return types.size();
  }

  Column provider_, note_;
  Shapes inputs_, outputs_;
  NameSet no_ops_, activations_;
};

void CheckUnoptimizedGraph(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  // Only the optimizer makes these, so what is left it could not remove.
  const bool optimized =
      !timeline
           .Names({"Fused*", "Reorder*put", "Nhwc*", "Skip*LayerNormalization", "BiasGelu",
                   "QuickGelu", "DynamicQuantizeMatMul", "MatMulIntegerToFloat"})
           .empty();
  const Column note = timeline.Column("note");
  const EventSet nodes = NodeCalls(timeline);
  const bool weights_are_inputs =
      !nodes.Where([&](Event node) { return note.Text(node.id()) == "weights are inputs"; })
           .empty();
  if (optimized && !weights_are_inputs) return;
  Leftovers leftovers(timeline);
  leftovers.Search(nodes);
  if (leftovers.places == 0 ||
      static_cast<double>(leftovers.places) < run.Number("min_places") * timeline.steady_steps()) {
    return;
  }
  const EventSet removable(timeline, std::move(leftovers.removable));
  const EventSet fusable(timeline, std::move(leftovers.fusable));
  const EventSet all = removable | fusable;
  Finding finding = Describe(
      all, detail::Faster(removable, 1) + detail::Faster(fusable, run.Share("fused_faster")));
  AddValues(finding, {{"types", ListTypes(all)}});
  finding.variant = weights_are_inputs ? "weights" : fusable.empty() ? "" : "fusable";
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "inference/unoptimized-graph",
                  .check = CheckUnoptimizedGraph,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_places:number fused_faster:percent",
                  .values = "calls time_ns time_share types"});

}  // namespace
}  // namespace proflint::checkers::inference
