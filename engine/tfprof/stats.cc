#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "absl/strings/str_join.h"
#include "engine/io/folder.h"
#include "engine/readers/tfprof/float_ops.h"
#include "engine/readers/tfprof/graph_roles.h"
#include "engine/readers/tfprof/loaders.h"
#include "engine/readers/tfprof/text_format.h"
#include "engine/tfprof/advise.h"
#include "engine/tfprof/node_values.h"
#include "engine/tfprof/options.h"
#include "engine/tfprof/output_files.h"
#include "engine/tfprof/outputs.h"
#include "engine/tfprof/quirks.h"
#include "proflint/tfprof.h"
#include "proto/tensorflow/tfprof_log.pb.h"

namespace proflint::tfprof {
namespace {

void Check(const absl::Status& status, const std::string& subject = "") {
  if (status.ok()) return;
  throw Error((subject.empty() ? "" : subject + ": ") + std::string(status.message()));
}

template <typename T>
T Take(absl::StatusOr<T> result, const std::string& subject = "") {
  Check(result.status(), subject);
  return *std::move(result);
}

}  // namespace

struct Stats::State {
  static std::string NameOf(const Source& source) {
    return source.kind_ == Source::Kind::kFile ? source.text_ : "the message";
  }

  static InputFile Open(const Source& source) {
    if (source.kind_ != Source::Kind::kFile) return InputFile::FromBytes("", source.text_);
    const std::string path = source.text_ + (IsFolder(source.text_) ? "/saved_model.pb" : "");
    return Take(InputFile::FromPath(path), path);
  }

  // Reads a message of one of the `wanted` kinds, and has `add` put it into the recording.
  void Load(const Source& source, std::initializer_list<Content> wanted, auto add) {
    const std::string name = NameOf(source);
    if (source.kind_ == Source::Kind::kFile) inputs.push_back(name);
    Message message = Take(ReadMessage(Open(source)), name);
    // An op log or a step may well be empty, and a program knows what its message is.
    const bool may_be_empty =
        *wanted.begin() == Content::kOpLog || *wanted.begin() == Content::kRunMetadata;
    if (message.content == Content::kUnknown &&
        (source.kind_ == Source::Kind::kMessage || (message.bytes.empty() && may_be_empty))) {
      message.content = *wanted.begin();
    }
    if (std::ranges::count(wanted, message.content) == 0) {
      const std::string_view expected = tfprof::NameOf(*wanted.begin());
      throw Error(
          message.content == Content::kUnknown
              ? fmt::format("{}: is not {}", name, expected)
              : fmt::format("{}: is {}, not {}", name, tfprof::NameOf(message.content), expected));
    }
    trees = {};
    nodes_by_name.clear();
    values_step.reset();
    const bool warned = recording.misses_streams;
    add(message);
    MarkCheckpointVariables();
    if (recording.misses_streams && !warned) warnings.emplace_back(kMissingStreams);
    if (message.damage.any()) throw Error(fmt::format("{}: {}", name, message.damage.Describe()));
  }

  // A profile file already says which nodes its own checkpoint held.
  void MarkCheckpointVariables() {
    if (!checkpoint || has_profile) return;
    for (NodeId id = 0; id < std::ssize(recording.nodes); ++id) {
      if (!checkpoint->Has(recording.strings[recording.nodes[id].name])) continue;
      recording.AddType(id, recording.strings.Intern("_checkpoint_variables"));
    }
  }

  std::vector<int64_t> Steps() const {
    std::vector<int64_t> steps;
    steps.reserve(recording.steps.size());
    for (const auto& [number, step] : recording.steps) steps.push_back(number);
    return steps;
  }

  const Tree& TreeOf(View view) {
    std::optional<Tree>& tree = trees.at(static_cast<size_t>(view));
    if (nodes_by_name.empty()) nodes_by_name = NodesByName(recording);
    if (!tree) tree = BuildTree(recording, nodes_by_name, view);
    return *tree;
  }

  // The result is valid until the next one of another step.
  Shown Select(View view, const Options& options) {
    if (std::exchange(values_step, options.step) != options.step) {
      values = NodeValues(recording, options.step);
    }
    return Query(recording, values, TreeOf(view), view, options);
  }

