#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace proflint::sdk {

// `share` is from 0 to 1. Between two values it interpolates, and rounds if they are integers.
// It is 0 of no values.
template <typename T>
T Percentile(std::vector<T> values, double share) {
  if (values.empty()) return 0;
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(values.begin(), below, values.end());
  const double onwards = place - std::floor(place);
  if (onwards == 0) return *below;
  const double between =
      std::lerp(static_cast<double>(*below),
                static_cast<double>(*std::min_element(below + 1, values.end())), onwards);
  return static_cast<T>(std::is_integral_v<T> ? std::round(between) : between);
}

template <typename T>
T Median(std::vector<T> values) {
  return Percentile(std::move(values), 0.5);
}

}  // namespace proflint::sdk
