#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/value.h"

namespace proflint {

// Writes JSON in the order of the calls. The result is also inert inside an HTML <script>, on a
// terminal and in a CI log.
class JsonWriter {
 public:
  // Containers nested deeper than `open_depth` stay on one line.
  explicit JsonWriter(size_t open_depth = 0) : open_depth_(open_depth) {}

  JsonWriter& Object() { return Begin('{', '}'); }
  JsonWriter& Array() { return Begin('[', ']'); }
  JsonWriter& Object(std::string_view key) { return Key(key).Object(); }
  JsonWriter& Array(std::string_view key) { return Key(key).Array(); }
  JsonWriter& End();

  JsonWriter& Key(std::string_view key);
  template <typename T>
  JsonWriter& Set(std::string_view key, const T& value) {
    return Key(key).Add(value);
  }
  // Empty text is null.
  JsonWriter& SetOrNull(std::string_view key, std::string_view text);

  JsonWriter& Null() { return Literal("null"); }
  JsonWriter& Add(bool value) { return Literal(value ? "true" : "false"); }
  JsonWriter& Add(std::integral auto value) { return Literal(std::to_string(value)); }
  JsonWriter& Add(double value);  // Null unless it is finite.
  JsonWriter& Add(std::string_view text);
  JsonWriter& Add(const std::string& text) { return Add(std::string_view(text)); }
  JsonWriter& Add(const char* text) { return Add(std::string_view(text)); }
  JsonWriter& Add(const Value& value);
  JsonWriter& Add(const Row& row);
  template <typename T>
  JsonWriter& Add(const std::optional<T>& value) {
    return value ? Add(*value) : Null();
  }
  template <typename T>
  JsonWriter& Add(const std::vector<T>& items) {
    Array();
    for (const T& item : items) Add(item);
    return End();
  }

  // Hands over what was written since the last call. A whole document ends with a line break.
  std::string Take();

 private:
  JsonWriter& Begin(char opener, char closer);
  JsonWriter& Literal(std::string_view text);

  size_t open_depth_;
  std::string out_;
  std::string closers_;
  bool empty_ = true;  // Of the innermost container.
  bool after_key_ = false;
};

}  // namespace proflint
