// Bytes to YamlNodes, through libyaml's events.

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <unordered_set>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/encoding.h"
#include "engine/io/yaml.h"

namespace proflint {
namespace {

constexpr size_t kMaxFileBytes = size_t{8} << 20;
// With aliases spelt out. A node weighs its text and a little more.
constexpr size_t kMaxWeight = 8 * kMaxFileBytes;
constexpr size_t kNodeWeight = 32;
constexpr size_t kMaxDepth = 50;
constexpr size_t kMaxKeys = 2000;  // Of one map, which is searched from its start.

std::string_view AsText(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

class TreeBuilder {
 public:
  explicit TreeBuilder(YamlFile& file) : file_(file) {}

  absl::Status Take(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return TakeScalar(event);
      case YAML_ALIAS_EVENT:
        return TakeAlias(event);
      case YAML_SEQUENCE_START_EVENT:
        return Open(event, YamlNode::Kind::kList, AsText(event.data.sequence_start.anchor));
      case YAML_MAPPING_START_EVENT:
        return Open(event, YamlNode::Kind::kMap, AsText(event.data.mapping_start.anchor));
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return Close();
      default:
        return absl::OkStatus();
    }
  }

 private:
  struct Tree {
    YamlNode* node = nullptr;
    size_t weight = kNodeWeight;
    size_t depth = 1;
  };
  struct OpenTree {
    Tree tree;
    std::string anchor;
  };

  YamlNode& NewNode(const yaml_event_t& event) {
    YamlNode& node = file_.nodes.emplace_back();
    node.line = static_cast<int>(event.start_mark.line) + 1;
    node.column = static_cast<int>(event.start_mark.column) + 1;
    node.file = &file_;
    return node;
  }

  absl::Status TakeScalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    YamlNode& node = NewNode(event);
    node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    if (node.text.find('\0') != std::string::npos) return node.Error("the text has a zero byte");
    if (scalar.style == YAML_LITERAL_SCALAR_STYLE || scalar.style == YAML_FOLDED_SCALAR_STYLE) {
      node.style = YamlNode::Style::kBlock;
    } else if (scalar.style != YAML_PLAIN_SCALAR_STYLE) {
      node.style = YamlNode::Style::kQuoted;
    }
    weight_ += kNodeWeight + scalar.length;
    return Attach({&node, kNodeWeight + scalar.length}, AsText(scalar.anchor));
  }

