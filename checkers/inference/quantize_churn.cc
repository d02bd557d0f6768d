#include <map>

#include "checkers/inference/checks.h"
#include "proflint/detail/estimates.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::inference {

using namespace sdk;

namespace {

// Each step's first quantization and last dequantization are the model's own ends.
EventSet ModelEnds(const EventSet& quantize, const EventSet& dequantize) {
  const Column calls = quantize.timeline().Column("calls");
  std::map<int32_t, Event> first, last;
  for (const Event node : quantize) first.try_emplace(node.step(), node);
  for (const Event node : dequantize) last[node.step()] = node;
  std::vector<EventId> ends;
  for (const auto* by_step : {&first, &last}) {
    for (const auto& [step, node] : *by_step) {
      if (calls.Int(node.id(), 1) == 1) ends.push_back(node.id());
    }
  }
  return EventSet(quantize.timeline(), std::move(ends));
}

// What runs in float: the nodes between a dequantization and the next quantization.
EventSet FloatNodes(const EventSet& nodes, const NameSet& quantizes, const NameSet& dequantizes) {
  std::vector<EventId> found, since;
  bool in_float = false;
  for (const Event node : nodes) {
    if (quantizes(node)) found.insert(found.end(), since.begin(), since.end());
    if (quantizes(node) ||
        (!since.empty() && nodes.timeline()[since.back()].step() != node.step())) {
      since.clear();
      in_float = false;
    }
    if (dequantizes(node)) {
      in_float = true;
    } else if (in_float) {
      since.push_back(node.id());
    }
  }
  return EventSet(nodes.timeline(), std::move(found));
}

void CheckQuantizeChurn(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const NameSet quantizes = timeline.Names({"QuantizeLinear", "QUANTIZE", "Quantize",
                                            "Convert (NC, F32, QS8)", "Convert (NC, F32, QU8)"});
  const NameSet dequantizes =
      timeline.Names({"DequantizeLinear", "DEQUANTIZE", "Dequantize", "Convert (NC, Q*8, F32)"});
  if (quantizes.empty() || dequantizes.empty()) return;
  const EventSet nodes = NodeCalls(timeline);
  const EventSet quantize = nodes.Where(quantizes), dequantize = nodes.Where(dequantizes);
  const EventSet ends = ModelEnds(quantize, dequantize);
  // Weights are only ever dequantized, and rescaling only quantizes.
  if ((quantize - ends).empty() || (dequantize - ends).empty()) return;
  const EventSet churn = (quantize | dequantize) - ends;
  Saving saving =
      timeline.facts().averaged ? AllOf(timeline, churn.Time()) : detail::Faster(churn, 1);
  if (timeline.Share(saving.per_step_ns) < run.Share("share")) return;

  Finding finding = Describe(churn, std::move(saving));
  const EventSet in_float = FloatNodes(nodes, quantizes, dequantizes);
  AddValues(finding, {{"types", in_float.empty() ? "other operators" : ListTypes(in_float)}});
  // The runtime has integer kernels for these, and uses them if it is allowed to.
  const bool has_integer_kernels = !timeline.Names({"QLinear*", "QGemm"}).empty();
  if (!has_integer_kernels && !in_float.Where(timeline.Names({"Conv", "MatMul", "Gemm"})).empty()) {
    finding.variant = "unfused";
  }
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "inference/quantize-churn",
                  .check = CheckQuantizeChurn,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent",
                  .values = "calls time_ns time_share types"});

}  // namespace
}  // namespace proflint::checkers::inference
