// Operators of a step that belong to none of its parts.

#include <set>

#include "checkers/work/runs.h"

namespace proflint::checkers::work {
namespace {

// By name. A graph network's first layer aggregates its input as the others do, but needs no
// gradient.
std::set<int32_t> GathersBetweenLayers(const EventSet& ops) {
  std::set<int32_t> names;
  std::vector<int32_t> since_layer;
  bool follows_layer = false;
  for (const Event op : ops) {
    if (op.category() == Category::kGatherScatter) {
      since_layer.push_back(op.name_code());
    } else if (op.activity() != Activity::kUnset) {
      const bool is_layer = op.activity() == Activity::kForward;
      if (std::exchange(follows_layer, is_layer) && is_layer)
        names.insert(since_layer.begin(), since_layer.end());
      since_layer.clear();
    }
  }
  return names;
}

// A loss or a layer without matmuls is the model's own if autograd goes back through it.
EventSet Unexplained(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const Column sequence = timeline.Column("sequence");
  std::vector<int64_t> differentiated;
  for (const Event node : timeline.All(Role::kBackward)) {
    if (!sequence.IsNull(node.id())) differentiated.push_back(sequence.Int(node.id()));
  }
  if (differentiated.empty() && timeline.facts().workload == Workload::kTraining)
    return EventSet(timeline);
  std::ranges::sort(differentiated);
  // An operator that makes no node has the number of the next that does, so only the last counts.
  const EventSet& ops = TopOperators::Of(run);
  const NameSet embeds = timeline.Tagged("embedding");  // A frozen one is the model's too.
  // With neither gradients nor modules to go by, any arithmetic may be the model's last layers.
  const bool only_moves = differentiated.empty() && !timeline.Has(Role::kModule);
  const NameSet joins = timeline.Tagged("concatenation");
  const std::set<int32_t> aggregations =
      differentiated.empty() ? std::set<int32_t>() : GathersBetweenLayers(ops);
  std::vector<EventId> ids;
  int64_t next = kNone;
  for (size_t at = ops.size(); at-- > 0;) {
    const Event op = ops[at];
    if (op.role() != Role::kUnset) continue;
    const int64_t own = sequence.Int(op.id(), kNone);
    const bool is_last = own != kNone && own != std::exchange(next, own);
    if (op.activity() != Activity::kUnset || embeds(op) || aggregations.contains(op.name_code()))
      continue;
    if (only_moves && !joins(op) && op.category() != Category::kGatherScatter) continue;
    if (!is_last || !std::ranges::binary_search(differentiated, own)) ids.push_back(op.id());
  }
  return EventSet(timeline, std::move(ids));
}

void CheckOutsideModel(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const bool trains = timeline.facts().workload == Workload::kTraining;
  if ((!trains && timeline.facts().workload != Workload::kInference) || !timeline.repeats()) return;
  const NameSet reads =
      timeline.Tagged({"scalar_read", "sized_by_data", "moves_tensor", "tensor_copy"});
  // On a device, those are waits and copies, which have rules of their own.
  const EventSet ops =
      Unexplained(run).Where([&](Event op) { return !timeline.facts().has_device || !reads(op); });
  if (ops.empty() || timeline.Share(Remove(ops).claims) < run.Share("share")) return;
  const Group site = GroupByCallSite(ops)[0];
  const EventSet& own = timeline.facts().has_stacks ? site.events : ops;
  Saving saving = RemoveWithCode(run, own).Assumed();
  if (!own.InMostSteps() || timeline.Share(saving.claims) < run.Share("share")) return;
  const double share = timeline.Share(saving.claims);
  Finding finding = Describe(own, std::move(saving));
  AddValues(finding, {{"name", GroupByName(own)[0].key}, {"function", finding.location.function}});
  if (finding.location.function.empty()) finding.variant = "no_stacks";
  if (share < run.Share(trains ? "warning_share" : "inference_warning_share"))
    finding.most_severity = Severity::kNote;
  run.Report(finding);
}

PROFLINT_CHECKER(
    {.name = "work/outside-model",
     .check = CheckOutsideModel,
     .views = PROFLINT_TIMELINE_VIEWS,
     .parameters = "share:percent warning_share:percent inference_warning_share:percent"});

}  // namespace
}  // namespace proflint::checkers::work
