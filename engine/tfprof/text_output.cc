#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/base/text.h"
#include "engine/print/layout.h"
#include "engine/tfprof/measures.h"
#include "engine/tfprof/node_values.h"
#include "engine/tfprof/options.h"
#include "engine/tfprof/outputs.h"
#include "engine/tfprof/quirks.h"

namespace proflint::tfprof {
namespace {

using Line = Shown::Line;
using Texts = std::vector<std::string>;

// By View.
constexpr auto kViewDocs = std::to_array<std::string_view>({
    "scope: Nodes by name, each under the scope in front of its last slash. A cell is own/total.",
    "graph: Each node above its inputs; a shared input is listed once. A cell is own/total.",
    "code: The Python lines that made the nodes, each under its caller. A cell is own/total.",
    "op: Nodes summed by type. A cell is own (share of this and all later rows, own share).",
});

std::string Join(const auto& texts, std::string_view separator) {
  std::string joined;
  bool first = true;
  for (const auto& text : texts)
    joined.append(std::exchange(first, false) ? "" : separator).append(text);
  return joined;
}

std::string ShapeText(const TensorType& shape) {
  Texts sizes;
  for (const int64_t size : SizesOf(shape)) sizes.push_back(std::to_string(size));
  return Join(sizes, "x");
}

// Rows end with "],", as in tfprof.
std::string TensorText(const Tensor& tensor) {
  constexpr size_t kLongestText = 10'000;
  const size_t count = tensor.reals.size() + tensor.integers.size() + tensor.texts.size();
  const size_t rank = std::max<size_t>(tensor.sizes.size(), 1);
  std::string text;
  size_t closed = rank;
  for (size_t at = 0; at < count; ++at) {
    if (text.size() > kLongestText) return text + "...\n";
    text.append(closed, '[');
    text += !tensor.reals.empty()      ? fmt::format("{:.2f} ", tensor.reals[at])
            : !tensor.integers.empty() ? fmt::format("{} ", tensor.integers[at])
                                       : fmt::format("'{}' ", Printable(tensor.texts[at]));
    closed = 0;
    for (size_t done = at + 1; closed < rank; ++closed) {
      const size_t size = tensor.sizes.empty() ? 1 : tensor.sizes[rank - 1 - closed];
      if (done % size != 0) break;
      done /= size;
      text += "],\n";
    }
  }
  return text;
}

class TextWriter {
 public:
  TextWriter(const Shown& shown, const Options& options)
      : shown_(shown), recording_(*shown.recording), options_(options) {
    for (const Measure& measure : kMeasures) {
      const bool is_time = measure.unit == Unit::kMicros;
      if (Selects(options, measure.option) || (is_time && Selects(options, "micros"))) {
        measures_.push_back(&measure);
      }
    }
    if (GroupsNodes(shown.view)) return;
    std::ranges::stable_partition(measures_, [](auto* each) { return each->unit == Unit::kCount; });
  }

  std::string Write() const {
    std::string text = fmt::format("Doc:\n{}\n", kViewDocs[static_cast<size_t>(shown_.view)]);
    if (recording_.misses_streams) text = fmt::format("warning: {}\n\n{}", kMissingStreams, text);
    if (std::ranges::count(measures_, Unit::kMicros, &Measure::unit) > 0) {
      text += "Total time is CPU time plus accelerator time, which overlap: it is not wall time.\n";
    }
    text += "\nProfile:\n" + Legend();
    for (const Line& line : shown_.lines) {
      if (shown_.view != View::kOp) {
        text += TreeRow(line);
      } else if (line.depth > 0) {
        text += OpRow(line);
      }
    }
    return text;
  }

 private:
  std::string Legend() const {
    std::vector<std::string_view> columns = {"node name"};
    for (const Measure* measure : measures_) columns.push_back(measure->legend);
    if (Selects(options_, "device")) columns.emplace_back("assigned devices");
    if (Selects(options_, "op_types")) columns.emplace_back("op types");
    if (Selects(options_, "occurrence")) {
      columns.emplace_back(GroupsNodes(shown_.view) ? "op occurrence (run|defined)"
                                                    : "op count (run|defined)");
    }
    if (Selects(options_, "input_shapes")) columns.emplace_back("input shapes");
    return Join(columns, " | ") + "\n";
  }

  std::string InputShapes(NodeId id, std::string_view separator) const {
    Texts shapes;
    for (const Input& input : recording_.nodes[id].declared.inputs) {
      const TensorType& shape = quirks::InputShape(recording_, input);
      shapes.push_back(
          fmt::format("{}:{}", shapes.size(), shape.ranked ? ShapeText(shape) : "unknown"));
    }
    return Join(shapes, separator);
  }

  void AddDevicesAndTypes(const Line& line, Texts& cells) const {
    const bool with_devices = Selects(options_, "device"),
               with_types = Selects(options_, "op_types");
    if (!with_devices && !with_types) return;
    std::set<std::string_view> devices, types;
    for (const NodeId id : line.node == kNone ? line.nodes : std::span(&line.node, 1)) {
      const GraphNode& node = recording_.nodes[id];
      if (node.device != kNone) devices.insert(DeviceOf(recording_, node));
      for (const std::string_view type : TypesOf(recording_, node)) types.insert(type);
    }
    if (!GroupsNodes(shown_.view) && line.node == kNone) types.insert(kScopeParentType);
    if (with_devices && (!devices.empty() || shown_.view == View::kOp)) {
      cells.push_back(Printable(Join(devices, "|")));
    }
    if (with_types) cells.push_back(Printable(Join(types, "|")));
  }

