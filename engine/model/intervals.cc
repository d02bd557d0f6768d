#include "engine/model/intervals.h"

#include <algorithm>

#include "engine/base/merge_runs.h"

namespace proflint {
namespace {

// `next` starts no earlier than the last of `united`.
void Append(Intervals& united, Interval next) {
  if (next.end_ns <= next.start_ns) return;
  if (!united.empty() && next.start_ns <= united.back().end_ns) {
    united.back().end_ns = std::max(united.back().end_ns, next.end_ns);
  } else {
    united.push_back(next);
  }
}

}  // namespace

Intervals Unite(std::vector<Interval> intervals) {
  MergeRuns(std::span(intervals), [](Interval a, Interval b) { return a.start_ns < b.start_ns; });
  // In place: there can be millions, and fresh pages cost more than the work itself.
  size_t kept = 0;
  for (const Interval next : intervals) {
    if (next.end_ns <= next.start_ns) continue;
    if (kept > 0 && next.start_ns <= intervals[kept - 1].end_ns) {
      intervals[kept - 1].end_ns = std::max(intervals[kept - 1].end_ns, next.end_ns);
    } else {
      intervals[kept++] = next;
    }
  }
  intervals.resize(kept);
  if (kept < intervals.capacity() / 4) intervals.shrink_to_fit();
  return intervals;
}

Intervals Unite(std::span<const Interval> a, std::span<const Interval> b) {
  Intervals united;
  united.reserve(a.size() + b.size());
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool from_a = j == b.size() || (i < a.size() && a[i].start_ns <= b[j].start_ns);
    Append(united, from_a ? a[i++] : b[j++]);
  }
  return united;
}

Intervals Intersect(std::span<const Interval> a, std::span<const Interval> b) {
  Intervals common;
  common.reserve(a.size() + b.size());
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    Append(common, Common(a[i], b[j]));
    ++(a[i].end_ns < b[j].end_ns ? i : j);
  }
  return common;
}

Intervals Subtract(std::span<const Interval> a, std::span<const Interval> b) {
  Intervals left;
  left.reserve(a.size() + b.size());
  size_t first = 0;
  for (Interval rest : a) {
    while (first < b.size() && b[first].end_ns <= rest.start_ns) ++first;
    for (size_t j = first; j < b.size() && b[j].start_ns < rest.end_ns; ++j) {
      Append(left, {rest.start_ns, b[j].start_ns});
      rest.start_ns = b[j].end_ns;
    }
    Append(left, rest);
  }
  return left;
}

int64_t Length(std::span<const Interval> intervals) {
  int64_t length = 0;
  for (const Interval& interval : intervals) length += interval.dur_ns();
  return length;
}

std::span<const Interval> EndingAfter(std::span<const Interval> intervals, int64_t time_ns) {
  const auto ended = [&](const Interval& each) { return each.end_ns <= time_ns; };
  return {std::partition_point(intervals.begin(), intervals.end(), ended), intervals.end()};
}

int64_t Overlap(std::span<const Interval> intervals, Interval window) {
  int64_t length = 0;
  for (const Interval& each : EndingAfter(intervals, window.start_ns)) {
    if (each.start_ns >= window.end_ns) break;
    length += Common(each, window).dur_ns();
  }
  return length;
}

}  // namespace proflint
