#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Where a noisy series moves. docs/gate.md gives the method.
namespace proflint {

struct Move {
  bool is_creep = false;
  // A jump comes with the value `first`, which equals `last`. A creep goes from one to the other.
  size_t first = 0, last = 0;
  size_t earliest = 0, latest = 0;  // Where else a jump may be, given the noise.
  // The values from `begin` to `first`, and from `last` to `end`, are at its two levels.
  size_t begin = 0, end = 0;
  double before = 0, after = 0;
};

struct Course {
  std::vector<Move> moves;     // In order.
  std::vector<double> levels;  // For each value, what it would be with no noise.
  double noise = 0;            // The usual distance of a value from that, as a share.
};

inline constexpr size_t kFewestValues = 6;

// `values` are above 0. With too few, there is no move and no measure of noise.
Course FindCourse(std::span<const double> values);

}  // namespace proflint
