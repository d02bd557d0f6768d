#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "engine/readers/json/json_value.h"

namespace proflint {

// The keys of `args` that are read. No other reaches the profile.
enum class Arg : uint8_t {
  // These make an event's details.
  kDims,
  kTypes,
  kScalars,
  kStrides,
  kGrid,
  kBlock,
  kBytes,
  kCollective,
  kInElements,
  kOutElements,
  kElementType,
  kGroup,
  kGroupSize,
  kSourceMemory,
  kTargetMemory,
  // These do not.
  kCorrelation,
  kExternalId,
  kSequence,
  kDevice,
  kStream,
  kRegisters,
  kDirection,
  kCallStack,
  kModules,
  kOther,
};

// One event's `args`, by key. Reused from event to event, so that it costs no clearing.
class EventArgs {
 public:
  void Assign(std::span<const JsonMember> args);

  JsonValue operator[](Arg arg) const {
    const auto place = static_cast<size_t>(arg);
    return (present_ >> place & 1) != 0 ? values_[place] : JsonValue();
  }
  bool has_details() const { return (present_ & ((1U << int{kFirstPlain}) - 1)) != 0; }

 private:
  static constexpr auto kFirstPlain = static_cast<uint8_t>(Arg::kCorrelation);
  std::array<JsonValue, static_cast<size_t>(Arg::kOther) + 1> values_;
  uint32_t present_ = 0;
};

// A number from 0 that fits an int.
std::optional<int> SmallCount(JsonValue value);

}  // namespace proflint
