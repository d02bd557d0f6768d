// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <cstdint>
#include <string_view>

#include "proflint/timeline.hpp"

namespace proflint::sdk::detail {

// The accelerator that was busiest in the steady steps. It needs the view `devices`.
struct Accelerator {
  static Accelerator Of(const Run& run);

  bool nvidia = false;
  bool tpu = false;
  bool has_matrix_units = false;  // It multiplies 16-bit matrices far faster than 32-bit ones.
  bool has_tf32 = false;          // NVIDIA's from Ampere on, which also have bfloat16.
  int64_t multiprocessors = 0;
  int used = 0;  // How many accelerators had work.
};

inline constexpr int64_t kVolta = 7, kAmpere = 8;

// For profiles that do not give the compute capability. 0 is unknown.
inline int64_t NvidiaGenerationOfKernels(const Timeline& timeline) {
  if (!timeline.Names({"*ampere_*", "sm8*_xmma*", "sm9*_xmma*", "*cutlass_80_*"}).empty())
    return kAmpere;
  return timeline.Names({"*volta_*", "turing_*"}).empty() ? 0 : kVolta;
}

inline Accelerator Accelerator::Of(const Run& run) {
  const Table devices = run.View("devices");
  const Column busy = devices["busy_ns"];
  Accelerator device;
  if (devices.rows() == 0) return device;
  size_t busiest = 0;
  for (size_t row = 0; row < devices.rows(); ++row) {
    device.used += busy.Int(row) > 0;
    if (busy.Int(row) > busy.Int(busiest)) busiest = row;
  }
  const Timeline& timeline = Timeline::Of(run);
  const std::string_view name = devices["name"].Text(busiest);
  device.tpu = devices["type"].Text(busiest) == "tpu";
  device.multiprocessors = devices["multiprocessors"].Int(busiest);
  const bool amd = Matches(name, {"*AMD*", "*Radeon*", "*Instinct*", "*gfx*"}) ||
                   !timeline.Names({"hip*Launch*", "Cijk_*"}).empty();
  device.nvidia = !amd && devices["type"].Text(busiest) == "gpu";
  int64_t generation = device.nvidia ? devices["compute_major"].Int(busiest) : 0;
  if (device.nvidia && generation == 0) generation = NvidiaGenerationOfKernels(timeline);
  // The GTX 16 series has Turing's compute capability, but no Tensor Cores.
  const bool lacks_units = Matches(name, {"*GTX*", "*Radeon RX*"});
  device.has_matrix_units = device.tpu || ((generation >= kVolta || amd) && !lacks_units);
  device.has_tf32 = generation >= kAmpere;
  return device;
}

}  // namespace proflint::sdk::detail
