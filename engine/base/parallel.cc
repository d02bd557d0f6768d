#include "engine/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace proflint {

void ForEachInParallel(size_t count, int threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  for (size_t started = 1; started < std::min<size_t>(threads, count); ++started) {
    // Where no thread can be had, the default policy runs it on this one.
    others.push_back(std::async(take_turns));
  }
  take_turns();
  for (std::future<void>& other : others) other.get();
}

}  // namespace proflint
