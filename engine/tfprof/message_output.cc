// The messages are written field by field because they nest as deep as the graph does, and
// protobuf's own writers recurse.

#include <bit>
#include <cmath>

#include "engine/print/json_writer.h"
#include "engine/tfprof/measures.h"
#include "engine/tfprof/node_values.h"
#include "engine/tfprof/options.h"
#include "engine/tfprof/outputs.h"
#include "engine/tfprof/quirks.h"
#include "proto/tensorflow/graph.pb.h"

namespace proflint::tfprof {
namespace {

struct FieldName {
  int number;
  std::string_view name;
  std::string_view prefix = {};
};

// In both writers, Integer leaves out a zero, and Item writes any value or item of a list.
class BinaryWriter {
 public:
  void Integer(FieldName field, int64_t value) {
    if (value != 0) Item(field, value);
  }
  void True(FieldName field) { Item(field, int64_t{1}); }
  void Type(FieldName field, int dtype) { Integer(field, dtype); }

  void Item(FieldName field, int64_t value) {
    Varint(field.number << 3);
    Varint(static_cast<uint64_t>(value));
  }
  void Item(FieldName field, double value) {
    Varint(field.number << 3 | 1);
    for (int shift = 0; shift < 64; shift += 8) {
      out += static_cast<char>(std::bit_cast<uint64_t>(value) >> shift);
    }
  }
  void Item(FieldName field, std::string_view text) {
    Varint(field.number << 3 | 2);
    Varint(text.size());
    out += text;
  }
  void Message(FieldName field, auto write) {
    std::string outer = std::exchange(out, {});
    write();
    const std::string inner = std::exchange(out, std::move(outer));
    Item(field, std::string_view(inner));
  }
  void List(FieldName /*field*/, const auto& items, auto write) {
    for (const auto& item : items) write(item);
  }
  // A map from the places in `items` to messages.
  void Map(FieldName field, const auto& items, auto write) {
    for (size_t key = 0; key < items.size(); ++key) {
      Message(field, [&] {
        Item({1}, static_cast<int64_t>(key));
        Message({2}, [&] { write(items[key]); });
      });
    }
  }

  std::string out;

 private:
  void Varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
    out += static_cast<char>(value);
  }
};

class ProtoJsonWriter {
 public:
  void Integer(FieldName field, int64_t value) {
    if (value != 0) Item(field, value);
  }
  void True(FieldName field) { At(field).Add(true); }
  void Type(FieldName field, int dtype) {
    const std::string& name = tensorflow::DataType_Name(static_cast<tensorflow::DataType>(dtype));
    name.empty() ? At(field).Add(dtype) : At(field).Add(name);
  }

  void Item(FieldName field, int64_t value) { At(field).Add(std::to_string(value)); }
  void Item(FieldName field, double value) {
    const char* special = std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    std::isfinite(value) ? At(field).Add(value) : At(field).Add(special);
  }
  void Item(FieldName field, std::string_view text) { At(field).Add(text); }
  void Message(FieldName field, auto write) {
    OpenMessage(field);
    write();
    Close();
  }
  void List(FieldName field, const auto& items, auto write) {
    if (items.empty()) return;
    OpenList(field);
    for (const auto& item : items) write(item);
    Close();
  }
  void Map(FieldName field, const auto& items, auto write) {
    if (items.empty()) return;
    Message(field, [&] {
      for (size_t key = 0; key < items.size(); ++key) {
        Message({0, std::to_string(key)}, [&] { write(items[key]); });
      }
    });
  }

  void OpenMessage(FieldName field) {
    At(field).Object();
    in_list_.push_back(false);
  }
  void OpenList(FieldName field) {
    At(field).Array();
    in_list_.push_back(true);
  }
  // Closes all but the `depth` outermost messages and lists.
  void CloseTo(size_t depth) {
    while (in_list_.size() > depth) Close();
  }
  std::string Finish() {
    CloseTo(0);
    return json_.Take();
  }

 private:
  JsonWriter& At(FieldName field) {
    if (in_list_.empty() || in_list_.back()) return json_;
    return json_.Key(key_.assign(field.prefix).append(field.name));
  }
  void Close() {
    json_.End();
    in_list_.pop_back();
  }

