#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace proflint {

// Finds which of many patterns a text matches, in one pass over it. Kernel names run to thousands
// of characters, and a profile may have 100,000 of them. Patterns are borrowed.
class PatternSet {
 public:
  void AddGlob(std::string_view glob, int id);
  // Matches anywhere, in any case. After a `^` it must start a word of the text: `^dgemm` is in
  // cublasDgemm, and not in GroupedGemm.
  void AddWord(std::string_view word, int id);

  // Appends the ids of the patterns that match, in no order and possibly more than once.
  void Match(std::string_view text, std::vector<int>& ids) const;

 private:
  struct Pattern {
    std::string_view literal;  // Every match holds it, if in another case.
    std::string_view glob;     // Empty for a word.
    bool starts_word = false;
    int id = 0;
    uint32_t next = 0;  // In the same bucket, counted from 1.
  };

  void Add(Pattern pattern);

  absl::flat_hash_map<std::string_view, std::vector<int>> whole_;
  std::vector<Pattern> indexed_;
  std::vector<uint32_t> buckets_;   // By the start of the literal; counted from 1.
  std::vector<Pattern> unindexed_;  // Their literals are too short.
};

}  // namespace proflint
