#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

namespace proflint::sdk::impl {

// Merges two neighbouring sorted runs, with room for the first. std::inplace_merge and
// std::stable_sort would do, but Clang warns inside those of libstdc++ 12.
template <typename Iterator, typename T>
void MergeNeighbours(Iterator first, Iterator middle, const Iterator& last, std::vector<T>& room,
                     auto before) {
  room.assign(first, middle);
  for (auto kept = room.begin(); kept != room.end(); ++first) {
    *first = middle != last && before(*middle, *kept) ? *middle++ : *kept++;
  }
}

// A stable sort that costs little on what profilers write: a few long sorted runs.
template <typename T>
void MergeRuns(std::span<T> items, auto before) {
  std::vector<size_t> edges = {0};
  for (size_t at = 1; at < items.size(); ++at) {
    if (before(items[at], items[at - 1])) edges.push_back(at);
  }
  edges.push_back(items.size());
  const size_t runs = edges.size() - 1;
  const auto after = [&](const T& a, const T& b) { return before(b, a); };
  std::vector<T> room;
  for (size_t width = 1; width < runs; width *= 2) {
    for (size_t run = 0; run + width < runs; run += 2 * width) {
      const auto first = items.begin() + edges[run], middle = items.begin() + edges[run + width];
      const auto last = items.begin() + edges[std::min(run + 2 * width, runs)];
      if (middle - first <= last - middle) {
        MergeNeighbours(first, middle, last, room, before);
      } else {
        MergeNeighbours(std::reverse_iterator(last), std::reverse_iterator(middle),
                        std::reverse_iterator(first), room, after);
      }
    }
  }
}

}  // namespace proflint::sdk::impl
