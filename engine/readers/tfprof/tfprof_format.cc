#include "engine/readers/tfprof/tfprof_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/status.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/tfprof/content.h"
#include "engine/readers/tfprof/cost_graph.h"
#include "engine/readers/tfprof/event_file.h"
#include "engine/readers/tfprof/loaders.h"
#include "engine/readers/tfprof/neutral_graph.h"
#include "engine/readers/tfprof/neutral_steps.h"
#include "proto/tensorflow/run_metadata.pb.h"

namespace proflint::tfprof {
namespace {

using Match = Recognition::Match;

// TensorFlow 2 and PyTorch write event files too, beside their real profiles.
Recognition RecognizeEventFile(const InputFile& file) {
  Recognition found{Match::kUnreadable,
                    "is a TensorBoard event file with no graph and no run metadata; pass the log "
                    "folder, whose profiles are under plugins/profile"};
  ReadEventFile(file, [&](const Message& message, int64_t) {
    found = {Identify(message.bytes) == Content::kRunMetadata ? Match::kYes : Match::kMaybe};
    return found.match != Match::kYes;
  }).IgnoreError();
  return found;
}

Recognition Recognize(const InputFile& file, std::string_view head) {
  if (head.ends_with(kCheckpointIndexMagic)) {
    return {Match::kUnreadable,
            "is a checkpoint's index; pass the graph (.meta) beside it, or give its prefix to "
            "`proflint tfprof --checkpoint_path`"};
  }
  switch (Identify(head)) {
    case Content::kUnknown:
      return {};
    case Content::kEventFile:
      return RecognizeEventFile(file);
    case Content::kRunMetadata:
    case Content::kStepStats:
    case Content::kProfile:
      return {Match::kYes};
    default:
      // In a folder, a model gives way to any recording.
      return {Match::kMaybe};
  }
}

// The limit is not on a whole node, which in a frozen graph holds its weights.
absl::Status CheckNames(std::span<const PooledString> names, const Limits& limits) {
  for (const PooledString& name : names) {
    if (std::cmp_less_equal(name.size, limits.max_string_bytes)) continue;
    return absl::InvalidArgumentError(
        fmt::format("holds a name of {} bytes; if it should, raise --limit string", name.size));
  }
  return absl::OkStatus();
}

class RunReader {
 public:
  absl::Status Read(const InputFile& file, Content content) {
    name_ = file.name();
    const size_t known_names = recording_.strings.size();
    Damage damage;
    if (content == Content::kEventFile) {
      ASSIGN_OR_RETURN(damage, ReadEventFile(file, [&](Message message, int64_t step) {
                         Add(message, step);
                         Report(message.damage);
                         return true;
                       }));
    } else {
      ASSIGN_OR_RETURN(Message message, ReadMessage(file));
      Add(message, 0);
      damage = message.damage;
    }
    RETURN_IF_ERROR(CheckNames(recording_.strings.entries().subspan(known_names), file.limits()));
    Report(damage);
    if (content != Content::kOpLog && (profile_.source.empty() || !has_timed_source_)) {
      profile_.source = name_;
      has_timed_source_ = !recording_.steps.empty();
    }
    if (content == Content::kOpLog && recording_.nodes.empty()) {
      Warn("is an op log, which describes a graph; pass the graph with it");
    }
    return absl::OkStatus();
  }

  Profile Finish() && {
    profile_.format = "tfprof";
    profile_.framework = "tensorflow";
    // A run that was meant to be timed, and measured nothing at all, must not pass a gate.
    if (untraced_ && recording_.steps.empty() && cost_graphs_.empty()) {
      profile_.diagnostics[*untraced_].severity = Severity::kError;
    }
    if (!cost_graphs_.empty()) {
      Damage damage;
      name_ = cost_source_;
      AddCostGraphs(cost_graphs_, recording_, profile_, damage);
      Report(damage);
    }
    if (recording_.functions_left_out) {
      profile_.diagnostics.push_back(
          {Severity::kWarning,
           "The graph's functions call each other too often to list every call."});
    }
    NeutralGraph graph(recording_, profile_);
    AddSteps(recording_, graph, profile_);
    graph.Finish();
    if (profile_.cut_off) profile_.source = damaged_source_;
    profile_.strings = std::move(recording_.strings);
    return std::move(profile_);
  }

 private:
  void Warn(std::string_view what) {
    Diagnostic warning{Severity::kWarning, AboutFile(name_, what)};
    if (profile_.diagnostics.empty() || profile_.diagnostics.back() != warning) {
      profile_.diagnostics.push_back(std::move(warning));
    }
  }

  void Report(const Damage& damage) {
    if (!damage.any()) return;
    Warn(fmt::format("{}, so some of its nodes or steps are missing", damage.Describe()));
    profile_.cut_off = true;
    damaged_source_ = name_;
  }

  int64_t NextStep() const {
    return recording_.steps.empty() ? 0 : Plus(recording_.steps.rbegin()->first, 1);
  }

  void AddCostGraph(std::string_view bytes) {
    if (bytes.empty()) return;
    cost_graphs_.emplace_back(bytes);
    cost_source_ = name_;
  }

  void Add(Message& message, int64_t step) {
    switch (message.content) {
      case Content::kGraph:
      case Content::kMetaGraph:
      case Content::kSavedModel:
        return AddGraph(message, /*with_functions=*/true, recording_);
      case Content::kOpLog:
        return AddOpLog(message, recording_);
      case Content::kRunMetadata:
        AddCostGraph(BytesField(message.bytes, tensorflow::RunMetadata::kCostGraphFieldNumber));
        [[fallthrough]];
      case Content::kStepStats:
        if (AddRunMetadata(message, std::max(step, NextStep()), recording_)) return;
        if (message.damage.any()) return;
        Warn(kNotTraced);
        untraced_ = profile_.diagnostics.size() - 1;
        return;
      case Content::kProfile:
        return AddProfile(message, NextStep(), recording_);
      case Content::kCostGraph:
        return AddCostGraph(message.bytes);
      default:
        message.damage.malformed = true;
    }
  }

  Recording recording_;
  Profile profile_;
  std::vector<std::string> cost_graphs_;
  std::string name_, cost_source_, damaged_source_;
  std::optional<size_t> untraced_;  // The place of the warning about an untraced step.
  bool has_timed_source_ = false;
};

absl::StatusOr<std::vector<Profile>> Read(std::span<const InputFile> files, int /*threads*/) {
  std::vector<std::pair<Content, size_t>> order;
  for (const InputFile& file : files) {
    order.emplace_back(Identify(file.Head().value_or("")), order.size());
  }
  std::ranges::sort(order);
  RunReader reader;
  for (const auto& [content, place] : order) {
    if (const absl::Status status = reader.Read(files[place], content); !status.ok()) {
      return FileError(files[place].name(), status);
    }
  }
  std::vector<Profile> profiles;
  profiles.push_back(std::move(reader).Finish());
  return profiles;
}

}  // namespace
}  // namespace proflint::tfprof

const proflint::Format proflint::kTfprofFormat = {
    .name = "tfprof", .recognize = tfprof::Recognize, .joins_files = true, .read = tfprof::Read};
