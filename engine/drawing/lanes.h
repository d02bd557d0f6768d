#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/drawing/lane.h"
#include "engine/views/views.h"

namespace proflint {

// The tracks that tell most, from top to bottom: the threads that drive steps and launch work, the
// streams, and then other threads.
struct TrackChoice {
  std::vector<TrackId> tracks;
  size_t left_out = 0;
};
TrackChoice ChooseTracks(const Views& views, size_t most);

// Sorts events into the lanes of those tracks. A thread has one for Python, one for ranges and
// operators, and one for its calls of the device's runtime.
class LaneSorter {
 public:
  LaneSorter(const Profile& profile, std::span<const TrackId> tracks);

  void Add(EventId event, Interval time);
  // Those that have a box.
  std::vector<Lane> Finish() &&;

 private:
  const Profile& profile_;
  std::vector<int32_t> first_lane_;  // By track; kNone if it is not drawn.
  std::vector<Lane> lanes_;
};

Lane::Part PartOf(const Profile& profile, EventId event);
// "GPU 0".
std::string DeviceTitle(const Device& device);
// "GPU 0 stream 7", or a thread's name.
std::string TrackTitle(const Profile& profile, TrackId track);
// "Python", "operators" or "runtime calls"; empty for a stream.
std::string_view NameOf(Lane::Part part);

// The events that run during `time`, as they were recorded.
std::vector<Lane> RecordedLanes(const Profile& profile, std::span<const TrackId> tracks,
                                Interval time);
Lane CauseLane(const Views& views);
Lane PlainLane(std::span<const Interval> times);

}  // namespace proflint
