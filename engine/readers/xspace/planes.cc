#include "engine/readers/xspace/planes.h"

#include <algorithm>
#include <list>
#include <optional>

#include "engine/base/status.h"
#include "engine/readers/xspace/device_plane.h"
#include "engine/readers/xspace/host_thread.h"
#include "engine/readers/xspace/line_queue.h"

namespace proflint::xspace {
namespace {

// Untouched pages cost nothing, and growing would copy every column.
void Reserve(Events& events, size_t count) {
  const auto reserve = [count](auto&... columns) { (columns.reserve(count), ...); };
  reserve(events.start_ns, events.dur_ns, events.correlation, events.name, events.kind, events.role,
          events.track, events.details, events.launcher, events.sequence, events.scope,
          events.frame);
}

Meaning MeaningOf(const Novelty& novelty, const Plane& plane, HloModules& modules,
                  Profile& profile) {
  Stats stats(plane.stat_names);
  stats.AddDefaults(novelty.event, kEventStatField);
  stats.AddDefaults(novelty.metadata, kMetadataStatField);
  const EventDescription event = {BytesField(novelty.metadata, kMetadataNameField),
                                  BytesField(novelty.metadata, kMetadataDisplayNameField), stats};
  if (plane.kind == PlaneKind::kHost) return MeaningOnHost(event, modules, profile);
  if (plane.kind == PlaneKind::kGpu) return MeaningOnGpu(event, modules, profile);
  return MeaningOnTpu(event, profile);
}

// The plane's next line, with the meanings of all its spans filled.
DecodedLine& NextLine(LineQueue& lines, const Plane& plane, HloModules& modules, Reading& reading) {
  DecodedLine& line = lines.Next();
  reading.damaged_events += line.damaged_events;
  reading.aggregated_events += line.aggregated_events;
  for (Novelty& novelty : line.novelties) {
    const Meaning& meaning = novelty.meaning = MeaningOf(novelty, plane, modules, reading.profile);
    reading.framework = std::max(reading.framework, meaning.framework);
    if (meaning.program != nullptr) {
      reading.program_starts.push_back({novelty.start_ns, meaning.program});
    }
  }
  return line;
}

}  // namespace

absl::Status ReadPlanes(const InputFile& file, const Outline& outline, int threads,
                        HloModules& modules, Reading& reading) {
  constexpr int64_t kMostEvents = 1'000'000'000;
  int64_t events = 0;
  // What a host event means depends on whether there is any device.
  for (const Plane& plane : outline.planes) {
    for (const Line& line : plane.lines) events += line.events;
    if (plane.kind != PlaneKind::kHost && !plane.lines.empty()) {
      reading.profile.devices.push_back(DeviceOf(plane));
    }
  }
  if (events > kMostEvents) {
    return absl::ResourceExhaustedError("holds over a billion events; record fewer steps");
  }
  Reserve(reading.profile.events, std::min(events, kMostReservedEvents));

  LineQueue lines(outline);
  RETURN_IF_ERROR(lines.Start(file, threads));
  std::list<AllocatorUse> allocators;
  int32_t devices = 0;
  for (const Plane& plane : outline.planes) {
    if (plane.lines.empty()) continue;
    std::optional<DevicePlane> device;
    if (plane.kind != PlaneKind::kHost) device.emplace(plane.kind, devices++, reading);
    for (const Line& line : plane.lines) {
      DecodedLine& decoded = NextLine(lines, plane, modules, reading);
      if (device) device->Read(line, decoded);
      const TrackId thread = device ? kNone : ReadHostThread(line, decoded, reading);
      for (AllocatorUse& use : decoded.allocators) use.thread = thread;
      allocators.splice(allocators.end(), decoded.allocators);
    }
    if (device) device->Finish();
  }
  AddMemorySamples(allocators, reading.profile);
  return lines.status();
}

}  // namespace proflint::xspace
