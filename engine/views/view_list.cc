#include <array>

#include "engine/views/views.h"

namespace proflint {

// Each is defined in the file named after its view or family of views.
Table BuildProfileView(const Views& views);
Table BuildDevicesView(const Views& views);
Table BuildLostKernelsView(const Views& views);
Table BuildTracksView(const Views& views);
Table BuildEventsView(const Views& views);
Table BuildStepsView(const Views& views);
Table BuildCausesView(const Views& views);
Table BuildPurposesView(const Views& views);
Table BuildGapsView(const Views& views);
Table BuildLinksView(const Views& views);
Table BuildCriticalView(const Views& views);
Table BuildReplayView(const Views& views);
Table BuildOpView(const Views& views);
Table BuildKernelsView(const Views& views);
Table BuildRangesView(const Views& views);
Table BuildStepCostsView(const Views& views);
Table BuildCollectivesView(const Views& views);
Table BuildArithmeticView(const Views& views);
Table BuildRooflineView(const Views& views);
Table BuildEfficiencyView(const Views& views);
Table BuildPerStepView(const Views& views);
Table BuildComparisonView(const Views& views);
Table BuildChangesView(const Views& views);
Table BuildScopeView(const Views& views);
Table BuildCodeView(const Views& views);
Table BuildTransfersView(const Views& views);
Table BuildMemoryView(const Views& views);
Table BuildMemoryPeaksView(const Views& views);
Table BuildMemoryOwnersView(const Views& views);
Table BuildMemoryLevelsView(const Views& views);
Table BuildMemoryAllocatorView(const Views& views);
Table BuildMemoryPinsView(const Views& views);
Table BuildMemoryFailuresView(const Views& views);
Table BuildGraphView(const Views& views);
Table BuildNodesView(const Views& views);
Table BuildEdgesView(const Views& views);
Table BuildOpStatsView(const Views& views);
Table BuildRecordingView(const Views& views);
Table BuildMachineView(const Views& views);
Table BuildInputStagesView(const Views& views);
Table BuildCostView(const Views& views);
Table BuildCostEdgesView(const Views& views);

std::span<const ViewDefinition> ViewDefinitions() {
  constexpr bool kSummary = true;
  static constexpr auto kViews = std::to_array<ViewDefinition>({
      {"profile", "What was recorded: one row for each rank.", "all", BuildProfileView, kSummary},
      {"devices", "Accelerators, used or not.", "pytorch, xspace, nsys, tfprof, onnxruntime",
       BuildDevicesView, kSummary},
      {"recording", "Where and when each rank was recorded, and how its operators ran.", "all",
       BuildRecordingView, kSummary},
      {"machine", "The CPU of each rank and its speed, where a Python hook recorded the profile.",
       "pytorch, xspace", BuildMachineView, kSummary},
      {"tracks", "Host threads and device streams.", "all", BuildTracksView},
      {"events", "Every recorded interval, by track and then by start.", "all", BuildEventsView},
      {"steps", "Steps, with every nanosecond given one cause.", "all", BuildStepsView, kSummary},
      {"causes", "The steps cut into runs of one cause.", "all", BuildCausesView},
      {"purposes",
       "The steady step by what it is for, and by your function and the library that it calls.",
       "all", BuildPurposesView, kSummary},
      {"gaps", "Times within steps at which a used device runs nothing, by device and start.",
       "pytorch, xspace, nsys, tfprof, onnxruntime", BuildGapsView},
      {"lost_kernels", "Runs of launches whose kernels are missing from the profile, by start.",
       "pytorch, xspace, nsys", BuildLostKernelsView},
      {"links", "What waits for what between the host and the devices, within the steps.",
       "pytorch, xspace, nsys, tfprof, onnxruntime", BuildLinksView},
      {"critical", "What lies on the critical path of the steady steps, the longest first.", "all",
       BuildCriticalView},
      {"replay", "How well the steps replay: one row for each rank.", "all", BuildReplayView,
       kSummary},
      {"op", "Operator types, the costliest first.", "all", BuildOpView, kSummary},
      {"kernels", "Device kernels by name and operator type, the costliest first.",
       "pytorch, xspace, nsys, tfprof, onnxruntime", BuildKernelsView, kSummary},
      {"ranges", "Named ranges, such as `record_function` and NVTX, the longest first.",
       "pytorch, xspace, nsys", BuildRangesView, kSummary},
      {"step_costs",
       "Operator types and ranges with all that they call, in a mean step of each phase.", "all",
       BuildStepCostsView, kSummary},
      {"collectives", "Collectives in each step, by group, type and size.",
       "pytorch, xspace, nsys, tfprof", BuildCollectivesView, kSummary},
      {"arithmetic", "Kernel time by operator type, precision and use of Tensor Cores.",
       "pytorch, xspace, nsys, tfprof, onnxruntime", BuildArithmeticView, kSummary},
      {"roofline", "Operators with known FLOPs, by shape, against the device's peak rates.",
       "pytorch, xspace, tfprof, onnxruntime", BuildRooflineView},
      {"efficiency", "Throughput and MFU of the steady steps: one row for each rank.",
       "pytorch, xspace, nsys, onnxruntime", BuildEfficiencyView, kSummary},
      {"input_stages", "Waits for data and tf.data's stages, the costliest first.",
       "pytorch, xspace, nsys, tfprof", BuildInputStagesView, kSummary},
      {"per_step", "The usual time in a step of the 64 costliest operator types and ranges.", "all",
       BuildPerStepView, kSummary},
      {"comparison", "This run against `--baseline`: one row, for `job` rules.", "all",
       BuildComparisonView, kSummary},
      {"changes", "What differs from `--baseline`, for `job` rules.", "all", BuildChangesView,
       kSummary},
      {"scope", "The tree of name scopes, modules or named ranges.", "all", BuildScopeView,
       kSummary},
      {"code", "The tree of Python stacks. Backward work counts for the line of its forward.",
       "pytorch, xspace, tfprof", BuildCodeView, kSummary},
      {"transfers", "Copies to, from and within devices.",
       "pytorch, xspace, nsys, tfprof, onnxruntime", BuildTransfersView},
      {"memory", "Allocations and releases, in time order.",
       "pytorch, torch_memory, xspace, tfprof", BuildMemoryView},
      {"memory_peaks", "Peak memory of the host and of each device.",
       "pytorch, torch_memory, xspace, tfprof", BuildMemoryPeaksView, kSummary},
      {"memory_owners", "What is in use at each peak, by kind and by your line, the largest first.",
       "pytorch, torch_memory, xspace", BuildMemoryOwnersView, kSummary},
      {"memory_levels",
       "Memory in use by kind, at the fullest moment of each of up to 200 parts of the recording.",
       "pytorch, torch_memory, xspace", BuildMemoryLevelsView, kSummary},
      {"memory_allocator", "The replay of each device's caching allocator.", "torch_memory",
       BuildMemoryAllocatorView},
      {"memory_pins",
       "The blocks that keep free memory from going back to the driver, by your line: at a "
       "device's last failure, or else when its allocator holds most.",
       "torch_memory", BuildMemoryPinsView},
      {"memory_failures", "The last request for which each device had no room, and why.",
       "torch_memory", BuildMemoryFailuresView, kSummary},
      {"graph", "The dataflow graph as a tree: each node under the first node that consumes it.",
       "tfprof", BuildGraphView},
      {"nodes", "Nodes of the dataflow graph.", "tfprof", BuildNodesView},
      {"edges", "Edges of the dataflow graph.", "tfprof", BuildEdgesView},
      {"op_stats", "Statistics for each node, from a profile that has no timeline.", "tflite",
       BuildOpStatsView},
      {"cost", "Nodes of TensorFlow's cost graph.", "tfprof", BuildCostView},
      {"cost_edges", "Inputs and control inputs of the cost graph.", "tfprof", BuildCostEdgesView},
  });
  return kViews;
}

}  // namespace proflint