  // What the view cannot be shown without; empty if nothing.
  std::string Lack(View view, const Options& options) const {
    if (view == View::kCode && recording.frames.empty()) {
      return "The code view needs Python stacks, which come with an op log or a profile file.";
    }
    if (options.step < 0 || recording.steps.contains(options.step)) return "";
    return fmt::format("There is no step {}. The steps are: {}.", options.step,
                       recording.steps.empty() ? "none" : absl::StrJoin(Steps(), ", "));
  }

  Shown Show(View view, const Options& options) {
    Check(Validate(options));
    if (std::string lack = Lack(view, options); !lack.empty()) {
      warnings.push_back(std::move(lack));
      return {&recording, view};
    }
    Shown shown = Select(view, options);
    if (Selects(options, "tensor_value") && !GroupsNodes(view)) AddTensors(shown);
    return shown;
  }

  void AddTensors(Shown& shown) {
    if (!checkpoint) {
      warnings.emplace_back("tensor_value needs a checkpoint.");
      return;
    }
    for (const Shown::Line& line : shown.lines) {
      if (line.node == kNone || !checkpoint->Has(line.item->name)) continue;
      Tensor& tensor = shown.tensors[line.node] = Take(checkpoint->Read(line.item->name));
      for (double& value : tensor.reals) value = quirks::TensorValue(value);
    }
  }

  std::string WriteTimelines(View view, Options options, const std::string& path) {
    if (view == View::kOp) throw Error("timeline output takes the scope, graph or code view");
    if (recording.steps.empty()) throw Error("timeline output needs a step's run metadata");
    const bool each_step = view == View::kGraph && options.step < 0;
    std::vector<std::pair<int64_t, OutputFile>> files;
    for (const int64_t step : each_step ? Steps() : std::vector{options.step}) {
      files.emplace_back(step, Take(ClaimTimeline(fmt::format("{}_{}", path, step), inputs)));
    }
    std::string said;
    for (const auto& [step, file] : files) {
      options.step = step;
      said += Write(file, TimelineOutput(Show(view, options), step));
    }
    return said;
  }

  static std::string Write(const OutputFile& file, std::string_view content) {
    Check(file.Write(content));
    return fmt::format("Wrote {}\n", file.path());
  }

