// Copies between the host and a device.
#pragma once

#include <optional>
#include <utility>

#include "proflint/sdk.hpp"

namespace proflint::checkers::transfer {

using namespace sdk;

inline bool IsToDevice(Event copy) { return copy.role() == Role::kHostToDevice; }

// None if the whole profile is one step: then loading weights cannot be told from a step's copies.
inline EventSet SteadyCopies(const Timeline& timeline) {
  if (timeline.facts().step_origin == "whole") return EventSet(timeline);
  return (timeline.Steady(Role::kHostToDevice) | timeline.Steady(Role::kDeviceToHost))
      .Where([](Event copy) { return copy.on_device(); });
}

// Some runtimes give the size only on the call that asked for the copy.
inline std::optional<int64_t> SizeOf(Event copy, const Column& bytes) {
  for (const Event each : {copy, copy.launcher()}) {
    const bool counts = each == copy || (each && each.role() == Role::kCopyCall);
    if (counts && !bytes.IsNull(each.id())) return bytes.Int(each.id());
  }
  return std::nullopt;
}

// Both are empty if no size is known.
struct Traffic {
  std::optional<double> bytes_per_step, bytes_per_second;
};

inline Traffic TrafficOf(const EventSet& copies) {
  const Column sizes = copies.timeline().Column("bytes");
  double bytes = 0, time_ns = 0;
  for (const Event copy : copies) {
    const std::optional<int64_t> size = SizeOf(copy, sizes);
    bytes += static_cast<double>(size.value_or(0));
    time_ns += size ? static_cast<double>(copy.dur_ns()) : 0;
  }
  if (time_ns <= 0) return {};
  return {bytes / copies.timeline().steady_steps(), 1e9 * bytes / time_ns};
}

// While no kernel runs. A copy beside a collective costs nothing more.
inline Intervals ExposedCopyTime(const EventSet& copies) {
  const EventSet collectives = copies.timeline().All(Role::kCollective);
  return ExposedTime(copies) -
         collectives.Where([](Event each) { return each.on_device(); }).Time();
}

// The wording follows the direction that takes more time; each kind of copy is a row of evidence.
inline Finding DescribeCopies(const EventSet& copies, Saving saving) {
  Finding finding = Describe(copies, std::move(saving));
  const bool to_device = 2 * copies.Where(IsToDevice).TotalNs() >= copies.TotalNs();
  finding.variant = to_device ? "upload" : "download";
  const std::vector<Group> kinds = GroupByName(copies);
  for (size_t row = 0; row < finding.evidence.size(); ++row) {
    const Traffic traffic = TrafficOf(kinds[row].events);
    finding.evidence[row].push_back({"bytes", traffic.bytes_per_step});
    finding.evidence[row].push_back({"rate_bytes_per_second", traffic.bytes_per_second});
  }
  return finding;
}

}  // namespace proflint::checkers::transfer
