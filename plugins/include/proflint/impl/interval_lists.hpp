// The arithmetic behind Intervals, which the engine uses too. `I` has `start_ns` and `end_ns`.
// A united list is in time order, with none empty and no two touching.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "proflint/impl/merge_runs.hpp"

namespace proflint::sdk::impl {

// `next` starts no earlier than the last of `united`.
template <typename I>
void Append(std::vector<I>& united, I next) {
  if (next.end_ns <= next.start_ns) return;
  if (!united.empty() && next.start_ns <= united.back().end_ns) {
    united.back().end_ns = std::max(united.back().end_ns, next.end_ns);
  } else {
    united.push_back(next);
  }
}

// Drops empty intervals, and joins each one that starts within the one before it. In place: there
// can be millions, and fresh pages cost more than the work itself.
template <typename I>
void JoinNeighbours(std::vector<I>& parts) {
  size_t kept = 0;
  for (const I next : parts) {
    if (next.end_ns <= next.start_ns) continue;
    I* const last = kept > 0 ? &parts[kept - 1] : nullptr;
    if (last != nullptr && last->start_ns <= next.start_ns && next.start_ns <= last->end_ns) {
      last->end_ns = std::max(last->end_ns, next.end_ns);
    } else {
      parts[kept++] = next;
    }
  }
  parts.resize(kept);
}

// The union of any intervals.
template <typename I>
std::vector<I> Unite(std::vector<I> parts) {
  // Events nest, and come in time order on each track, so this leaves little to sort.
  JoinNeighbours(parts);
  MergeRuns(std::span(parts), [](const I& a, const I& b) { return a.start_ns < b.start_ns; });
  JoinNeighbours(parts);
  if (parts.size() < parts.capacity() / 4) parts.shrink_to_fit();
  return parts;
}

template <typename I>
int64_t Length(std::span<const I> parts) {
  int64_t sum = 0;
  for (const I& part : parts) sum += part.end_ns - part.start_ns;
  return sum;
}

// The rest take united lists.

template <typename I>
std::span<const I> EndingAfter(std::span<const I> parts, int64_t time_ns) {
  const auto ended = [&](const I& part) { return part.end_ns <= time_ns; };
  return {std::partition_point(parts.begin(), parts.end(), ended), parts.end()};
}

template <typename I>
std::span<const I> Touching(std::span<const I> parts, I window) {
  parts = EndingAfter(parts, window.start_ns);
  const auto started = [&](const I& part) { return part.start_ns < window.end_ns; };
  return {parts.begin(), std::partition_point(parts.begin(), parts.end(), started)};
}

template <typename I>
int64_t Overlap(std::span<const I> parts, I window) {
  if (window.end_ns <= window.start_ns) return 0;
  int64_t sum = 0;
  for (const I& part : EndingAfter(parts, window.start_ns)) {
    if (part.start_ns >= window.end_ns) break;
    sum += std::min(part.end_ns, window.end_ns) - std::max(part.start_ns, window.start_ns);
  }
  return sum;
}

template <typename I>
std::vector<I> Unite(std::span<const I> a, std::span<const I> b) {
  std::vector<I> both;
  both.reserve(a.size() + b.size());
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool from_a = j == b.size() || (i < a.size() && a[i].start_ns <= b[j].start_ns);
    Append(both, from_a ? a[i++] : b[j++]);
  }
  return both;
}

template <typename I>
std::vector<I> Intersect(std::span<const I> a, std::span<const I> b) {
  if (a.size() > b.size()) std::swap(a, b);
  std::vector<I> common;
  const auto add = [&](const I& left, const I& right) {
    Append(common, I{std::max(left.start_ns, right.start_ns), std::min(left.end_ns, right.end_ns)});
  };
  // Searching pays when a few intervals meet a whole timeline's.
  if (a.size() * 16 < b.size()) {
    for (const I& few : a) {
      for (const I& part : Touching(b, few)) add(few, part);
    }
    return common;
  }
  common.reserve(a.size() + b.size());
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    add(a[i], b[j]);
    ++(a[i].end_ns < b[j].end_ns ? i : j);
  }
  return common;
}

template <typename I>
std::vector<I> Subtract(std::span<const I> a, std::span<const I> b) {
  if (a.empty()) return {};
  b = Touching(b, I{a.front().start_ns, a.back().end_ns});
  std::vector<I> rest;
  // Room that stays unused costs nothing, while growing leaves holes in the heap.
  rest.reserve(a.size() + b.size());
  size_t first = 0;
  for (I part : a) {
    while (first < b.size() && b[first].end_ns <= part.start_ns) ++first;
    for (size_t j = first; j < b.size() && b[j].start_ns < part.end_ns; ++j) {
      Append(rest, I{part.start_ns, b[j].start_ns});
      part.start_ns = b[j].end_ns;
    }
    Append(rest, part);
  }
  return rest;
}

}  // namespace proflint::sdk::impl
