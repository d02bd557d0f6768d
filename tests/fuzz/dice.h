#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

namespace proflint::fuzz {

// Random choices, which favour the numbers that break arithmetic.
class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  size_t Below(size_t count) { return random_() % count; }
  bool OneIn(size_t count) { return Below(count) == 0; }
  const auto& OneOf(const auto& items) { return items[Below(items.size())]; }
  std::string Word(std::initializer_list<std::string_view> words) {
    return std::string(words.begin()[Below(words.size())]);
  }

  int64_t Integer() {
    static constexpr auto kEdges = std::to_array<int64_t>(
        {0, 1, -1, -2, INT32_MAX, INT32_MIN, UINT32_MAX, int64_t{1} << 32, (int64_t{1} << 50) - 1,
         (int64_t{1} << 51) - 1, int64_t{1} << 53, INT64_MAX / 1000, INT64_MIN / 1000,
         int64_t{1} << 62, INT64_MAX, INT64_MIN});
    return OneIn(3) ? static_cast<int64_t>(random_() >> Below(64)) : OneOf(kEdges);
  }
  std::string Numeral() {
    return OneIn(5) ? Word({"1e308", "-1e308", "1e-320", "1e999", "0.0001", "NaN", "null"})
                    : std::to_string(Integer());
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace proflint::fuzz
