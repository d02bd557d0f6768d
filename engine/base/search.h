#pragma once

#include <algorithm>
#include <cstddef>

namespace proflint {

// As std::partition_point, but fastest if the result is close to `near`. Searches in the order of
// time mostly end beside the one before, and a search of a whole column misses the cache each time.
template <typename Iterator>
Iterator PartitionPointNear(Iterator first, Iterator last, Iterator near, auto holds) {
  constexpr ptrdiff_t kClose = 16;
  if (near - first > kClose && holds(near[-kClose])) first = near - kClose;
  if (last - near > kClose && !holds(near[kClose])) last = near + kClose;
  return std::partition_point(first, last, holds);
}

}  // namespace proflint