  JsonWriter json_;
  std::vector<bool> in_list_;
  std::string key_;
};

void WriteValues(auto& writer, const Values& own, const Values& total, bool multi) {
  for (const Measure& each : kMeasures) {
    writer.Integer({multi ? each.multi_node_own : each.graph_node_own, each.field},
                   own.*each.value);
    writer.Integer({multi ? each.multi_node_total : each.graph_node_total, each.field, "total_"},
                   total.*each.value);
  }
  if (multi) return;
  writer.Integer({21, "run_count"}, own.run_count);
  writer.Integer({22, "total_run_count"}, total.run_count);
  writer.Integer({23, "total_definition_count"}, total.definition_count);
}

void WriteItems(auto& writer, FieldName field, const auto& items) {
  writer.List(field, items, [&](const auto& item) { writer.Item(field, item); });
}

// Inside the templates below, these crash GCC 16.
constexpr FieldName kDim = {2, "dim"};
constexpr FieldName kName = {1, "name"}, kGraphNodes = {10, "graph_nodes"};

void WriteShape(auto& writer, const TensorType& shape) {
  if (!shape.ranked) return writer.True({3, "unknown_rank"});
  writer.List(kDim, SizesOf(shape), [&](int64_t size) {
    writer.Message(kDim, [&] { writer.Integer({1, "size"}, size); });
  });
}

void WriteNode(auto& writer, const Shown& shown, NodeId id) {
  const Recording& recording = *shown.recording;
  const GraphNode& node = recording.nodes[id];
  if (node.device != kNone)
    WriteItems(writer, {10, "devices"}, std::array{DeviceOf(recording, node)});
  writer.Map({16, "input_shapes"}, node.declared.inputs,
             [&](Input input) { WriteShape(writer, quirks::InputShape(recording, input)); });
  const auto found = shown.tensors.find(id);
  if (found == shown.tensors.end()) return;
  const Tensor& tensor = found->second;
  writer.Message({15, "tensor_value"}, [&] {
    writer.Type({1, "dtype"}, tensor.dtype);
    WriteItems(writer, {2, "value_double"}, tensor.reals);
    WriteItems(writer, {3, "value_int64"}, tensor.integers);
    WriteItems(writer, {4, "value_str"}, tensor.texts);
  });
}

void WriteLine(auto& writer, const Shown& shown, const Shown::Line& line) {
  const Recording& recording = *shown.recording;
  writer.Item(kName, line.item->name);
  WriteValues(writer, line.own, line.total, GroupsNodes(shown.view));
  if (line.node != kNone) WriteNode(writer, shown, line.node);
  if (!GroupsNodes(shown.view)) return;
  writer.List(kGraphNodes, line.nodes, [&](NodeId id) {
    writer.Message(kGraphNodes, [&] {
      writer.Item(kName, recording.strings[recording.nodes[id].name]);
      WriteValues(writer, shown.values[id], shown.values[id], false);
      WriteNode(writer, shown, id);
    });
  });
}

}  // namespace

std::string MessageOutput(const Shown& shown, const Shown::Line& line) {
  BinaryWriter writer;
  WriteLine(writer, shown, line);
  return std::move(writer.out);
}

std::string JsonOutput(const Shown& shown) {
  if (shown.lines.empty()) return "{}\n";
  ProtoJsonWriter writer;
  int64_t last_depth = 0;
  for (const Shown::Line& line : shown.lines) {
    // Each ancestor holds an object and its list of children open.
    if (line.depth > last_depth) writer.OpenList({0, "children"});
    writer.CloseTo(2 * line.depth);
    writer.OpenMessage({});
    WriteLine(writer, shown, line);
    last_depth = line.depth;
  }
  return writer.Finish();
}

std::string JsonOutput(const Reports& reports) {
  ProtoJsonWriter writer;
  writer.OpenMessage({});
  writer.OpenMessage({1, "checkers"});
  for (const auto& checker : reports) {
    writer.Message({0, checker.first}, [&] { WriteItems(writer, {2, "reports"}, checker.second); });
  }
  return writer.Finish();
}

}  // namespace proflint::tfprof
