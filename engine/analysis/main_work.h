#pragma once

#include <cstdint>
#include <vector>

#include "engine/model/profile.h"

namespace proflint {

// The host thread that runs the job's loop; or else the busiest track. kNone with no events.
TrackId MainTrack(const Profile& profile);

// What the main thread issued, in order: its outermost operators, or else its kernels and copies,
// or else its innermost ranges. Steps are looked for in this, and measured against it.
class MainWork {
 public:
  // What it issued while `compiling` is left out, since only some steps have that.
  MainWork(const Profile& profile, const Intervals& compiling);

  TrackId track() const { return track_; }
  size_t size() const { return work_.size(); }
  // From 0 to 1: how much of the forward operators of all threads are its own.
  double share() const { return share_; }
  // One for each piece. All versions of a compiled region have one name.
  std::vector<StringId> Names() const;

  // How many pieces were issued before this time.
  size_t Before(int64_t time_ns) const;
  size_t In(Interval time) const { return Before(time.end_ns) - Before(time.start_ns); }
  // On the host.
  int64_t start_ns(size_t at) const { return start_ns_[at]; }
  int64_t end_ns(size_t at) const;
  // When this piece and all before it were done, on the device too.
  int64_t done_ns(size_t at) const { return done_ns_[at]; }

 private:
  const Profile& profile_;
  TrackId track_ = kNone;
  double share_ = 1;
  std::vector<EventId> work_;
  std::vector<int64_t> start_ns_, done_ns_;
};

}  // namespace proflint
