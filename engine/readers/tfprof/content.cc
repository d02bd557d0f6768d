#include "engine/readers/tfprof/content.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "engine/base/status.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/tfprof/event_file.h"
#include "engine/readers/tfprof/text_format.h"

namespace proflint::tfprof {
namespace {

using enum Content;

struct Description {
  std::string_view name, type, first_fields;
};

// By Content. `first_fields` are those that a text file can start with, each between spaces.
constexpr auto kDescriptions = std::to_array<Description>({
    {"no TensorFlow file", "", ""},
    {"a GraphDef", "tensorflow.GraphDef", " node library versions "},
    {"a MetaGraphDef", "tensorflow.MetaGraphDef", " meta_info_def graph_def "},
    {"a SavedModel", "tensorflow.SavedModel", " saved_model_schema_version meta_graphs "},
    {"a TensorBoard event file", "", ""},
    {"an OpLogProto", "tensorflow.tfprof.OpLogProto", " log_entries id_to_string "},
    {"a RunMetadata", "tensorflow.RunMetadata", " step_stats cost_graph partition_graphs "},
    {"a StepStats", "tensorflow.StepStats", " dev_stats "},
    {"a tfprof profile", "tensorflow.tfprof.ProfileProto", " nodes "},
    {"a CostGraphDef", "tensorflow.CostGraphDef", ""},
});

bool IsName(std::string_view text) {
  return !text.empty() && std::ranges::none_of(text, [](char c) { return absl::ascii_iscntrl(c); });
}

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

bool IsOpType(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return IsWordCharacter(c) || c == '>' || c == '.' || c == '-';
  });
}

bool IsDevice(std::string_view text) { return text.starts_with('/') && IsName(text); }

// What kind of file has `item` in its field 1. Some items, such as a bare name, do not tell.
Content ContentWithItem(std::string_view item) {
  const std::string_view first = BytesField(item, 1), second = BytesField(item, 2);
  if (first.empty()) {
    return IsName(BytesField(second, 1)) && IsName(BytesField(second, 9)) ? kProfile : kUnknown;
  }
  if (IsOpType(second)) return kGraph;
  if (!IsName(first)) return IsDevice(BytesField(first, 1)) ? kRunMetadata : kUnknown;
  if (IsDevice(first)) return IsName(BytesField(second, 1)) ? kStepStats : kUnknown;
  bool logged = false, costed = false;
  WireFields fields(item);
  for (const WireField& field : fields) {
    logged |= field.IsInteger(2) || field.IsBytes(3) ||
              (field.IsBytes(4) && field.bytes.starts_with('\n'));
    costed |= field.IsInteger(3) || field.IsInteger(9);
  }
  if (fields.state() == WireState::kMalformed || logged == costed) return kUnknown;
  if (logged) return second.empty() ? kOpLog : kUnknown;
  return second.empty() || IsDevice(second) ? kCostGraph : kUnknown;
}

Content ContentOfList(std::string_view message) {
  int items_to_try = 32;
  for (const WireField& field : WireFields(message)) {
    if (items_to_try-- == 0) break;
    if (!field.IsBytes(1)) continue;
    if (const Content content = ContentWithItem(field.bytes); content != kUnknown) return content;
  }
  return kUnknown;
}

bool IsMetaGraph(std::string_view message) {
  // The list of ops in front of the graph can be longer than the head of the file.
  const std::string_view op = BytesField(BytesField(BytesField(message, 1), 2), 1);
  return ContentOfList(BytesField(message, 2)) == kGraph ||
         (IsOpType(BytesField(op, 1)) && IsOpType(BytesField(BytesField(op, 2), 1)));
}

Content IdentifyBinary(std::string_view head) {
  if (IsEventFile(head)) return kEventFile;
  if (head.starts_with("\x08\x01\x12") && IsMetaGraph(BytesField(head, 2))) return kSavedModel;
  if (const Content content = ContentOfList(head); content != kUnknown) return content;
  if (IsMetaGraph(head)) return kMetaGraph;
  // Without tracing, a RunMetadata has only its cost graph or its partition graphs.
  const bool untraced = ContentOfList(BytesField(head, 2)) == kCostGraph ||
                        ContentOfList(BytesField(head, 3)) == kGraph;
  return untraced ? kRunMetadata : kUnknown;
}

std::string_view SkipSpace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

bool HasTextField(std::string_view text, std::string_view field) {
  for (size_t at = 1; (at = text.find(field, at)) != std::string_view::npos; ++at) {
    if (!IsWordCharacter(text[at - 1])) return true;
  }
  return false;
}

Content IdentifyText(std::string_view text) {
  while ((text = SkipSpace(text)).starts_with('#')) {
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
  const size_t length = std::ranges::find_if_not(text, IsWordCharacter) - text.begin();
  const std::string word = " " + std::string(text.substr(0, length)) + " ";
  std::string_view rest = SkipSpace(text.substr(length));
  if (rest.starts_with(':')) rest = SkipSpace(rest.substr(1));
  const bool opens = rest.starts_with('{') || rest.starts_with('<') || rest.starts_with('1');
  const auto* found = std::ranges::find_if(
      kDescriptions, [&](const Description& each) { return Contains(each.first_fields, word); });
  if (!opens || found == kDescriptions.end()) return kUnknown;
  const auto content = static_cast<Content>(found - kDescriptions.begin());
  // Other tools' graphs have these field names too.
  if ((content != kGraph && content != kProfile) || HasTextField(text, "op:")) return content;
  const bool costed = HasTextField(text, "compute_cost:") || HasTextField(text, "output_info") ||
                      HasTextField(text, "control_input:");
  return content == kGraph && costed ? kCostGraph : kUnknown;
}

absl::StatusOr<Message> Decode(std::string file_content, const Limits& limits) {
  constexpr size_t kHeadBytes = 64 << 10;
  Message message{IdentifyText(std::string_view(file_content).substr(0, kHeadBytes))};
  if (message.content == kUnknown) {
    message.content = IdentifyBinary(file_content);
    message.bytes = std::move(file_content);
    return message;
  }
  ASSIGN_OR_RETURN(message.bytes,
                   TextToBinary(kDescriptions[static_cast<size_t>(message.content)].type,
                                file_content, limits, &message.damage));
  return message;
}

}  // namespace

Content Identify(std::string_view head) {
  const Content content = IdentifyText(head);
  return content != kUnknown ? content : IdentifyBinary(head);
}

std::string_view NameOf(Content content) {
  return kDescriptions[static_cast<size_t>(content)].name;
}

absl::StatusOr<Message> ReadMessage(const InputFile& file) {
  constexpr size_t kChunkBytes = 1 << 20;
  ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> stream, file.Open());
  std::string content;
  content.reserve(file.stored_bytes() + kChunkBytes);
  for (size_t read = kChunkBytes; read == kChunkBytes;) {
    const size_t size = content.size();
    content.resize(size + kChunkBytes);
    ASSIGN_OR_RETURN(read, stream->Read(std::span(content).subspan(size)));
    content.resize(size + read);
  }
  ASSIGN_OR_RETURN(Message message, Decode(std::move(content), file.limits()));
  message.damage.cut_off |= stream->cut_off();
  return message;
}

}  // namespace proflint::tfprof
