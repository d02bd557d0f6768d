#pragma once

#include "proflint/impl/interval_lists.hpp"
#include "proflint/intervals.hpp"

namespace proflint::sdk {

PROFLINT_DEFINE Intervals::Intervals(std::vector<Interval> intervals)
    : parts_(impl::Unite(std::move(intervals))) {}

PROFLINT_DEFINE int64_t Intervals::length_ns() const { return impl::Length<Interval>(parts_); }

PROFLINT_DEFINE std::span<const Interval> Intervals::Touching(Interval window) const {
  return impl::Touching<Interval>(parts_, window);
}

PROFLINT_DEFINE int64_t Intervals::Overlap(Interval window) const {
  return impl::Overlap<Interval>(parts_, window);
}

PROFLINT_DEFINE Intervals operator|(const Intervals& a, const Intervals& b) {
  Intervals both;
  both.parts_ = impl::Unite<Interval>(a.parts_, b.parts_);
  return both;
}

PROFLINT_DEFINE Intervals operator&(const Intervals& a, const Intervals& b) {
  Intervals common;
  common.parts_ = impl::Intersect<Interval>(a.parts_, b.parts_);
  return common;
}

PROFLINT_DEFINE Intervals operator-(const Intervals& a, const Intervals& b) {
  Intervals rest;
  rest.parts_ = impl::Subtract<Interval>(a.parts_, b.parts_);
  return rest;
}

}  // namespace proflint::sdk
