#pragma once

#include <string_view>
#include <vector>

#include "engine/model/profile.h"

// What vendors publish about their accelerators.
namespace proflint {

// For each second. Zero is unknown, or no hardware for the type.
struct Peaks {
  double float_ops = 0;
  double bytes = 0;
};

// What the device can do at best in `precision`, a value of Detail::kPrecision: from its vendor's
// figures for dense arithmetic, or else from the profile.
Peaks PeaksOf(const Device& device, std::string_view precision);

// As the columns of `devices` describe them. Empty is unknown.
struct Architecture {
  std::string_view vendor;
  std::string_view matrix_precisions;
};

// For each device: by its name, its compute capability, or else the names of calls and kernels.
std::vector<Architecture> ArchitecturesOf(const Profile& profile);

}  // namespace proflint
