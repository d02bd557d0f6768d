// Batches of sequences that are largely padding.

#include <algorithm>
#include <map>
#include <set>

#include "checkers/work/runs.h"

namespace proflint::checkers::work {
namespace {

// Of samples, and of the batch that each was padded to.
using Lengths = std::map<int64_t, int64_t>;

// Padding by hand or with pad_sequence picks a row of the batch, and copies a sequence to its
// start. The batch must then reach a layer whole, since a packed one costs no padding.
double PaddedShare(const Run& run, Shapes& shapes, Lengths& lengths) {
  const Timeline& timeline = Timeline::Of(run);
  constexpr EventId kMostBetween = 12;  // Views, and what they call.
  std::set<Shape> computed;
  for (const Event layer : TopOperators::Of(run).Where(Layers(timeline))) {
    const Shape& input = shapes.Of(layer, 0);
    if (input.size() == 3) computed.insert({input[0], input[1]});
  }
  const NameSet picks = timeline.Tagged("takes_part"), copies = timeline.Tagged("tensor_copy");
  double real = 0, padded = 0;
  Event row;
  for (const Event op : timeline.Steady(Kind::kOp)) {
    if (op.activity() != Activity::kLoading && op.activity() != Activity::kUnset) continue;
    const Shape& shape = shapes.Of(op, 0);
    if (picks(op) && shape.size() >= 2 && shape[0] > 1) row = op;
    if (!copies(op) || !row) continue;
    const Shape& whole = shapes.Of(row, 0);
    const bool follows = op.id() - std::exchange(row, {}).id() <= kMostBetween;
    if (follows && !shape.empty() && shape[0] <= whole[1] &&
        std::equal(shape.begin() + 1, shape.end(), whole.begin() + 2, whole.end()) &&
        computed.contains({whole[0], whole[1]})) {
      lengths.emplace(shape[0], whole[1]);
      real += static_cast<double>(shape[0]);
      padded += static_cast<double>(whole[1]);
    }
  }
  return lengths.size() > 1 && padded > 0 ? 1 - real / padded : 0;
}

void ReportMeasured(const Run& run, double padding, const Lengths& lengths) {
  const EventSet model = TopOperators::Of(run).Where([](Event op) {
    return op.activity() == Activity::kForward || op.activity() == Activity::kBackward;
  });
  const EventSet work = model.timeline().facts().has_device ? model.DeviceWork() : model;
  Finding finding = Describe(work, Scale(work, 1 - padding * run.Share("removed")).Assumed());
  AddValues(finding, {{"padding_share", padding}});
  finding.variant = "measured";
  finding.evidence.clear();
  for (const size_t at : std::set<size_t>{0, lengths.size() / 2, lengths.size() - 1}) {
    const auto [own, padded] = *std::next(lengths.begin(), static_cast<ptrdiff_t>(at));
    finding.evidence.push_back({{"tokens_in_a_sample", own}, {"padded_to", padded}});
  }
  run.Report(finding);
}

void CheckFixedLength(const Run& run, Shapes& shapes) {
  constexpr size_t kMask = 3;
  constexpr int kFewestSteps = 3;
  constexpr int64_t kRoundLength = 128;
  const Timeline& timeline = Timeline::Of(run);
  if (timeline.steady_steps() < kFewestSteps) return;
  // Each sequence has a mask of its own only if some of it is padding.
  const EventSet attention = timeline.Steady(timeline.Tagged("attention_layer"));
  const EventSet masked = attention.Where([&](Event op) {
    const Shape &query = shapes.Of(op, 0), &mask = shapes.Of(op, kMask);
    return query.size() == 4 && mask.size() == 4 && mask[0] == query[0] && mask[1] == 1 &&
           query[1] > 1;
  });
  if (masked.Steps() < timeline.steady_steps()) return;
  const int64_t length = shapes.Of(masked[0], kMask).back();
  const auto differs = [&](Event op) { return shapes.Of(op, kMask).back() != length; };
  if (length % kRoundLength != 0 || static_cast<double>(length) < run.Number("min_length") ||
      !masked.Where(differs).empty())
    return;
  // A compiled model may need one shape.
  const bool compiled = timeline.Has(Role::kCompiledCall) || timeline.Has(Role::kGraphLaunch);
  const bool computes = timeline.facts().bottleneck == Bottleneck::kCompute;
  std::vector<Row> batches;
  int32_t step = kNone;
  for (const Event op : masked) {
    if (batches.size() == kListed || std::exchange(step, op.step()) == op.step()) continue;
    batches.push_back(
        {{"step", step}, {"batch_size", shapes.Of(op, 0)[0]}, {"sequence_length", length}});
  }
  run.Report({.values = {{"length", length}, {"steps", timeline.steady_steps()}},
              .location = UserLocation(masked),
              .evidence = std::move(batches),
              .most_severity = computes && !compiled ? Severity::kWarning : Severity::kNote});
}

void CheckPadding(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const Workload workload = timeline.facts().workload;
  if (workload == Workload::kGeneration || workload == Workload::kServing ||
      !timeline.facts().has_shapes || !timeline.repeats())
    return;
  Shapes shapes(timeline);
  Lengths lengths;
  const double padding = PaddedShare(run, shapes, lengths);
  if (padding == 0) return CheckFixedLength(run, shapes);
  if (padding >= run.Share("min_padding")) ReportMeasured(run, padding, lengths);
}

PROFLINT_CHECKER({.name = "work/padding",
                  .check = CheckPadding,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_length:number min_padding:percent removed:percent"});

}  // namespace
}  // namespace proflint::checkers::work
