#include "engine/io/yaml.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

// A place in a file's text that knows its line and column.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  bool ended() const { return at_ >= text_.size(); }
  char peek() const { return text_[at_]; }
  void Advance() {
    const char passed = text_[at_++];
    if (passed == '\n') {
      ++line;
      column = 1;
    } else if (ended() || (peek() & 0xC0) != 0x80) {
      ++column;
    }
  }
  void MoveTo(int to_line, int to_column) {
    while (!ended() && (line < to_line || (line == to_line && column < to_column))) Advance();
  }

  int line = 1;
  int column = 1;

 private:
  std::string_view text_;
  size_t at_ = 0;
};

}  // namespace

bool YamlNode::is_null() const {
  return kind == Kind::kScalar && style == Style::kPlain &&
         (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
}

const YamlNode* YamlNode::Find(std::string_view key) const {
  for (const Entry& entry : entries) {
    if (entry.key->text == key) return entry.value;
  }
  return nullptr;
}

std::string YamlNode::Place(std::optional<size_t> offset) const {
  int at_line = line, at_column = column;
  if (offset && *offset < text.size()) {
    // Quotes, indentation and folding only add characters or change white space, so the visible
    // characters of the text appear in the file in the same order.
    Cursor cursor(file->text);
    cursor.MoveTo(style == Style::kBlock ? line + 1 : line, style == Style::kBlock ? 1 : column);
    for (size_t at = 0; at <= *offset; ++at) {
      if (absl::ascii_isspace(text[at])) continue;
      while (!cursor.ended() && cursor.peek() != text[at]) cursor.Advance();
      if (cursor.ended()) return Place();
      at_line = cursor.line;
      at_column = cursor.column;
      cursor.Advance();
    }
  }
  return fmt::format("{}:{}:{}", Printable(file->path), at_line, at_column);
}

absl::Status YamlNode::Error(std::string_view message, std::string_view help,
                             std::optional<size_t> offset) const {
  return ErrorWithHelp(fmt::format("{}: {}", Place(offset), message), help);
}

absl::Status ErrorWithHelp(std::string_view message, std::string_view help) {
  constexpr size_t kLongest = 600;
  std::string text = Printable(Shorten(message, kLongest));
  if (!help.empty()) text += "\n  help: " + Printable(Shorten(help, kLongest));
  return absl::InvalidArgumentError(text);
}

std::string Suggest(std::string_view word, std::span<const std::string> candidates) {
  constexpr size_t kFew = 24;
  if (const std::string nearest = NearestName(word, candidates); !nearest.empty()) {
    return fmt::format("did you mean \"{}\"?", nearest);
  }
  if (candidates.empty() || candidates.size() > kFew) return "";
  return "use one of: " + absl::StrJoin(candidates, ", ");
}

void YamlReader::Fail(const YamlNode& node, std::string_view message, std::string_view help) {
  if (status_.ok()) status_ = node.Error(message, help);
}

bool YamlReader::Keys(const YamlNode& node, std::string_view what,
                      std::span<const std::string_view> keys) {
  const auto names = [&] { return std::vector<std::string>(keys.begin(), keys.end()); };
  if (node.kind != YamlNode::Kind::kMap) {
    Fail(node, fmt::format("{} must be a map", what),
         "its keys are: " + absl::StrJoin(names(), ", "));
    return false;
  }
  for (const auto& [key, value] : node.entries) {
    if (key->text.starts_with("x-") ||
        std::find(keys.begin(), keys.end(), key->text) != keys.end()) {
      continue;
    }
    Fail(*key, fmt::format("unknown key \"{}\" in {}", key->text, what),
         Suggest(key->text, names()));
    return false;
  }
  return true;
}

const YamlNode* YamlReader::Required(const YamlNode& map, std::string_view what,
                                     std::string_view key) {
  const YamlNode* value = map.Find(key);
  const bool blank = value != nullptr && value->kind == YamlNode::Kind::kScalar &&
                     absl::StripAsciiWhitespace(value->text).empty();
  if (value != nullptr && !value->is_null() && !blank) return value;
  Fail(map, fmt::format("{} needs {}\"{}\"", what, value != nullptr ? "a value for " : "", key));
  return nullptr;
}

std::string YamlReader::Text(const YamlNode* node) {
  if (node == nullptr || node->is_null()) return "";
  if (node->kind != YamlNode::Kind::kScalar) {
    Fail(*node, "expected text", "quote text that starts with { or [, or has \": \" in it");
  }
  return std::string(absl::StripAsciiWhitespace(node->text));
}

bool YamlReader::Flag(const YamlNode* node, bool if_absent) {
  if (node == nullptr || node->is_null()) return if_absent;
  const std::string word = absl::AsciiStrToLower(Text(node));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off") Fail(*node, "expected true or false");
  return false;
}

std::string YamlReader::Choice(const YamlNode* node, std::string_view what,
                               std::span<const std::string> choices) {
  if (node == nullptr || node->is_null()) return "";
  std::string word = absl::AsciiStrToLower(Text(node));
  if (std::find(choices.begin(), choices.end(), word) != choices.end()) return word;
  Fail(*node, fmt::format("\"{}\" is not {}", node->text, what), Suggest(word, choices));
  return "";
}

std::vector<const YamlNode*> YamlReader::Items(const YamlNode* node) {
  if (node == nullptr || node->is_null()) return {};
  return node->kind == YamlNode::Kind::kList ? node->items : std::vector{node};
}

std::span<const YamlNode::Entry> YamlReader::Entries(const YamlNode* node) {
  if (node == nullptr || node->is_null()) return {};
  if (node->kind != YamlNode::Kind::kMap) Fail(*node, "expected a map of NAME: VALUE");
  return node->entries;
}

}  // namespace proflint
