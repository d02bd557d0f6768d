#pragma once

#include <array>

#include "engine/model/vocabulary.h"
#include "proflint/vocabulary.hpp"

namespace proflint {

using sdk::Bottleneck;
using sdk::Workload;

// Where the time of the steps goes, and which part of it bounds them.
struct Bound {
  double operator[](Cause cause) const { return shares[static_cast<size_t>(cause)]; }

  Bottleneck bottleneck = Bottleneck::kUnset;
  double share = 0;  // Of the step, that the bottleneck takes.
  std::array<double, kCauseCount> shares{};
  double host_to_device_share = 0;  // A part of Cause::kDeviceCopy.
};

}  // namespace proflint
