#include "engine/names/pattern_set.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "proflint/patterns.hpp"

namespace proflint {
namespace {

constexpr size_t kKeyLength = 3;
constexpr uint32_t kBucketCount = 1 << (4 * kKeyLength + 1);

// Of the last kKeyLength characters rolled in. Both cases of a letter have the same low bits.
uint32_t RollIn(uint32_t key, char next) { return ((key << 5) | (next & 31)) & 0x7FFF; }
uint32_t BucketOf(uint32_t key) { return (key ^ (key >> 13)) % kBucketCount; }

// After anything but a letter, or at a hump of CamelCase.
bool StartsWord(std::string_view text, size_t at) {
  if (at == 0 || !absl::ascii_isalpha(text[at - 1])) return true;
  return absl::ascii_isupper(text[at]) &&
         (absl::ascii_islower(text[at - 1]) ||
          (at + 1 < text.size() && absl::ascii_islower(text[at + 1])));
}

bool HoldsAt(std::string_view text, size_t at, std::string_view literal, bool starts_word) {
  const auto same = [](char a, char b) { return absl::ascii_tolower(a) == absl::ascii_tolower(b); };
  return text.size() - at >= literal.size() &&
         std::equal(literal.begin(), literal.end(), text.begin() + at, same) &&
         (!starts_word || StartsWord(text, at));
}

}  // namespace

void PatternSet::AddGlob(std::string_view glob, int id) {
  std::string_view longest;
  for (size_t start = 0; start < glob.size();) {
    const size_t end = std::min(glob.find('*', start), glob.size());
    if (end - start > longest.size()) longest = glob.substr(start, end - start);
    start = end + 1;
  }
  if (longest == glob) {
    whole_[glob].push_back(id);
  } else {
    Add({.literal = longest, .glob = glob, .id = id});
  }
}

void PatternSet::AddWord(std::string_view word, int id) {
  const bool starts_word = word.starts_with('^');
  Add({.literal = word.substr(starts_word ? 1 : 0), .starts_word = starts_word, .id = id});
}

void PatternSet::Add(Pattern pattern) {
  if (pattern.literal.size() < kKeyLength) return unindexed_.push_back(pattern);
  uint32_t key = 0;
  for (const char c : pattern.literal.substr(0, kKeyLength)) key = RollIn(key, c);
  buckets_.resize(kBucketCount);
  pattern.next = buckets_[BucketOf(key)];
  indexed_.push_back(pattern);
  buckets_[BucketOf(key)] = static_cast<uint32_t>(indexed_.size());
}

void PatternSet::Match(std::string_view text, std::vector<int>& ids) const {
  if (const auto found = whole_.find(text); found != whole_.end()) {
    ids.insert(ids.end(), found->second.begin(), found->second.end());
  }
  for (const Pattern& pattern : unindexed_) {
    bool matches = !pattern.glob.empty() && sdk::Matches(text, pattern.glob);
    for (size_t at = 0; pattern.glob.empty() && !matches && at < text.size(); ++at) {
      matches = HoldsAt(text, at, pattern.literal, pattern.starts_word);
    }
    if (matches) ids.push_back(pattern.id);
  }
  if (indexed_.empty()) return;

  std::vector<uint32_t> tried;  // A glob reads the whole text, so each gets one try.
  uint32_t key = 0;
  for (size_t end = 1; end <= text.size(); ++end) {
    key = RollIn(key, text[end - 1]);
    for (uint32_t next = end < kKeyLength ? 0 : buckets_[BucketOf(key)]; next != 0;) {
      const uint32_t place = next;
      const Pattern& pattern = indexed_[place - 1];
      next = pattern.next;
      if (!HoldsAt(text, end - kKeyLength, pattern.literal, pattern.starts_word) ||
          std::ranges::find(tried, place) != tried.end()) {
        continue;
      }
      tried.push_back(place);
      if (pattern.glob.empty() || sdk::Matches(text, pattern.glob)) ids.push_back(pattern.id);
    }
  }
}

}  // namespace proflint
