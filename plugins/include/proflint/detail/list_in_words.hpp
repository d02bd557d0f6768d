// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "proflint/findings.hpp"

namespace proflint::sdk::detail {

// "a", "a and b", or "a, b, c and 2 more".
inline std::string ListInWords(const std::vector<std::string>& items) {
  std::string text;
  for (size_t at = 0; at < std::min(items.size(), kListed); ++at) {
    if (at > 0) text += at + 1 == items.size() ? " and " : ", ";
    text += items[at];
  }
  if (items.size() > kListed) text += " and " + std::to_string(items.size() - kListed) + " more";
  return text;
}

}  // namespace proflint::sdk::detail
