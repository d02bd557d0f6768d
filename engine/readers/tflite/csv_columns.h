#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace proflint::tflite_reader {

// Where a CSV holds benchmark_model's columns, after someone has moved them or added others.
class MovedColumns {
 public:
  // Empty unless `line` is a header whose columns stand otherwise than the tool writes them.
  static std::optional<MovedColumns> FromHeader(std::string_view line);

  // The header or a row, with just the tool's columns in the tool's order.
  std::string Restore(std::string_view line) const;

 private:
  char separator_ = ',';
  std::vector<size_t> places_;
};

}  // namespace proflint::tflite_reader
