#include "engine/base/string_pool.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "engine/base/text.h"

namespace proflint {
namespace {

constexpr size_t kSmallestBlock = 256;
constexpr size_t kLargestBlock = 64 << 10;

size_t HashOf(std::string_view text) { return std::hash<std::string_view>()(text); }

}  // namespace

StringPool::StringPool() : entries_{{"", 0}} {}

StringId StringPool::Intern(std::string_view text) {
  if (text.empty()) return kNoString;
  const size_t hash = HashOf(text);
  if (const StringId known = Find(text, hash); known != kNoString) return known;
  if (!IsValidUtf8(text)) return Intern(ToValidUtf8(text));

  const auto id = static_cast<StringId>(entries_.size());
  entries_.push_back({Store(text), text.size()});
  index_.Add(hash, id);
  return id;
}

StringId StringPool::Find(std::string_view text) const { return Find(text, HashOf(text)); }

StringId StringPool::Find(std::string_view text, size_t hash) const {
  return index_.Find(hash, [&](StringId id) { return (*this)[id] == text; }).value_or(kNoString);
}

const char* StringPool::Store(std::string_view text) {
  if (free_.size() <= text.size()) {
    // Blocks start small, since a job of many ranks has many small pools.
    const size_t usual = std::clamp(64 * entries_.size(), kSmallestBlock, kLargestBlock);
    const size_t size = std::max(usual, text.size() + 1);
    free_ = {blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get(), size};
  }
  char* stored = free_.data();
  std::memcpy(stored, text.data(), text.size());
  stored[text.size()] = '\0';
  free_ = free_.subspan(text.size() + 1);
  return stored;
}

}  // namespace proflint