  std::string TreeRow(const Line& line) const {
    const bool code = shown_.view == View::kCode;
    const auto cell = [&](int64_t Values::* value, Unit unit) {
      const bool has_own = code ? line.depth > 0 : line.accounted;
      return fmt::format("{}/{}", has_own ? FormatNumber(line.own.*value, unit) : "--",
                         FormatNumber(line.total.*value, unit));
    };
    Texts cells;
    for (const Measure* measure : measures_) {
      const bool params = measure->value == &Values::parameters;
      if (params && line.node != kNone) {
        const TensorId shape = recording_.nodes[line.node].declared.attributes.shape;
        if (shape != kUnknownTensor) cells.push_back(ShapeText(recording_.tensors[shape]));
      }
      cells.push_back(cell(measure->value, measure->unit));
      if (measure->unit == Unit::kCount) cells.back() += params ? " params" : " flops";
    }
    AddDevicesAndTypes(line, cells);
    if (Selects(options_, "occurrence")) {
      cells.push_back(code ? "occurrence N/A in code view"
                           : cell(&Values::run_count, Unit::kCount) + "|" +
                                 cell(&Values::definition_count, Unit::kCount));
    }
    if (Selects(options_, "input_shapes")) {
      cells.push_back(code                 ? "input_shapes N/A in code view"
                      : line.node == kNone ? ""
                                           : InputShapes(line.node, "|"));
    }
    // Indenting a long chain in full would take quadratic space.
    constexpr int64_t kDeepestIndent = 100;
    std::string row(2 * std::min(line.depth, kDeepestIndent), ' ');
    if (line.depth > kDeepestIndent) row += fmt::format("[{}] ", line.depth);
    row += fmt::format("{} ({})\n", Printable(line.item->name), Join(cells, ", "));
    const auto tensor = shown_.tensors.find(line.node);
    return tensor == shown_.tensors.end() ? row : row + TensorText(tensor->second);
  }

  std::string OpRow(const Line& line) const {
    Texts cells;
    for (const Measure* measure : measures_) {
      const auto whole = static_cast<double>(shown_.lines.front().total.*measure->value);
      // tfprof gives no shares for a row with no bytes of its own.
      const bool shared =
          whole > 0 && (measure->unit != Unit::kBytes || line.own.*measure->value > 0);
      const auto percent = [&](const Values& values) {
        return shared ? 100 * static_cast<double>(values.*measure->value) / whole : 0.0;
      };
      std::string own = FormatNumber(line.own.*measure->value, measure->unit);
      if (measure->unit == Unit::kCount) own.append(" ").append(measure->option);
      cells.push_back(fmt::format("{:>30}", fmt::format("{} ({:.2f}%, {:.2f}%)", own,
                                                        percent(line.total), percent(line.own))));
    }
    AddDevicesAndTypes(line, cells);
    if (Selects(options_, "occurrence")) {
      cells.push_back(
          fmt::format("{:>10}", fmt::format("{}|{}", line.own.run_count, line.nodes.size())));
    }
    const std::string row =
        fmt::format("{:<25}{}\n", Printable(line.item->name), Join(cells, ", "));
    return Selects(options_, "input_shapes") ? row + InputTypes(line) : row;
  }

  // A line for each distinct set of input shapes, the most often run first.
  std::string InputTypes(const Line& line) const {
    std::map<std::string, Values> sums;
    for (const NodeId id : line.nodes) Add(sums[InputShapes(id, ",\t")], shown_.values[id]);
    sums.erase("");
    std::vector<std::pair<std::string, Values>> types(sums.begin(), sums.end());
    std::ranges::stable_sort(types, std::greater(),
                             [](auto& type) { return type.second.run_count; });
    std::string text = "\n";
    for (const auto& [shapes, sum] : types) {
      text +=
          fmt::format("input_type: {}\t(run*{}|defined*{})\texec_time: {}\n", shapes, sum.run_count,
                      sum.definition_count, FormatNumber(sum.exec_micros, Unit::kMicros));
    }
    return types.empty() ? text : text + "\n";
  }

  const Shown& shown_;
  const Recording& recording_;
  const Options& options_;
  std::vector<const Measure*> measures_;  // The selected ones, in the order of their columns.
};

}  // namespace

std::string TextOutput(const Shown& shown, const Options& options) {
  return shown.lines.empty() ? "" : DefuseCiCommands(TextWriter(shown, options).Write());
}

std::string TextOutput(const Reports& reports) {
  std::string text;
  for (const auto& [checker, lines] : reports) {
    text += fmt::format("\n{}:\n", checker);
    for (const std::string& report : lines) text += report + "\n";
  }
  return DefuseCiCommands(text);
}

}  // namespace proflint::tfprof
