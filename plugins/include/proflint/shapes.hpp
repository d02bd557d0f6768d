#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "proflint/timeline.hpp"

namespace proflint::sdk {

using Shape = std::vector<int64_t>;

// One for each argument of `[[8,4],[2]]`. A list of tensors, which nests deeper, is no tensor.
std::vector<Shape> ParseShapes(std::string_view json);
// 0 for what is no tensor, or has no dimensions. A double, since a file's sizes may overflow.
double Elements(const Shape& shape);
// "8 x 512 x 512".
std::string Spell(const Shape& shape);

// Reads the column `shapes`, `strides` or `output_shapes`, parsing each distinct text once.
class Shapes {
 public:
  explicit Shapes(const Timeline& timeline, const char* column = "shapes")
      : column_(timeline.Column(column)) {}

  // One for each argument; none if they were not recorded, or `event` is none.
  const std::vector<Shape>& Of(Event event);
  // That of one argument; empty if there is no such.
  const Shape& Of(Event event, size_t argument);
  // The elements of its largest argument.
  double Largest(Event event);

 private:
  Column column_;
  std::unordered_map<int64_t, std::vector<Shape>> parsed_;
  std::vector<Shape> no_shapes_;
  Shape no_shape_;
};

}  // namespace proflint::sdk
