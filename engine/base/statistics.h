#pragma once

#include <span>
#include <vector>

// Each gives 0 for no values.
namespace proflint {

double Mean(std::span<const double> values);
// `share` is from 0 to 1; between two values it interpolates.
double Percentile(std::vector<double> values, double share);
inline double Median(std::vector<double> values) { return Percentile(std::move(values), 0.5); }
// The mean, had each value that is above 0 been the least of those.
double LeastMean(std::vector<double> values);
// Of a sample.
double StandardDeviation(std::span<const double> values);
// The standard deviation that the median absolute deviation implies, which outliers do not move.
double RobustDeviation(std::vector<double> values);

}  // namespace proflint
