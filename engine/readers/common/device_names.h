#pragma once

#include <string_view>

#include "engine/model/vocabulary.h"

// What a reader asks about a device's calls and copies while it reads. These compare text, so call
// them once for each distinct name.
namespace proflint {

// `cudaMemcpy_v3020`, `cudaLaunchKernel_ptsz` and `cuMemAlloc_v2` without their suffixes.
std::string_view StripRuntimeVersion(std::string_view name);

// The role of a call into a runtime, with or without a version suffix.
Role RuntimeCallRole(std::string_view name);

// kHostToDevice, kDeviceToHost or kDeviceToDevice, from `HtoD`, `H2D`, `HostToDevice` and so on.
Role CopyRole(std::string_view name);

}  // namespace proflint
