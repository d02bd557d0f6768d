#pragma once

#include <cstddef>
#include <functional>

namespace proflint {

// Calls `work` with each index below `count`, on up to `threads` threads, this one included. An
// exception from `work` is thrown again here.
void ForEachInParallel(size_t count, int threads, const std::function<void(size_t)>& work);

// The threads that each of `count` tasks may use when `threads` are shared among them.
inline int ThreadsForEach(size_t count, int threads) {
  return count >= static_cast<size_t>(threads) ? 1 : threads / static_cast<int>(count);
}

}  // namespace proflint
