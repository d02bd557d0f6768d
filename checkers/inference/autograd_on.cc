#include <map>

#include "proflint/sdk.hpp"

namespace proflint::checkers::inference {
namespace {

using namespace sdk;

// Those whose first flag, `training`, is true, unless they drop with a rate of 0.
EventSet OpsInTrainingMode(const Timeline& timeline) {
  const Column scalars = timeline.Column("scalars");
  return timeline.Steady(timeline.Tagged("training_flag")).Where([&](Event op) {
    const std::string_view text = scalars.Text(op.id());
    return text.find("True") < text.find("False") && !text.starts_with(R"(["","0.",)");
  });
}

void CheckAutogradOn(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  // The backward pass may be in the part of a file that was lost.
  if (timeline.facts().workload == Workload::kTraining || timeline.facts().cut_off) return;
  const Column sequence = timeline.Column("sequence");
  const EventSet recorded = timeline.Steady(timeline.Tagged("built_in")).Where([&](Event op) {
    return !op.background() && !sequence.IsNull(op.id());
  });
  // The sequence number goes up with each node that autograd records.
  std::map<int32_t, std::pair<int64_t, int64_t>> ranges;  // By step.
  for (const Event op : recorded) {
    const int64_t number = sequence.Int(op.id());
    auto& [least, most] = ranges.try_emplace(op.step(), number, number).first->second;
    least = std::min(least, number);
    most = std::max(most, number);
  }
  std::vector<double> nodes;
  std::vector<Row> rows;
  for (const auto& [step, range] : ranges) {
    const auto count = static_cast<double>(range.second - range.first + 1);
    if (count >= run.Number("min_nodes")) nodes.push_back(count);
    if (rows.size() < kListed)
      rows.push_back({{"step", step}, {"autograd_nodes", std::llround(count)}});
  }
  const auto steps = static_cast<double>(nodes.size());
  if (steps < run.Number("min_steps") || 2 * steps <= timeline.steady_steps()) return;
  const EventSet training = OpsInTrainingMode(timeline);
  Finding finding = {.values = {{"nodes", std::llround(Median(nodes))}},
                     .variant = training.empty() ? "" : "training_mode",
                     .location = UserLocation(recorded),
                     .evidence = training.empty() ? std::move(rows) : TopNames(training)};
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
}  // namespace proflint::checkers::inference
