#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/base/string_pool.h"
#include "engine/model/profile.h"

// What tfprof's input files say, joined but not interpreted. The reader makes a neutral Profile of
// it, and engine/tfprof computes tfprof's own numbers from it.
namespace proflint::tfprof {

using TensorId = uint32_t;
using DeviceId = int32_t;
using FrameId = int32_t;
inline constexpr TensorId kUnknownTensor = 0;
inline constexpr int32_t kControlEdge = kNone;

struct TensorType {
  int dtype = 0;  // A tensorflow::DataType; 0 is unknown.
  bool ranked = false;
  std::vector<int64_t> sizes;  // -1 is unknown.

  // 0 unless every size is known.
  int64_t Elements() const;
};

struct Input {
  StringId node = kNoString;  // It need not exist.
  int32_t output = 0;
};

// The attributes of a node that proflint reads.
struct Attributes {
  TensorId shape = kUnknownTensor;  // Of a variable or placeholder.
  TensorId value = kUnknownTensor;  // Of a constant.
  int dtype = 0;
  StringId data_format = kNoString;
  StringId equation = kNoString;
  int64_t window = 0;       // Elements that a pooling reads for each result.
  bool transposed = false;  // The first operand of a product.
};

// An operator with its operands, as the graph declares it or as it ran.
struct Call {
  StringId op = kNoString;
  std::vector<Input> inputs;
  Attributes attributes;
};

struct GraphNode {
  StringId name = kNoString;
  Call declared;  // With no op if only a step's records name the node.
  StringId requested_device = kNoString;
  std::vector<TensorId> outputs;  // From `_output_shapes`.
  // The NodeDef or ProfileNode, and the number of its field of attributes.
  std::string_view definition;
  int attribute_field = 0;

  std::vector<StringId> types;  // From an op log, a profile file or a collection.
  int64_t logged_float_ops = 0;
  FrameId stack = kNone;  // Its innermost frame.

  DeviceId device = kNone;    // The first CPU or GPU that ran it.
  int32_t last_call = kNone;  // Place in Recording::calls.
  bool covered = false;       // A record named it when it already existed.
};

struct Frame {
  FrameId caller = kNone;
  StringId file = kNoString, function = kNoString, source = kNoString;
  int32_t line = 0, function_line = 0;
};

// A name under which TensorFlow files records. A kernel is under two: its stream, and all streams.
struct RecordDevice {
  enum class Kind : uint8_t {
    kExecutor,       // A CPU, or the launches for a GPU.
    kOtherExecutor,  // The same for other hardware, which tfprof does not count.
    kStream,
    kAllStreams,
    kCopies,
    kOther,
  };
  std::string name;  // In lower case.
  std::string original_name;
  Kind kind = Kind::kOther;
  int gpu = kNone;
  std::string task;  // "/job:a/replica:0/task:0"; streams usually have none.

  bool executes() const { return kind == Kind::kExecutor || kind == Kind::kOtherExecutor; }
};

struct MemoryUse {
  int64_t requested = 0, peak = 0, residual = 0, output = 0;
  int64_t temporary = 0, persistent = 0;
  int64_t gpu_in_use = 0;  // By the GPU's allocator when the node ended.
};

// One run of a node, or one kernel or copy.
struct Record {
  NodeId node = kNone;  // kNone for TensorFlow's own bookkeeping, and for copies of no node.
  DeviceId device = kNone;
  int32_t call = kNone;       // On an executor: place in Recording::calls, if the file tells.
  StringId work = kNoString;  // On a stream: the kernel or copy.
  int64_t start_us = 0;       // 0 if it was not timed.
  int64_t dur_us = 0;         // At least 1, as tfprof counts.
  int64_t start_ns = 0, dur_ns = 0;
  int64_t runs = 0;
  MemoryUse memory;
  uint32_t first_output = 0, outputs = 0;  // In Step::outputs, by output number.

  bool timed() const { return start_us > 0; }
};

struct Allocation {
  int64_t time_us = 0;
  int64_t bytes = 0;  // Negative for a release.
  uint32_t record = 0;
  bool on_gpu = false;
};

struct Step {
  std::vector<Record> records;
  std::vector<TensorId> outputs;
  std::vector<Allocation> allocations;
  bool from_profile = false;

  std::span<const TensorId> OutputsOf(const Record& record) const {
    return std::span(outputs).subspan(record.first_output, record.outputs);
  }
};

class Recording {
 public:
  // kNone if there is no such node.
  NodeId Find(StringId name) const { return name < node_of_.size() ? node_of_[name] : kNone; }
  // The node of that name, which is added if new. References to nodes stay valid.
  NodeId NodeNamed(StringId name);
  void AddType(NodeId node, StringId type);
  TensorId Intern(int dtype, bool ranked, std::span<const int64_t> sizes);
  FrameId Intern(const Frame& frame);
  DeviceId DeviceNamed(std::string_view name);

  StringPool strings;
  std::deque<GraphNode> nodes;
  std::vector<Call> calls;  // What really ran: the optimiser renames and fuses operators.
  std::vector<TensorType> tensors = {TensorType()};
  std::vector<Frame> frames;  // A caller comes before its callees.
  std::vector<RecordDevice> devices;
  std::map<int64_t, Step> steps;
  std::deque<std::string> files;    // That hold the nodes' definitions.
  bool misses_streams = false;      // In some step a GPU ran, but its kernels were not traced.
  bool functions_left_out = false;  // They call each other too often to list every call.

 private:
  std::vector<NodeId> node_of_;
  absl::flat_hash_map<std::vector<int64_t>, TensorId> tensor_ids_;
  absl::flat_hash_map<std::tuple<FrameId, StringId, StringId, int32_t>, FrameId> frame_ids_;
  absl::flat_hash_map<std::string, DeviceId> device_ids_;
  std::vector<int64_t> key_;
};

inline constexpr std::string_view kTrainableType = "_trainable_variables";
inline constexpr std::string_view kMissingStreams =
    "A GPU ran, but its streams were not traced: its time is unknown, and only launches are timed. "
    "Put CUPTI (libcupti.so) on LD_LIBRARY_PATH and record again.";
inline constexpr std::string_view kNotTraced =
    "has no step_stats, so nothing in it was timed; run the step with "
    "options=RunOptions(trace_level=RunOptions.FULL_TRACE)";

// "a/b" for "gradients/a/b_grad/c". Empty if the name is not that of a gradient's node.
std::string_view ForwardNameOf(std::string_view name);

// Arithmetic on counts from a file, which stops at the ends of the range instead of overflowing.
int64_t Plus(int64_t a, int64_t b);
int64_t Times(int64_t a, int64_t b);

}  // namespace proflint::tfprof