  absl::Status TakeAlias(const yaml_event_t& event) {
    const std::string name(AsText(event.data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      return NewNode(event).Error(fmt::format("no anchor \"&{}\" comes before this", name),
                                  "quote text that starts with *");
    }
    weight_ += found->second.weight;
    if (weight_ > kMaxWeight || open_.size() + found->second.depth > kMaxDepth) {
      return NewNode(event).Error("aliases expand to far more than any rule file needs");
    }
    return Attach(found->second, "");
  }

  absl::Status Open(const yaml_event_t& event, YamlNode::Kind kind, std::string_view anchor) {
    YamlNode& node = NewNode(event);
    node.kind = kind;
    if (open_.size() >= kMaxDepth) return node.Error("lists and maps nest too deeply");
    weight_ += kNodeWeight;
    open_.push_back({{&node}, std::string(anchor)});
    return absl::OkStatus();
  }

  absl::Status Close() {
    const OpenTree closed = std::move(open_.back());
    open_.pop_back();
    if (closed.tree.node->kind == YamlNode::Kind::kMap) RETURN_IF_ERROR(Pair(*closed.tree.node));
    return Attach(closed.tree, closed.anchor);
  }

  absl::Status Attach(Tree tree, std::string_view anchor) {
    if (weight_ > kMaxWeight) return tree.node->Error("the file holds too many values");
    if (!anchor.empty()) anchors_[std::string(anchor)] = tree;
    if (open_.empty()) {
      if (!tree.node->is_null()) file_.documents.push_back(tree.node);
      return absl::OkStatus();
    }
    Tree& parent = open_.back().tree;
    parent.node->items.push_back(tree.node);
    parent.weight += tree.weight;
    parent.depth = std::max(parent.depth, tree.depth + 1);
    return absl::OkStatus();
  }

  // Turns a map's items, which are keys and values in turn, into its entries.
  static absl::Status Pair(YamlNode& map) {
    std::unordered_set<std::string_view> keys;
    std::vector<const YamlNode*> merged;
    for (size_t at = 0; at + 1 < map.items.size(); at += 2) {
      const YamlNode *key = map.items[at], *value = map.items[at + 1];
      if (key->kind != YamlNode::Kind::kScalar) {
        return key->Error("a key must be text", "quote text that starts with { or [");
      }
      if (key->text == "<<" && key->style == YamlNode::Style::kPlain) {
        if (value->kind != YamlNode::Kind::kList) merged.push_back(value);
        merged.insert(merged.end(), value->items.begin(), value->items.end());
      } else if (keys.insert(key->text).second) {
        map.entries.push_back({key, value});
      } else {
        return key->Error(fmt::format("the key \"{}\" is given twice", Printable(key->text)));
      }
    }
    map.items = {};
    for (const YamlNode* other : merged) {
      if (other->kind != YamlNode::Kind::kMap) return other->Error("<< merges only maps");
      for (const YamlNode::Entry& entry : other->entries) {
        if (keys.insert(entry.key->text).second) map.entries.push_back(entry);
      }
    }
    return keys.size() > kMaxKeys ? map.Error("the map has too many keys") : absl::OkStatus();
  }

  YamlFile& file_;
  std::vector<OpenTree> open_;
  std::map<std::string, Tree> anchors_;
  size_t weight_ = 0;
};

std::string_view LikelyCause(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if (text.starts_with("```") || has("\n```")) return "remove the Markdown fence (```)";
  if (has("\n\t")) return "indent with spaces, not tabs";
  if (has(":\u00a0") || has("\n\u00a0")) return "replace no-break spaces (U+00A0) with plain ones";
  return R"(check the indentation, and quote text that has ": " or starts with {)";
}

absl::Status SyntaxError(const yaml_parser_t& parser, const YamlFile& file) {
  YamlNode place{.line = static_cast<int>(parser.problem_mark.line) + 1,
                 .column = static_cast<int>(parser.problem_mark.column) + 1,
                 .file = &file};
  const std::string_view problem = parser.problem != nullptr ? parser.problem : "out of memory";
  if (parser.error == YAML_READER_ERROR) {
    const auto before = std::string_view(file.text).substr(0, parser.problem_offset);
    place.line = static_cast<int>(std::count(before.begin(), before.end(), '\n')) + 1;
    place.column = static_cast<int>(before.size() - (before.rfind('\n') + 1)) + 1;
    return place.Error(fmt::format("not YAML text: {}", problem), "save the file as UTF-8");
  }
  return place.Error(fmt::format("not valid YAML: {}", problem), LikelyCause(file.text));
}

}  // namespace

absl::StatusOr<std::unique_ptr<YamlFile>> ParseYaml(std::string path, std::string_view bytes) {
  auto file = std::make_unique<YamlFile>();
  file->path = std::move(path);
  file->text = DecodeText(bytes);

  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) return absl::ResourceExhaustedError("out of memory");
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> owner(&parser, yaml_parser_delete);
  yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(file->text.data()),
                               file->text.size());
  TreeBuilder builder(*file);
  for (bool ended = false; !ended;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return SyntaxError(parser, *file);
    ended = event.type == YAML_STREAM_END_EVENT;
    const absl::Status taken = builder.Take(event);
    yaml_event_delete(&event);
    RETURN_IF_ERROR(taken);
  }
  return file;
}

absl::StatusOr<std::string> ReadYamlBytes(const std::string& path) {
  const auto failure = [&](std::string_view cause) {
    return absl::InvalidArgumentError(fmt::format("{}: {}", Printable(path), cause));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (file == nullptr) return failure(std::strerror(errno));
  std::string bytes;
  char buffer[1 << 14];
  while (const size_t count = std::fread(buffer, 1, sizeof(buffer), file.get())) {
    bytes.append(buffer, count);
    if (bytes.size() > kMaxFileBytes) return failure("too large for a rule or config file");
  }
  if (std::ferror(file.get()) != 0) return failure(std::strerror(errno));
  return bytes;
}

absl::StatusOr<std::unique_ptr<YamlFile>> ReadYaml(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadYamlBytes(path));
  return ParseYaml(path, bytes);
}

}  // namespace proflint
