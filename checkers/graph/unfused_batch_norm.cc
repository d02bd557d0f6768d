#include <cctype>
#include <map>
#include <utility>

#include "checkers/compute/work.h"

namespace proflint::checkers::graph {
namespace {

// By scope: the outermost scope around it that is named as a batch normalization, or a negative
// number. Other normalizations call the same function, and so hold such a name too.
std::vector<int32_t> FindLayers(const Table& scopes) {
  constexpr int32_t kOtherNorm = -2;
  const Column name = scopes["name"], parent = scopes["parent"];
  std::vector<int32_t> layers(scopes.rows(), kNone);
  for (size_t row = 0; row < layers.size(); ++row) {
    if (!parent.IsNull(row)) layers[row] = layers[parent.Int(row)];
    if (layers[row] != kNone || !Matches(name.Text(row), "*orm*")) continue;
    std::string word;
    for (const unsigned char c : name.Text(row)) {
      if (c != '_') word += static_cast<char>(std::tolower(c));
    }
    if (Matches(word, "*batchnorm*")) layers[row] = static_cast<int32_t>(row);
    if (Matches(word, {"*layernorm*", "*groupnorm*", "*instancenorm*", "*syncbatch*", "*fused*"}))
      layers[row] = kOtherNorm;
  }
  return layers;
}

struct Layer {
  bool fused = false, forward = false, trains = false;
  size_t rank = 0;  // The most dimensions of any input.
  int32_t frame = kNone;
  std::vector<EventId> events;
};

void CheckUnfusedBatchNorm(const Run& run) {
  const std::vector<int32_t> layer_of = FindLayers(run.View("scope"));
  if (std::ranges::none_of(layer_of, [](int32_t layer) { return layer >= 0; })) return;
  const Compute& compute = Compute::Of(run);
  const Timeline& timeline = compute.timeline;
  const bool timed = timeline.steady_steps() > 0;
  const Table ops = run.View(timed ? "events" : "nodes");
  const Column scope = ops["scope"], tags = ops["tags"], shapes = ops["shapes"],
               frame = ops["frame"];
  std::map<int32_t, Layer> layers;
  for (EventId row = 0; std::cmp_less(row, ops.rows()); ++row) {
    if (scope.IsNull(row) || layer_of[scope.Int(row)] < 0) continue;
    if (timed && (timeline[row].kind() != Kind::kOp || !timeline[row].steady())) continue;
    Layer& layer = layers[layer_of[scope.Int(row)]];
    if (timed) layer.events.push_back(row);
    layer.fused |= HasTag(tags.Text(row), "batch_norm");
    layer.trains |= HasTag(tags.Text(row), "mean");
    for (const Shape& shape : ParseShapes(shapes.Text(row)))
      layer.rank = std::max(layer.rank, shape.size());
    if (!HasTag(tags.Text(row), "rsqrt")) continue;
    layer.forward = true;
    layer.frame = static_cast<int32_t>(frame.Int(row, kNone));
  }

  std::vector<int32_t> found;
  std::vector<EventId> events;  // With those of the gradients, which have scopes of their own.
  for (const auto& [id, layer] : layers) {
    // Only images and volumes have a fused kernel. For inference most of a layer folds into
    // constants, so only its times can show a fault.
    if (layer.fused || layer.rank < 4 || layer.rank > 5 || !(timed || layer.trains)) continue;
    events.insert(events.end(), layer.events.begin(), layer.events.end());
    if (layer.forward) found.push_back(id);
  }
  if (found.empty()) return;
  const EventSet work = compute.WorkOf(EventSet(timeline, std::move(events)));
  Finding finding = {.variant = "untimed",
                     .location = UserLocation(timeline, layers[found[0]].frame)};
  if (!work.empty()) finding = compute.Faster(work, run.Share("fraction"));
  finding.scope = timeline.scopes()["path"].Text(found[0]);
  AddValues(finding, {{"layers", found.size()}});
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "graph/unfused-batch-norm",
                  .check = CheckUnfusedBatchNorm,
                  .views = PROFLINT_TIMELINE_VIEWS " nodes",
                  .parameters = "fraction:percent",
                  .values = PROFLINT_FASTER_VALUES " layers"});

}  // namespace
}  // namespace proflint::checkers::graph
