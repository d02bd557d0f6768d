// Patterns for whole names, in which `*` stands for any text: {"my_op", "my_lib::*", "*gemm*"}.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace proflint::sdk {

using Patterns = std::initializer_list<std::string_view>;

inline bool Matches(std::string_view name, std::string_view pattern) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return name == pattern;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  name.remove_prefix(star);
  while (true) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return name.ends_with(pattern);
    const size_t found = name.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + star);
  }
}

inline bool Matches(std::string_view name, Patterns patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [name](std::string_view pattern) { return Matches(name, pattern); });
}

// Whether a cell of a `tags` column has the tag.
inline bool HasTag(std::string_view tags, std::string_view tag) {
  while (!tags.empty()) {
    const std::string_view word = tags.substr(0, tags.find(' '));
    if (word == tag) return true;
    tags.remove_prefix(std::min(word.size() + 1, tags.size()));
  }
  return false;
}

}  // namespace proflint::sdk
