#pragma once

#include <span>
#include <vector>

#include "engine/model/finding.h"
#include "engine/views/views.h"

namespace proflint {

// Cuts small pictures out of a rank's timeline, for a snapshot to keep.
class Slicer {
 public:
  explicit Slicer(const Views& views);

  // The stretch that best shows `claims`, which must not be empty.
  TimelineSlice Around(std::span<const Interval> claims) const;

 private:
  const Profile& profile_;
  std::vector<TrackId> tracks_;
};

}  // namespace proflint
