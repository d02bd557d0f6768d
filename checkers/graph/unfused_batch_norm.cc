#include <algorithm>
#include <cctype>
#include <map>
#include <string>

#include "proflint/detail/compute.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::graph {

using namespace sdk;

namespace {

constexpr int32_t kOtherNorm = -2;

// By scope: the outermost scope around it that is named as a batch normalisation, or a negative
// number. Layer and group normalisation call the same function, and so hold such a name too.
std::vector<int32_t> FindLayers(const Table& scopes) {
  const Column name = scopes["name"], parent = scopes["parent"];
  std::vector<int32_t> layers(scopes.rows(), kNone);
  bool found = false;
  for (size_t row = 0; row < layers.size(); ++row) {
    if (!parent.IsNull(row)) layers[row] = layers[parent.Int(row)];
    if (layers[row] != kNone || name.Text(row).find("orm") == std::string_view::npos) continue;
    std::string word;
    for (const unsigned char c : name.Text(row)) {
      if (c != '_') word += static_cast<char>(std::tolower(c));
    }
    const auto has = [&](const char* part) { return word.find(part) != std::string::npos; };
    if (has("layernorm") || has("groupnorm") || has("instancenorm") || has("syncbatchnorm")) {
      layers[row] = kOtherNorm;
    } else if (has("batchnorm")) {
      layers[row] = static_cast<int32_t>(row);
      found = true;
    }
  }
  return found ? layers : std::vector<int32_t>();
}

struct Layer {
  void Add(std::string_view op, std::string_view scope_name, std::string_view shapes) {
    // For inference the optimiser takes the fused operator apart, under that operator's name.
    for (const std::string_view name : {op, scope_name}) {
      fused |= name.find("FusedBatchNorm") != std::string_view::npos;
    }
    forward |= op == "Rsqrt";
    trains |= op == "Mean";
    for (const Shape& shape : ParseShapes(shapes)) rank = std::max(rank, shape.size());
  }
  // Only images and volumes have a fused kernel.
  bool CouldFuse() const { return !fused && (rank == 4 || rank == 5); }

  bool fused = false, forward = false, trains = false;
  size_t rank = 0;  // The most dimensions of any input.
  int32_t frame = kNone;
  std::vector<EventId> events;
};

std::map<int32_t, Layer> Collect(const Run& run, const std::vector<int32_t>& layer_of) {
  const Timeline& timeline = Timeline::Of(run);
  const Column scope_name = timeline.scopes()["name"];
  std::map<int32_t, Layer> layers;
  if (timeline.steady_steps() > 0) {
    const Column shapes = timeline.Column("shapes");
    for (const Event op : timeline.Steady(Kind::kOp)) {
      if (op.scope() == kNone || layer_of[op.scope()] < 0) continue;
      Layer& layer = layers[layer_of[op.scope()]];
      layer.Add(op.name(), scope_name.Text(layer_of[op.scope()]), shapes.Text(op.id()));
      layer.events.push_back(op.id());
    }
    return layers;
  }
  const Table nodes = run.View("nodes");
  const Column op = nodes["op"], scope = nodes["scope"], shapes = nodes["shapes"];
  const Column frame = nodes["frame"];
  for (size_t row = 0; row < nodes.rows(); ++row) {
    if (scope.IsNull(row) || layer_of[scope.Int(row)] < 0) continue;
    Layer& layer = layers[layer_of[scope.Int(row)]];
    layer.Add(op.Text(row), scope_name.Text(layer_of[scope.Int(row)]), shapes.Text(row));
    if (op.Text(row) == "Rsqrt") layer.frame = static_cast<int32_t>(frame.Int(row, kNone));
  }
  return layers;
}

void CheckUnfusedBatchNorm(const Run& run) {
  const std::vector<int32_t> layer_of = FindLayers(run.View("scope"));
  if (layer_of.empty()) return;
  const Timeline& timeline = Timeline::Of(run);
  int64_t count = 0;
  int32_t first_scope = kNone, first_frame = kNone;
  std::vector<EventId> events;  // With those of the gradients, which have scopes of their own.
  for (const auto& [scope, layer] : Collect(run, layer_of)) {
    // For inference most of a layer folds into constants, so only its times can show a fault.
    if (!layer.CouldFuse() || (layer.events.empty() && !layer.trains)) continue;
    events.insert(events.end(), layer.events.begin(), layer.events.end());
    if (!layer.forward || count++ > 0) continue;
    first_scope = scope;
    first_frame = layer.frame;
  }
  if (count == 0) return;

  const detail::Compute& compute = detail::Compute::Of(run);
  const EventSet work = compute.WorkOf(EventSet(timeline, std::move(events)));
  Finding finding;
  if (work.empty()) {
    finding.variant = "untimed";
    finding.location = UserLocation(timeline, first_frame);
  } else {
    finding = compute.Faster(work, run.Share("fraction"));
  }
  finding.scope = timeline.scopes()["path"].Text(first_scope);
  AddValues(finding, {{"layers", count}});
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "graph/unfused-batch-norm",
                  .check = CheckUnfusedBatchNorm,
                  .views = PROFLINT_TIMELINE_VIEWS " nodes",
                  .parameters = "fraction:percent",
                  .values = PROFLINT_FASTER_VALUES " layers"});

}  // namespace
}  // namespace proflint::checkers::graph
