#pragma once

#include "proflint/impl/interval_lists.hpp"
#include "proflint/intervals.hpp"

namespace proflint::sdk {

PROFLINT_DEFINE Intervals::Intervals(std::vector<Interval> intervals) {
  TakeUnited(impl::Unite(std::move(intervals)));
}

PROFLINT_DEFINE void Intervals::TakeUnited(std::vector<Interval> parts) {
  parts_ = std::move(parts);
  int64_t length_ns = 0;
  for (size_t first = 0; first + kPartsInBlock <= parts_.size(); first += kPartsInBlock) {
    length_ns += impl::Length<Interval>(std::span(parts_).subspan(first, kPartsInBlock));
    lengths_.push_back(length_ns);
  }
}

PROFLINT_DEFINE int64_t Intervals::LengthBefore(size_t part) const {
  const size_t blocks = part / kPartsInBlock, first = blocks * kPartsInBlock;
  return (blocks > 0 ? lengths_[blocks - 1] : 0) +
         impl::Length<Interval>(std::span(parts_).subspan(first, part - first));
}

PROFLINT_DEFINE int64_t Intervals::length_ns() const { return LengthBefore(parts_.size()); }

PROFLINT_DEFINE std::span<const Interval> Intervals::Touching(Interval window) const {
  return impl::Touching<Interval>(parts_, window);
}

PROFLINT_DEFINE int64_t Intervals::Overlap(Interval window) const {
  const std::span<const Interval> rest = impl::EndingAfter<Interval>(parts_, window.start_ns);
  if (rest.size() <= kPartsInBlock || rest[kPartsInBlock].start_ns >= window.end_ns) {
    return impl::Overlap(rest.first(std::min(rest.size(), kPartsInBlock)), window);
  }
  const size_t first = parts_.size() - rest.size(),
               last = first + impl::Touching(rest, window).size() - 1;
  const auto inside = [&](size_t part) {
    return impl::Overlap<Interval>({&parts_[part], 1}, window);
  };
  return inside(first) + LengthBefore(last) - LengthBefore(first + 1) + inside(last);
}

PROFLINT_DEFINE Intervals operator|(const Intervals& a, const Intervals& b) {
  Intervals both;
  both.TakeUnited(impl::Unite<Interval>(a.parts_, b.parts_));
  return both;
}

PROFLINT_DEFINE Intervals operator&(const Intervals& a, const Intervals& b) {
  Intervals common;
  common.TakeUnited(impl::Intersect<Interval>(a.parts_, b.parts_));
  return common;
}

PROFLINT_DEFINE Intervals operator-(const Intervals& a, const Intervals& b) {
  Intervals rest;
  rest.TakeUnited(impl::Subtract<Interval>(a.parts_, b.parts_));
  return rest;
}

}  // namespace proflint::sdk
