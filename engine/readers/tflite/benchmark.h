#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/profile.h"

// One run of benchmark_model, whichever of its encodings was read.
namespace proflint::tflite_reader {

// Starts the name of a node that a delegate ran.
inline constexpr std::string_view kDelegatePrefix = "Delegate/";

// Over the calls of one node. The text encodings give only some.
struct Statistics {
  std::optional<double> first, last, avg, min, max, stddev, variance, sum;
};

struct NodeRow {
  std::string type;
  std::string name;  // Empty in a summary by type.
  Statistics time_us;
  Statistics memory_kb;
  std::optional<int64_t> samples;
  std::optional<int64_t> run_order;
  // In one mean inference, with all that the node calls.
  double calls = 1;
  double inference_us = 0;
};

// The nodes of one subgraph, or those that delegates ran inside their partitions.
struct Section {
  bool at_start_up = false;
  bool inside_delegate = false;
  int subgraph = 0;
  std::string name;
  std::vector<NodeRow> rows;  // In the order of execution, as far as it is known.
};

struct Benchmark {
  std::vector<Section> sections;
  std::optional<int64_t> runs;
  std::optional<double> inference_us;  // Where the file states the operators' total.
  std::optional<int64_t> threads;
  bool incomplete = false;  // Rows are missing.
  int runs_passed_over = 0;

  // The graph that an inference starts in; null if no inference was profiled.
  const Section* MainGraph() const;
};

// These give what they can; a Benchmark with no MainGraph() means that the content is not theirs.
Benchmark ParseBinaryMessage(std::string_view bytes);
Benchmark ParseTextMessage(std::string_view text);
// A log or CSV, with any prefix on its lines. Of several runs, the last.
Benchmark ParseLog(std::string_view text);

// Lays one mean inference out as events, and fills the table `op_stats`.
Profile BuildProfile(const Benchmark& benchmark, const std::string& source);

// Who ran a node: "CPU" for TFLite's own kernels, "XNNPACK", "Flex", or the delegate's name.
std::string_view ProviderOf(const NodeRow& row);
// Whether the names files give a node type or a delegate this tag.
bool TypeHasTag(std::string_view type, std::string_view tag);

// Whether the row stands for a whole partition of a delegate.
bool IsPartition(const NodeRow& row);

}  // namespace proflint::tflite_reader
