#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "proflint/plugin.hpp"

namespace proflint::sdk {

inline int64_t Length(Interval interval) { return interval.end_ns - interval.start_ns; }

// A set of instants, kept as intervals in time order, none empty and no two touching.
class Intervals {
 public:
  Intervals() = default;
  // The union of any intervals.
  explicit Intervals(std::vector<Interval> intervals);
  explicit Intervals(Interval interval) : Intervals(std::vector<Interval>{interval}) {}

  bool empty() const { return parts_.empty(); }
  size_t size() const { return parts_.size(); }
  auto begin() const { return parts_.begin(); }
  auto end() const { return parts_.end(); }
  const Interval& front() const { return parts_.front(); }
  const Interval& back() const { return parts_.back(); }
  std::vector<Interval> Release() && { return std::move(parts_); }

  int64_t length_ns() const;
  bool Contains(int64_t time_ns) const { return !Touching({time_ns, time_ns + 1}).empty(); }
  // The intervals that share time with `window`, whole.
  std::span<const Interval> Touching(Interval window) const;
  // The length of the part inside `window`. It costs two searches, however long that is.
  int64_t Overlap(Interval window) const;

  friend Intervals operator|(const Intervals& a, const Intervals& b);
  friend Intervals operator&(const Intervals& a, const Intervals& b);
  friend Intervals operator-(const Intervals& a, const Intervals& b);

 private:
  static constexpr size_t kPartsInBlock = 32;

  void TakeUnited(std::vector<Interval> parts);
  int64_t LengthBefore(size_t part) const;

  std::vector<Interval> parts_;
  std::vector<int64_t> lengths_;  // Up to the end of each whole block of parts.
};

}  // namespace proflint::sdk
