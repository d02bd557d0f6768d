#include "engine/readers/tfprof/neutral_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/readers/common/pytorch_names.h"
#include "engine/readers/tfprof/float_ops.h"
#include "engine/readers/tfprof/graph_roles.h"

namespace proflint::tfprof {
namespace {

// No real node comes near, and sums of many such must not overflow.
constexpr int64_t kLargestCount = int64_t{1} << 52;

int64_t Plausible(int64_t count) { return count > 0 && count < kLargestCount ? count : 0; }

// Empty if no shape is known.
std::string ShapesText(const std::vector<const TensorType*>& shapes) {
  if (std::ranges::none_of(shapes, &TensorType::ranked)) return {};
  std::string text;
  for (const TensorType* shape : shapes) {
    text += text.empty() ? "[[" : ",[";
    for (const int64_t size : shape->sizes) {
      text.append(text.ends_with('[') ? "" : ",").append(std::to_string(size));
    }
    text += ']';
  }
  return text + "]";
}

std::string TypesText(const Tensors& tensors, const Call& call) {
  std::vector<std::string_view> types;
  for (const Input& input : call.inputs) {
    if (input.output == kControlEdge) continue;
    const int dtype = tensors.TypeOf(input);
    types.push_back(NameOfType(dtype == 0 && types.empty() ? call.attributes.dtype : dtype));
  }
  if (std::ranges::all_of(types, &std::string_view::empty)) return {};
  std::string text;
  for (const std::string_view type : types) text.append(type).push_back(',');
  text.pop_back();
  return text;
}

}  // namespace

NeutralGraph::NeutralGraph(Recording& recording, Profile& profile)
    : recording_(recording),
      profile_(profile),
      tensors_(recording),
      row_of_(recording.nodes.size(), kNone),
      described_(recording.nodes.size()) {
  StringPool& strings = recording.strings;
  for (const Frame& frame : recording.frames) {
    const std::string_view file = strings[frame.file];
    const std::string name = fmt::format("{}({}): {}", file, frame.line, strings[frame.function]);
    frame_of_.push_back(
        profile.frames.Intern({frame.caller == kNone ? kNoParent : frame_of_[frame.caller],
                               strings.Intern(name), frame.file, frame.line, IsLibraryFile(file)}));
  }
  AddNodes();
  AddEdges();
}

// Every gradient is made by the one line that calls the optimiser, so it takes its forward node's.
TreeId NeutralGraph::FrameOf(const GraphNode& node) const {
  const StringPool& strings = recording_.strings;
  const NodeId forward = recording_.Find(strings.Find(ForwardNameOf(strings[node.name])));
  const bool inherits = forward != kNone && recording_.nodes[forward].stack != kNone;
  const FrameId frame = inherits ? recording_.nodes[forward].stack : node.stack;
  return frame == kNone ? kNone : frame_of_[frame];
}

// A profile file does not keep the type of a node that the runtime added.
StringId NeutralGraph::OpOf(const GraphNode& node, const Call& call) {
  if (call.op != kNoString) return call.op;
  const std::string_view name = recording_.strings[node.name];
  if (name.starts_with("_arg_")) return recording_.strings.Intern("_Arg");
  return recording_.strings.Intern(name.starts_with("_retval_") ? "_Retval" : "Unknown");
}

void NeutralGraph::AddNodes() {
  const std::vector<int64_t> parameters = CountParameters(recording_);
  StringPool& strings = recording_.strings;
  TableBuilder types({{"node"}, {"type", ColumnType::kText}});
  profile_.nodes.reserve(recording_.nodes.size());
  for (NodeId id = 0; id < std::ssize(recording_.nodes); ++id) {
    const GraphNode& node = recording_.nodes[id];
    const Call& call = CallOf(recording_, node);
    if (call.op == kNoString && node.device == kNone) continue;
    row_of_[id] = static_cast<NodeId>(profile_.nodes.size());
    profile_.nodes.push_back(
        {.name = node.name,
         .op = OpOf(node, call),
         .device = node.device == kNone
                       ? node.requested_device
                       : strings.Intern(recording_.devices[node.device].original_name),
         .scope = profile_.scopes.InternPath(strings[node.name], strings),
         .frame = FrameOf(node),
         .parameters = Plausible(parameters[id])});
    for (const StringId type : node.types) types.AddRow({row_of_[id], strings[type]});
  }
  profile_.tables.Put("node_types", std::move(types).Finish());
}

void NeutralGraph::AddEdges() {
  for (NodeId id = 0; id < std::ssize(recording_.nodes); ++id) {
    const GraphNode& node = recording_.nodes[id];
    const Call& call = node.declared.op != kNoString ? node.declared : CallOf(recording_, node);
    for (const Input& input : call.inputs) {
      const NodeId source = recording_.Find(input.node);
      if (source == kNone || row_of_[source] == kNone || row_of_[id] == kNone) continue;
      profile_.edges.push_back({row_of_[source], row_of_[id], input.output});
    }
  }
}

// The op log's count is that of the declared operator, which a fused one is not.
int64_t NeutralGraph::FloatOpsOf(const GraphNode& node, const Call& call) {
  const StringPool& strings = recording_.strings;
  const bool as_declared = PlainOp(strings[call.op]) == PlainOp(strings[node.declared.op]);
  if (as_declared && node.logged_float_ops != 0) return node.logged_float_ops;
  int64_t count = CountFloatOps(recording_, tensors_, node, call);
  if (count > 0 || !recording_.steps.empty()) return count;
  count = CountFloatOps(recording_, tensors_, node, call, Batch::kOne);
  assumed_batch_ |= count > 0;
  return count;
}

DetailsId NeutralGraph::Describe(NodeId id, const Call& call, bool counts) {
  const GraphNode& node = recording_.nodes[id];
  std::vector<const TensorType*> outputs(tensors_.OutputsOf(id));
  for (int32_t output = 0; output < std::ssize(outputs); ++output) {
    outputs[output] = &tensors_.ShapeOf({node.name, output});
  }
  StringPool& strings = recording_.strings;
  std::vector<DetailEntry> entries = {
      {Detail::kShapes, strings.Intern(ShapesText(tensors_.OperandsOf(call)))},
      {Detail::kDtypes, strings.Intern(TypesText(tensors_, call))},
      {Detail::kOutputShapes, strings.Intern(ShapesText(outputs))},
      {Detail::kDataFormat, call.attributes.data_format},
      {Detail::kFloatOps, counts ? Plausible(FloatOpsOf(node, call)) : 0},
  };
  std::erase_if(entries, [](const DetailEntry& entry) { return entry.value == 0; });
  entries.push_back({Detail::kNode, row_of_[id]});
  return profile_.details.Intern(entries);
}

void NeutralGraph::Observe(const Step& step) {
  const bool changed = tensors_.Observe(step);
  for (const Record& record : step.records) {
    if (!HasNode(record)) continue;
    if (changed) described_[record.node].call = nullptr;
    if (record.runs == 0) continue;
    Node& node = profile_.nodes[row_of_[record.node]];
    node.requested_bytes = std::max(node.requested_bytes, Plausible(record.memory.requested));
    node.peak_bytes = std::max(node.peak_bytes, Plausible(record.memory.peak));
  }
}

Event NeutralGraph::EventOf(const Record& record) {
  Event event{.start_ns = record.start_ns, .dur_ns = record.dur_ns};
  if (!HasNode(record)) return event;
  const GraphNode& node = recording_.nodes[record.node];
  const Call& call =
      record.call == kNone ? CallOf(recording_, node) : recording_.calls[record.call];
  event.name = OpOf(node, call);
  event.scope = profile_.nodes[row_of_[record.node]].scope;
  event.frame = profile_.nodes[row_of_[record.node]].frame;
  if (!recording_.devices[record.device].executes()) return event;
  Description& description = described_[record.node];
  if (description.call != &call) description = {&call, Describe(record.node, call, true)};
  event.details = description.details;
  return event;
}

// With steps, the float ops are those that ran. Without, they are all but the initialisers'.
void NeutralGraph::Finish() {
  const bool has_steps = !profile_.step_marks.empty();
  const std::vector<bool> initializes =
      has_steps ? std::vector<bool>() : FindInitializers(recording_);
  int64_t uncounted = 0;
  for (NodeId id = 0; id < std::ssize(recording_.nodes); ++id) {
    if (row_of_[id] == kNone) continue;
    const Call& call = CallOf(recording_, recording_.nodes[id]);
    const bool counts = !has_steps && !initializes[id];
    DetailsId& details = profile_.nodes[row_of_[id]].details;
    details =
        described_[id].details != kNoDetails ? described_[id].details : Describe(id, call, counts);
    const std::string_view op = recording_.strings[call.op];
    const bool heavy =
        op.ends_with("MatMul") || op.starts_with("BatchMatMul") || op.ends_with("Conv2D");
    if (counts && heavy && !profile_.details.Int(details, Detail::kFloatOps)) ++uncounted;
  }
  if (assumed_batch_) {
    profile_.diagnostics.push_back(
        {Severity::kNote, "The graph leaves the batch size open; FLOPs are for a batch of 1."});
  }
  if (uncounted == 0) return;
  profile_.diagnostics.push_back(
      {Severity::kNote,
       fmt::format(
           "FLOPs are unknown for {} of the matmuls and convolutions, since the graph lacks "
           "their shapes. Pass a step's RunMetadata too, or save the graph with "
           "add_shapes=True.",
           uncounted)});
}

}  // namespace proflint::tfprof
