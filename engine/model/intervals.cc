#include "engine/model/intervals.h"

#include "proflint/impl/interval_lists.hpp"

namespace proflint {

Intervals Unite(std::vector<Interval> intervals) { return sdk::impl::Unite(std::move(intervals)); }

Intervals Unite(std::span<const Interval> a, std::span<const Interval> b) {
  return sdk::impl::Unite(a, b);
}

Intervals Intersect(std::span<const Interval> a, std::span<const Interval> b) {
  return sdk::impl::Intersect(a, b);
}

Intervals Subtract(std::span<const Interval> a, std::span<const Interval> b) {
  return sdk::impl::Subtract(a, b);
}

int64_t Length(std::span<const Interval> intervals) { return sdk::impl::Length(intervals); }

std::span<const Interval> EndingAfter(std::span<const Interval> intervals, int64_t time_ns) {
  return sdk::impl::EndingAfter(intervals, time_ns);
}

int64_t Overlap(std::span<const Interval> intervals, Interval window) {
  return sdk::impl::Overlap(intervals, window);
}

}  // namespace proflint
