// Work that runs again though its result cannot have changed.

#include <algorithm>
#include <map>
#include <set>

#include "checkers/work/runs.h"

namespace proflint::checkers::work {
namespace {

void ReportAgain(const Run& run, const EventSet& ops, const char* variant, Row values) {
  Saving saving = RemoveWithCode(run, ops).Assumed();
  if (!ops.InMostSteps() || ops.timeline().Share(saving.claims) < run.Share("share")) return;
  Finding finding = Describe(ops, std::move(saving));
  finding.subject = finding.variant = variant;
  AddValues(finding, std::move(values));
  run.Report(finding);
}

// With a backward pass for each loss, the nodes that they share run once for each. That is needed
// only if the gradients are read in between, or not stored at all. An update in between is of other
// layers, since autograd refuses weights that have changed.
void CheckBackwardPasses(const Run& run, const Timeline& timeline) {
  const Column sequence = timeline.Column("sequence");
  const NameSet stores = timeline.Tagged("accumulates_gradient");
  const NameSet zeroes = timeline.Tagged({"zeroes_tensor", "zeroes_tensors"});
  const NameSet adds = timeline.Tagged("in_place_update");
  std::set<int64_t> stored, pending;
  std::vector<EventId> ids;
  int32_t step = kNone;
  bool updated = false, after_update = false;
  for (const Event op : TopOperators::Of(run).ByStart()) {
    const bool is_node = op.role() == Role::kBackward;
    if (std::exchange(step, op.step()) != op.step()) {
      stored.clear();
      updated = false;
    }
    // Gradients that are zeroed before any update were wanted for each loss apart.
    if (!is_node && !updated && zeroes(op)) stored.clear();
    updated |= op.activity() == Activity::kOptimizer && !stored.empty();
    if (!is_node) {
      pending.clear();
    } else if (stores(op)) {
      // Gradients that were dropped since the pass before are stored anew, and not added to.
      if (!updated && !stored.empty() && op.Descendants().Where(adds).empty()) {
        while (!ids.empty() && pending.contains(sequence.Int(ids.back())) &&
               timeline[ids.back()].step() == step)
          ids.pop_back();
      }
      stored.merge(pending);
      pending.clear();
    } else if (!sequence.IsNull(op.id())) {
      if (stored.contains(sequence.Int(op.id()))) {
        ids.push_back(op.id());
        after_update |= updated;
      }
      pending.insert(sequence.Int(op.id()));
    }
  }
  ReportAgain(run, EventSet(timeline, std::move(ids)), after_update ? "retained" : "backward", {});
}

// The operators whose first input starts with these sizes, if every step has as many of them.
EventSet SameInEachStep(const Run& run, Shapes& shapes, const Shape& leading) {
  const EventSet ops = TopOperators::Of(run).Where([&](Event op) {
    const Shape& input = shapes.Of(op, 0);
    return op.activity() == Activity::kForward && input.size() > leading.size() &&
           std::equal(leading.begin(), leading.end(), input.begin());
  });
  return ops.Steps() == ops.timeline().steady_steps() ? ops : EventSet(ops.timeline());
}

// A pass for one new token needs layers over a whole sequence of fixed length only the first time.
void CheckEncoder(const Run& run, const Timeline& timeline, Shapes& shapes) {
  constexpr int64_t kShortest = 8;
  const EventSet& ops = TopOperators::Of(run);
  const NameSet layers = Layers(timeline), picks = timeline.Tagged("picks_token");
  std::map<Shape, std::set<size_t>> tokens_by_input;
  size_t token = 0;
  // By batch size, the tokens for which some layer ran on a short sequence.
  std::map<int64_t, std::set<size_t>> decoded;
  for (const Event op : ops) {
    token += picks(op) ? 1 : 0;
    const Shape& input = shapes.Of(op, 0);
    if (layers(op) && input.size() == 3 && input[1] < kShortest) decoded[input[0]].insert(token);
    if (layers(op) && input.size() == 3 && input[1] >= kShortest)
      tokens_by_input[{input[0], input[1]}].insert(token);
  }
  constexpr size_t kFewestTokens = 4;
  for (const auto& [leading, tokens] : tokens_by_input) {
    if (decoded[leading[0]].size() < kFewestTokens || 10 * tokens.size() < 9 * token) continue;
    return ReportAgain(run, SameInEachStep(run, shapes, leading), "tokens",
                       {{"length", leading[1]}});
  }
}

// A few inputs are scored against many, which go through a model as well.
void CheckCandidates(const Run& run, const Timeline& timeline, Shapes& shapes) {
  constexpr int64_t kManyTimes = 3;
  const EventSet& ops = TopOperators::Of(run);
  const NameSet layers = Layers(timeline), scores = timeline.Tagged("scores_pairs");
  const Column sequence = timeline.Column("sequence");
  const NameSet makes = timeline.Tagged("draws_random"), embeds = timeline.Tagged("embedding");
  // A batch changes if it is trained on, or was loaded or drawn just before its first layer.
  std::set<int64_t> batches, changing;
  bool is_fresh = false;
  for (const Event op : ops) {
    is_fresh |= makes(op) || op.activity() == Activity::kLoading;
    const Shape& input = shapes.Of(op, embeds(op) ? 1 : 0);
    if ((!layers(op) && !embeds(op)) || input.empty()) continue;
    batches.insert(input[0]);
    const bool is_trained = timeline.Has(Role::kBackward) && !sequence.IsNull(op.id());
    if (std::exchange(is_fresh, false) || (is_trained && layers(op))) changing.insert(input[0]);
  }
  for (const Event op : ops.Where(scores)) {
    const Shape &left = shapes.Of(op, 0), &right = shapes.Of(op, 1);
    if (left.size() != 2 || right.size() != 2) continue;
    const int64_t columns = left[1] == right[0] ? right[1] : right[0];
    const int64_t few = std::min(left[0], columns), many = std::max(left[0], columns);
    if (many / kManyTimes < few || !batches.contains(few) || !batches.contains(many) ||
        changing.contains(many))
      continue;
    return ReportAgain(run, SameInEachStep(run, shapes, {many}), "candidates",
                       {{"few", few}, {"many", many}});
  }
}

void CheckDoneAgain(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (timeline.Has(Role::kBackward)) CheckBackwardPasses(run, timeline);
  if (!timeline.facts().has_shapes || !timeline.repeats() ||
      timeline.facts().workload == Workload::kServing)
    return;
  Shapes shapes(timeline);
  if (timeline.facts().workload == Workload::kGeneration)
    return CheckEncoder(run, timeline, shapes);
  CheckCandidates(run, timeline, shapes);
}

PROFLINT_CHECKER({.name = "work/done-again",
                  .check = CheckDoneAgain,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent"});

}  // namespace
}  // namespace proflint::checkers::work
