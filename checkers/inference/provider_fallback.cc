#include <algorithm>

#include "checkers/inference/checks.h"
#include "proflint/sdk.hpp"

namespace proflint::checkers::inference {

using namespace sdk;

namespace {

// ONNX Runtime keeps arithmetic on shapes on the CPU on purpose.
bool ComputesShapes(std::string_view type, std::string_view dtypes, int64_t bytes) {
  constexpr int64_t kLargestShapeBytes = 1024;
  if (type == "Shape" || type == "Size") return true;
  return !dtypes.empty() && dtypes.find("float") == std::string_view::npos &&
         bytes <= kLargestShapeBytes;
}

// No delegate takes these, and their own time is the runtime's.
bool IsPlumbing(std::string_view type) {
  return Matches(type, {"WHILE", "IF", "CALL_ONCE", "AllocateTensors", "Loop", "If", "Scan"});
}

// Without kernels, a download's time is mostly the device's own work.
Intervals CopyTime(const EventSet& copies) {
  if (!copies.timeline().facts().device_time_unknown)
    return ExposedTime(copies | copies.DeviceWork());
  return ExposedTime(copies.Where([](Event copy) { return copy.name() != "MemcpyToHost"; }));
}

// XNNPACK's rows do not tell its partitions, so they count for none.
int64_t CountPartitions(const Timeline& timeline, const EventSet& delegated,
                        const EventSet& copies) {
  const Column provider = timeline.Column("provider");
  const size_t whole = delegated
                           .Where([&](Event node) {
                             return node.name() == provider.Text(node.id()) ||
                                    Matches(node.name(), "TfLite*Delegate*");
                           })
                           .size();
  const size_t returns =
      copies.Where([](Event copy) { return copy.name() == "MemcpyFromHost"; }).size();
  return timeline.PerStep(static_cast<int64_t>(whole + returns)) + (returns > 0 ? 1 : 0);
}

void SuggestDelegate(const Run& run, const Timeline& timeline, const EventSet& left) {
  const EventSet dense = left.Where([](Event node) {
    return node.category() == Category::kMatmul || node.category() == Category::kConvolution;
  });
  const double share = timeline.Share(timeline.PerStep(dense.TotalNs()));
  if (dense.empty() || share < run.Share("share")) return;
  run.Report({.values = {{"time_share", share}, {"types", ListTypes(dense)}},
              .subject = "no delegate",
              .variant = "no_delegate",
              .evidence = TopNames(dense),
              .least_severity = Severity::kNote});
}

void CheckProviderFallback(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const Column provider = timeline.Column("provider");
  const Column dtypes = timeline.Column("dtypes"), bytes = timeline.Column("bytes");
  const EventSet nodes = NodeCalls(timeline);
  const EventSet flex = nodes.Where([&](Event node) { return provider.Text(node.id()) == "Flex"; });
  const EventSet cpu =
      nodes.Where([&](Event node) { return provider.Text(node.id()).starts_with("CPU"); });
  const EventSet delegated = nodes - cpu - flex;
  const EventSet left = cpu.Where([&](Event node) {
    return !IsPlumbing(node.name()) &&
           !ComputesShapes(node.name(), dtypes.Text(node.id()), bytes.Int(node.id()));
  });
  if (delegated.empty() && timeline.facts().format == "tflite")
    SuggestDelegate(run, timeline, left);
  const EventSet fallen = delegated.empty() ? flex : left | flex;
  if (fallen.empty()) return;

  const EventSet copies =
      nodes.Where([](Event node) { return Matches(node.name(), "Memcpy*Host"); });
  const Intervals copy_time = CopyTime(copies);
  const int64_t copy_ns = timeline.PerStep(copy_time.length_ns());
  const int64_t partitions = CountPartitions(timeline, delegated, copies);
  const Saving faster = AllOf(timeline, ExposedTime(fallen) - copy_time).Times(run.Share("faster"));
  Saving saving = (faster + AllOf(timeline, copy_time)).Assumed();
  const bool costly = timeline.Share(saving.claims) >= run.Share("share");
  if (!costly && flex.empty() && static_cast<double>(partitions) <= run.Number("max_partitions"))
    return;

  Finding finding = Describe(fallen, std::move(saving));
  const std::vector<Group> providers =
      GroupBy(delegated, [&](Event node) { return std::string(provider.Text(node.id())); });
  AddValues(finding, {{"provider", providers.empty() ? "Flex" : providers.front().key},
                      {"types", ListTypes(fallen)},
                      {"copy_ns", copy_ns},
                      {"partitions", partitions > 0 ? Value(partitions) : Value()}});
  if (2 * flex.TotalNs() > fallen.TotalNs() || (!costly && !flex.empty())) {
    finding.variant = "flex";
  } else if (!copies.empty()) {
    finding.variant = "copies";
  } else if (partitions > 1) {
    finding.variant = "partitions";
  }
  finding.least_severity = Severity::kNote;
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "inference/provider-fallback",
                  .check = CheckProviderFallback,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent max_partitions:number faster:percent",
                  .values = "calls time_ns time_share provider types copy_ns partitions"});

}  // namespace
}  // namespace proflint::checkers::inference
