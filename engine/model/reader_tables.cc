#include "engine/model/reader_tables.h"

namespace proflint {

using enum ColumnType;

std::vector<ColumnSpec> CostColumns() {
  return {
      {"id", kId, "The row's number."},
      {"name", kText, "The node's name."},
      {"op", kText, "Its operator type, if another file gives it."},
      {"device", kText, "Where it runs."},
      {"cost_ns", kInt, "Measured time of one run."},
      {"compute_ns", kInt, "Estimated time of its arithmetic."},
      {"memory_ns", kInt, "Estimated time of its memory accesses."},
      {"temporary_bytes", kInt, "Memory that it frees again before it ends."},
      {"persistent_bytes", kInt, "Memory that it keeps between steps."},
      {"outputs", kInt, "Its outputs."},
      {"output_bytes", kInt, "Their size."},
      {"aliased_outputs", kInt, "Outputs that reuse an input's memory."},
      {"aliased_bytes", kInt, "Their size, which is part of `output_bytes`."},
      {"inputs", kInt, "Tensors that it reads."},
      {"control_inputs", kInt, "Nodes that it waits for without reading them."},
      {"is_final", kId, "1 if its outputs outlive the step."},
      {"inaccurate", kId, "1 if the estimates are guesses."},
  };
}

std::vector<ColumnSpec> CostEdgeColumns() {
  return {
      {"source", kId, "Row of `cost` that must run first."},
      {"target", kId, "Row of `cost` that waits for it."},
      {"output", kId, "Which output of the source is read; NULL for a control input."},
      {"aliased", kId, "1 if an output of the target reuses this input's memory."},
  };
}

std::vector<ColumnSpec> OpStatsColumns() {
  return {
      {"phase", kText, "`init` for start-up, or `inference`."},
      {"subgraph", kInt, "Index of the node's graph; NULL inside a delegate's partition."},
      {"subgraph_name", kText, "Name of that graph."},
      {"name", kText, "The node as the profile names it; NULL in a summary by type."},
      {"op", kText, "Operator type."},
      {"provider", kText, "`CPU` for the runtime's own kernels, or the delegate."},
      {"run_order", kInt, "Sorts the nodes by their first call."},
      {"calls", kReal, "Calls in one mean inference, or in start-up."},
      {"total_ns", kInt, "Time of those calls, with the subgraphs or delegate rows inside."},
      {"self_ns", kInt, "The node's own part of the inference; these add up to the step."},
      {"samples", kInt, "Calls that were measured, over all runs."},
      {"first_ns", kInt, "Time of the first call."},
      {"last_ns", kInt, "Time of the last call."},
      {"avg_ns", kInt, "Mean time of a call."},
      {"min_ns", kInt, "Shortest call."},
      {"max_ns", kInt, "Longest call."},
      {"stddev_ns", kInt, "Standard deviation of the calls."},
      {"sum_ns", kInt, "All measured calls together."},
      {"variance_ns2", kReal, "Variance of the calls, in square nanoseconds."},
      {"first_bytes", kInt, "Growth of the process's memory in the first call, where measured."},
      {"last_bytes", kInt, "The same in the last call."},
      {"avg_bytes", kInt, "Mean growth in a call."},
      {"min_bytes", kInt, "Least growth in a call."},
      {"max_bytes", kInt, "Most growth in a call."},
      {"stddev_bytes", kInt, "Standard deviation of the growth."},
      {"sum_bytes", kInt, "Growth in all measured calls together."},
      {"variance_bytes2", kReal, "Variance of the growth, in square bytes."},
  };
}

std::vector<ColumnSpec> MachineColumns() {
  return {
      {"cpu", kText, "The CPU's model."},
      {"cores", kInt, "Cores that the process could use."},
      {"calibration", kText, "A fixed task that was timed. Only times of the same task compare."},
      {"calibration_ns", kInt, "Its median time."},
  };
}

}  // namespace proflint
