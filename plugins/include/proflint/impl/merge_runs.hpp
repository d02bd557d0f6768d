#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace proflint::sdk::impl {

// A stable sort that costs little on what profilers write: a few long sorted runs.
template <typename T>
void MergeRuns(std::span<T> items, auto before) {
  std::vector<size_t> edges = {0};
  for (size_t at = 1; at < items.size(); ++at) {
    if (before(items[at], items[at - 1])) edges.push_back(at);
  }
  edges.push_back(items.size());
  const size_t runs = edges.size() - 1;
  for (size_t width = 1; width < runs; width *= 2) {
    for (size_t run = 0; run + width < runs; run += 2 * width) {
      std::inplace_merge(items.begin() + edges[run], items.begin() + edges[run + width],
                         items.begin() + edges[std::min(run + 2 * width, runs)], before);
    }
  }
}

}  // namespace proflint::sdk::impl
