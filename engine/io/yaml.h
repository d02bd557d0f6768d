#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace proflint {

struct YamlFile;

// Aliases are resolved and `<<` is merged. A tree is shallow and small even with its aliases
// spelt out, so it is safe to walk by recursion.
struct YamlNode {
  enum class Kind : uint8_t { kScalar, kList, kMap };
  enum class Style : uint8_t { kPlain, kQuoted, kBlock };
  struct Entry {
    const YamlNode* key;  // A scalar.
    const YamlNode* value;
  };

  Kind kind = Kind::kScalar;
  Style style = Style::kPlain;
  int line = 1;
  int column = 1;
  const YamlFile* file = nullptr;
  std::string text;
  std::vector<const YamlNode*> items;
  std::vector<Entry> entries;

  bool is_null() const;
  // The value of a map's key; null if it has none.
  const YamlNode* Find(std::string_view key) const;
  // "FILE:LINE:COLUMN", of the node or of one byte of its text.
  std::string Place(std::optional<size_t> offset = {}) const;
  absl::Status Error(std::string_view message, std::string_view help = {},
                     std::optional<size_t> offset = {}) const;
};

struct YamlFile {
  std::string path;
  std::string text;  // As UTF-8, with \n for each line end.
  std::deque<YamlNode> nodes;
  std::vector<const YamlNode*> documents;  // Empty ones are left out.
};

absl::StatusOr<std::unique_ptr<YamlFile>> ParseYaml(std::string path, std::string_view bytes);
absl::StatusOr<std::string> ReadYamlBytes(const std::string& path);
absl::StatusOr<std::unique_ptr<YamlFile>> ReadYaml(const std::string& path);

// `did you mean "x"?`, else a list of the candidates if they are few.
std::string Suggest(std::string_view word, std::span<const std::string> candidates);
// The message, and under it a line of help if there is any.
absl::Status ErrorWithHelp(std::string_view message, std::string_view help);

// Reads nodes and keeps the first mistake, so that a parser checks once, at its end. An absent or
// null node reads as empty.
class YamlReader {
 public:
  const absl::Status& status() const { return status_; }
  void Update(const absl::Status& status) { status_.Update(status); }
  void Fail(const YamlNode& node, std::string_view message, std::string_view help = {});

  // Fails unless `node` is a map with only these keys, or ones that start with "x-".
  bool Keys(const YamlNode& node, std::string_view what, std::span<const std::string_view> keys);
  bool Keys(const YamlNode& node, std::string_view what,
            std::initializer_list<std::string_view> keys) {
    return Keys(node, what, std::span(keys.begin(), keys.size()));
  }
  // Fails, and gives null, if the map lacks the key or its value is empty.
  const YamlNode* Required(const YamlNode& map, std::string_view what, std::string_view key);

  // Without the white space around it.
  std::string Text(const YamlNode* node);
  bool Flag(const YamlNode* node, bool if_absent);
  // One of `choices`, in any case.
  std::string Choice(const YamlNode* node, std::string_view what,
                     std::span<const std::string> choices);
  // A list's items. Any other node counts as a list of itself.
  std::vector<const YamlNode*> Items(const YamlNode* node);
  std::span<const YamlNode::Entry> Entries(const YamlNode* node);

 private:
  absl::Status status_;
};

}  // namespace proflint
