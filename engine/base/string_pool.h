#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/base/id_index.h"

namespace proflint {

using StringId = uint32_t;
inline constexpr StringId kNoString = 0;

// Laid out for the plugin ABI, which hands a pool's entries out without a copy.
struct PooledString {
  const char* data;  // Followed by a zero byte.
  size_t size;
};

// Stores each distinct string once. Text never moves. Not safe to fill from several threads.
class StringPool {
 public:
  StringPool();

  // The empty string is kNoString, which tables show as NULL. Bytes that are not UTF-8 become
  // U+FFFD here, so no later stage meets them.
  StringId Intern(std::string_view text);
  // kNoString if the text was never interned.
  StringId Find(std::string_view text) const;

  std::string_view operator[](StringId id) const { return {entries_[id].data, entries_[id].size}; }
  size_t size() const { return entries_.size(); }
  // Valid until the next Intern.
  std::span<const PooledString> entries() const { return entries_; }

 private:
  StringId Find(std::string_view text, size_t hash) const;
  const char* Store(std::string_view text);

  std::vector<PooledString> entries_;
  IdIndex index_;
  std::vector<std::unique_ptr<char[]>> blocks_;
  std::span<char> free_;
};

}  // namespace proflint
