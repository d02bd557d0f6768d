#include "engine/base/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "proflint/statistics.hpp"

namespace proflint {

double Mean(std::span<const double> values) {
  return values.empty() ? 0 : std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double Percentile(std::vector<double> values, double share) {
  return sdk::Percentile(std::move(values), share);
}

double LeastMean(std::vector<double> values) {
  const auto count = static_cast<double>(values.size());
  std::erase_if(values, [](double value) { return value <= 0; });
  return values.empty() ? 0 : std::ranges::min(values) * static_cast<double>(values.size()) / count;
}

double StandardDeviation(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double mean = Mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double RobustDeviation(std::vector<double> values) {
  constexpr double kDeviationsPerMad = 1.4826;
  const double median = Median(values);
  for (double& value : values) value = std::abs(value - median);
  return kDeviationsPerMad * Median(std::move(values));
}

}  // namespace proflint
