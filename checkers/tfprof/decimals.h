#pragma once

#include <array>
#include <cstdio>
#include <string>

namespace proflint::checkers {

// As tfprof prints a number.
inline std::string TwoDecimals(double number) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.2f", number);
  return text.data();
}

}  // namespace proflint::checkers
