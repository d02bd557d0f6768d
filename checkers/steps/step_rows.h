#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "proflint/sdk.hpp"

// Compares two sets of a profile's steps.
namespace proflint::checkers::steps {

using namespace sdk;

// Of the view `steps`, ascending.
using Rows = std::vector<size_t>;

inline Rows SteadyRows(const Timeline& timeline) {
  Rows rows;
  for (size_t row = 0; row < timeline.steps().size(); ++row) {
    if (timeline.steps()[row].steady) rows.push_back(row);
  }
  return rows;
}

inline int64_t MedianOf(const Column& column, const Rows& rows) {
  std::vector<int64_t> values;
  values.reserve(rows.size());
  for (const size_t row : rows) values.push_back(column.Int(row));
  return Median(std::move(values));
}

inline Cause CauseThatGrew(const Table& steps, const Rows& usual, const Rows& slow) {
  Cause grown = Cause::kOther;
  int64_t most_ns = 0;
  for (auto code = static_cast<int>(Cause::kDeviceCompute); code <= static_cast<int>(Cause::kOther);
       ++code) {
    const auto cause = static_cast<Cause>(code);
    const Column column = steps[(std::string(NameOf(cause)) + "_ns").c_str()];
    int64_t growth_ns = -MedianOf(column, usual) * static_cast<int64_t>(slow.size());
    for (const size_t row : slow) growth_ns += column.Int(row);
    if (growth_ns > most_ns) grown = cause;
    most_ns = std::max(most_ns, growth_ns);
  }
  return grown;
}

inline std::string InWords(Cause cause) {
  std::string words(NameOf(cause));
  std::ranges::replace(words, '_', ' ');
  return words;
}

// Whether these operators get more tensor elements in the slow steps than in the usual ones.
inline bool HasLargerInputs(const EventSet& ops, const Rows& usual, const Rows& slow) {
  if (!ops.timeline().facts().has_shapes) return false;
  Shapes shapes(ops.timeline());
  std::vector<double> elements(ops.timeline().steps().size());
  for (const Event op : ops) {
    for (const Shape& shape : shapes.Of(op)) elements[op.step()] += Elements(shape);
  }
  const auto median = [&](Rows rows) {
    std::ranges::sort(rows, {}, [&](size_t row) { return elements[row]; });
    return elements[rows[rows.size() / 2]];
  };
  return median(slow) > median(usual);
}

}  // namespace proflint::checkers::steps
