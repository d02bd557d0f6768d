#pragma once

#include "engine/model/profile.h"

namespace proflint {

// Recorded times are repaired where they cannot be true. Those of a rule's case are meant as
// written.
enum class Times : uint8_t { kRecorded, kWritten };

// Within a track, only events of one layer nest in each other.
inline constexpr int kLayers = 3;
inline int LayerOf(Kind kind) {
  return kind == Kind::kPython ? 1 : kind == Kind::kOverhead ? 2 : 0;
}

// Turns a reader's events into a timeline. The registry calls it once for each profile.
//
// Afterwards times count from the earliest event. Events are ordered by track, with a track's
// Python calls after its other events and the profiler's overhead last, and then by start with the
// longer first; so the descendants of an event are the rows that follow it. `parent`, `self_ns`,
// `launcher`, `scope` and `frame` are filled, and memory samples and step marks are in time order.
void FinishTimeline(Profile& profile, Times times = Times::kRecorded, int threads = 1);

// The part of that which orders and nests events, for a repair that has changed their times.
void OrderTimeline(Profile& profile, int threads = 1);

// Of the events of a finished track that nest with those of `kind`, the last to start by `time_ns`;
// or kNone. Whatever ran at that time is this event or one of its ancestors. A guess in `near` only
// makes it faster.
EventId LastStarted(const Events& events, TrackId track, Kind kind, int64_t time_ns,
                    EventId near = kNone);

}  // namespace proflint