  std::vector<std::string> inputs;
  Recording recording;
  std::optional<Checkpoint> checkpoint;
  bool has_profile = false;
  std::vector<std::string> warnings;
  // Built on first use, and dropped when an input is added.
  std::array<std::optional<Tree>, 4> trees;
  std::vector<NodeId> nodes_by_name;
  std::vector<Values> values;
  std::optional<int64_t> values_step;
};

Stats::Stats() : state_(std::make_unique<State>()) {}
Stats::Stats(Stats&& other) noexcept = default;
Stats& Stats::operator=(Stats&& other) noexcept = default;
Stats::~Stats() = default;

void Stats::AddGraph(const Source& graph) {
  using enum Content;
  // tfprof does not look into functions; but it reads no SavedModel, which holds little else.
  state_->Load(graph, {kGraph, kMetaGraph, kSavedModel}, [&](Message& message) {
    tfprof::AddGraph(message, message.content == kSavedModel, state_->recording);
  });
}

void Stats::AddRunMetadata(int64_t step, const Source& run_metadata) {
  if (step < 0) throw Error("a step's number cannot be negative");
  state_->Load(run_metadata, {Content::kRunMetadata, Content::kStepStats}, [&](Message& message) {
    if (tfprof::AddRunMetadata(message, step, state_->recording)) return;
    state_->warnings.push_back(fmt::format("{}: {}", State::NameOf(run_metadata), kNotTraced));
  });
}

void Stats::AddOpLog(const Source& op_log) {
  state_->Load(op_log, {Content::kOpLog},
               [&](Message& message) { tfprof::AddOpLog(message, state_->recording); });
}

void Stats::AddProfile(const Source& profile) {
  state_->Load(profile, {Content::kProfile}, [&](Message& message) {
    state_->has_profile = true;
    tfprof::AddProfile(message, 0, state_->recording);
  });
}

void Stats::DeriveOpLog() {
  Recording& recording = state_->recording;
  state_->values_step.reset();
  Tensors tensors(recording);
  for (const auto& [number, step] : recording.steps) tensors.Observe(step);
  const std::vector<int64_t> parameters = CountParameters(recording);
  for (NodeId id = 0; id < std::ssize(recording.nodes); ++id) {
    GraphNode& node = recording.nodes[id];
    if (parameters[id] > 0) recording.AddType(id, recording.strings.Intern(kTrainableType));
    if (node.logged_float_ops != 0) continue;
    node.logged_float_ops = CountFloatOps(recording, tensors, node, node.declared);
  }
}

void Stats::SetCheckpoint(const std::string& path) {
  state_->checkpoint = Take(Checkpoint::Open(path));
  state_->MarkCheckpointVariables();
}

std::vector<std::string> Stats::Nodes() const {
  const Recording& recording = state_->recording;
  std::vector<std::string> names;
  for (const NodeId id : NodesByName(recording)) {
    names.emplace_back(recording.strings[recording.nodes[id].name]);
  }
  return names;
}

std::vector<int64_t> Stats::Steps() const { return state_->Steps(); }

bool Stats::HasCodeTraces() const { return !state_->recording.frames.empty(); }

double Stats::RunCoverage() const {
  const std::deque<GraphNode>& nodes = state_->recording.nodes;
  const auto covered = static_cast<double>(std::ranges::count_if(nodes, &GraphNode::covered));
  return nodes.empty() ? 0 : covered / static_cast<double>(nodes.size());
}

bool Stats::MissesAcceleratorStream() const { return state_->recording.misses_streams; }

std::vector<std::string> Stats::TakeWarnings() { return std::exchange(state_->warnings, {}); }

void Stats::BuildView(View view) { state_->TreeOf(view); }

void Stats::BuildAllViews() {
  for (const View view : {View::kScope, View::kGraph, View::kCode, View::kOp}) BuildView(view);
}

std::vector<Row> Stats::Rows(View view, const Options& options) {
  const Shown shown = state_->Show(view, options);
  std::vector<Row> rows;
  rows.reserve(shown.lines.size());
  for (const Shown::Line& line : shown.lines) {
    rows.push_back({std::string(line.item->name), line.depth, line.own, line.total,
                    MessageOutput(shown, line)});
  }
  return rows;
}

std::string Stats::Render(View view, const Options& options) {
  using Kind = Output::Kind;
  const Output output = Take(ParseOutput(options.output));
  // With only a warning, a script would go on to read a file that is missing or stale.
  const std::string lack = state_->Lack(view, options);
  if (!lack.empty() && !output.path.empty()) throw Error(lack);
  if (output.kind == Kind::kTimeline) return state_->WriteTimelines(view, options, output.path);
  const std::optional<OutputFile> file = Take(ClaimOutput(output, state_->inputs));
  const Shown shown = state_->Show(view, options);
  if (output.kind == Kind::kJson) return JsonOutput(shown);
  if (output.kind == Kind::kNone) return "";
  if (output.kind == Kind::kPprof) {
    return State::Write(*file, Take(PprofOutput(shown, options)));
  }
  const std::string text = TextOutput(shown, options);
  return file ? State::Write(*file, text) : text;
}

Reports Stats::Advise(const AdviceOptions& options) {
  return Take(RunAdvice(state_->recording, options, [&](View view, const Options& each) {
    return state_->Select(view, each);
  }));
}

AdviceOptions Stats::ReadAdviceOptions(const Source& options) {
  const std::string name = State::NameOf(options);
  std::string bytes = Take(State::Open(options).ReadAll(), name);
  tensorflow::tfprof::AdvisorOptionsProto message;
  // Text can parse as binary, though not as binary that has checkers.
  if (!Parse(bytes, message) || message.checkers().empty()) {
    bytes = Take(TextToBinary("tensorflow.tfprof.AdvisorOptionsProto", bytes), name);
    Parse(bytes, message);
  }
  AdviceOptions checkers;
  for (const auto& checker : message.checkers()) {
    auto& settings = checkers[checker.key()];
    for (const auto& option : checker.value().options()) settings[option.key()] = option.value();
  }
  return checkers;
}

std::string Stats::Serialize() const { return ProfileOutput(state_->recording); }

void Stats::WriteProfile(const std::string& path) const {
  const std::string profile = Serialize();
  State::Write(Take(ClaimProfile(path, profile, state_->inputs)), profile);
}

}  // namespace proflint::tfprof
