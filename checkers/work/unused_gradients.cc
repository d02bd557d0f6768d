// Gradients that are computed and that no optimizer uses.

#include <algorithm>
#include <map>
#include <set>

#include "checkers/work/runs.h"

namespace proflint::checkers::work {
namespace {

// The nodes of one backward pass, in order, and those of them that store a parameter's gradient.
struct BackwardPass {
  std::vector<Event> nodes, stores;
};

// A pass ends where the forward pass or the optimizer goes on, or autograd's numbers start anew.
std::vector<BackwardPass> PassesOf(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const NameSet stores = timeline.Tagged("accumulates_gradient");
  std::vector<BackwardPass> passes;
  const Column sequence = timeline.Column("sequence");
  bool is_open = false;
  int64_t last = 0;
  for (const Event op : TopOperators::Of(run).ByStart()) {
    if (op.role() != Role::kBackward) {
      is_open &= op.activity() != Activity::kForward && op.activity() != Activity::kOptimizer;
      continue;
    }
    if (sequence.Int(op.id(), last) > last) is_open = false;
    if (!std::exchange(is_open, true)) {
      passes.emplace_back();
      last = INT64_MAX;
    }
    last = sequence.Int(op.id(), last);
    passes.back().nodes.push_back(op);
    if (stores(op)) passes.back().stores.push_back(op);
  }
  return passes;
}

// How many tensors the optimizer updates, where each gets operators of its own. Some of those run
// twice for a tensor, and some for only a group of them. Both are 0 if it is unknown.
struct Updated {
  explicit Updated(Event call) {
    std::map<int32_t, size_t> calls;
    Shapes read(call.timeline());
    for (const Event op : call.Descendants().Where(call.timeline().Tagged("in_place_update"))) {
      if (op.activity() != Activity::kOptimizer) continue;
      ++calls[op.name_code()];
      if (!read.Of(op, 0).empty()) shapes.insert(read.Of(op, 0));
    }
    for (const auto& [name, count] : calls) {
      least = least == 0 ? count : std::min(least, count);
      most = std::max(most, count);
    }
  }

  size_t least = 0, most = 0;
  std::set<Shape> shapes;  // Empty if they were not recorded.
};

// Halves the matmuls of the backward pass, of which one half is for the gradients of weights.
Saving WithoutWeightGradients(const EventSet& nodes, double unused_share) {
  const EventSet products = nodes.WithDescendants().Where([](Event op) {
    return op.kind() == Kind::kOp &&
           (op.category() == Category::kMatmul || op.category() == Category::kConvolution);
  });
  return Scale(products.Outermost(), 1 - unused_share / 2).Assumed();
}

void CheckUnusedGradients(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(Role::kOptimizer) || !timeline.Has(Role::kBackward) || !timeline.repeats())
    return;
  const std::vector<BackwardPass> passes = PassesOf(run);
  if (passes.empty()) return;
  // A gradient that its optimizer dropped is stored anew. One that no optimizer owns is added to.
  const NameSet in_place = timeline.Tagged("in_place_update");
  const auto is_stale = [&](Event store) { return !store.Descendants().Where(in_place).empty(); };
  const auto stale_count = [&](const BackwardPass& pass) {
    return std::ranges::count_if(pass.stores, is_stale);
  };
  const BackwardPass& freshest =
      *std::ranges::min_element(passes, {}, [&](const BackwardPass& pass) {
        return std::pair(-std::ssize(pass.stores), stale_count(pass));
      });
  const size_t all = freshest.stores.size();
  // Optimizers that take turns, as in a GAN, own all of them between them.
  const EventSet updates = timeline.Steady(Role::kOptimizer);
  if (updates.empty() || std::cmp_greater(updates.size(), timeline.steady_steps())) return;
  const Updated updated(updates.Longest(1)[0]);
  size_t used = all - stale_count(freshest);
  const bool fills = !timeline.Steady(Role::kZeroGrad)
                          .WithDescendants()
                          .Where(timeline.Tagged({"zeroes_tensor", "zeroes_tensors"}))
                          .empty();
  const bool knows_which = used > 0 && used < all && !fills && updated.least <= used;
  if (!knows_which) used = 2 * updated.most <= all ? updated.least : all;
  if (used == 0) return;
  // The others may be updated by hand.
  const EventSet by_hand = TopOperators::Of(run).Where(in_place).Where(
      [](Event op) { return op.activity() == Activity::kUnset; });
  if (by_hand.PerStep() >= static_cast<double>(all - used) && !knows_which) return;
  const double unused_share = 1 - static_cast<double>(used) / static_cast<double>(all);
  if (used >= all || unused_share < run.Share("min_unused")) return;

  // The pass can stop after the last gradient that is used.
  size_t needed = all;
  Shapes shapes(timeline);
  const auto is_unused = [&](Event store) {
    if (knows_which) return is_stale(store);
    const Shape& shape = shapes.Of(store.FirstChild() ? store.FirstChild() : store, 0);
    return !updated.shapes.empty() && !shape.empty() && !updated.shapes.contains(shape);
  };
  while (needed > used && is_unused(freshest.stores[needed - 1])) --needed;
  std::vector<EventId> gone, kept;
  for (const BackwardPass& pass : passes) {
    const int64_t last_ns =
        pass.stores.size() == all ? pass.stores[needed - 1].start_ns() : INT64_MAX;
    for (const Event node : pass.nodes)
      (node.start_ns() > last_ns ? gone : kept).push_back(node.id());
  }
  const EventSet removed(timeline, std::move(gone)), rest(timeline, std::move(kept));
  Finding finding =
      Describe(timeline, RemoveWithCode(run, removed) +
                             WithoutWeightGradients(rest, 1 - static_cast<double>(used) /
                                                                  static_cast<double>(needed)));
  AddValues(finding, {{"computed", all}, {"updated", used}});
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "work/unused-gradients",
                  .check = CheckUnusedGradients,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_unused:percent"});

}  // namespace
}  // namespace proflint::checkers::work
