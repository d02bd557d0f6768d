// Where in the user's code or model some events are.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proflint/plugin.hpp"
#include "proflint/timeline.hpp"

namespace proflint::sdk {

// The innermost frame of the user's own code, from this row of `code` outwards. No file if none.
Location UserLocation(const Timeline& timeline, int32_t frame);
// That of the events; where they differ, the one with the most time.
Location UserLocation(const EventSet& events);
// The innermost scope that holds most of the events' time, or else the named range around them.
std::string ScopeOf(const EventSet& events);

// The self time of Python calls within some time, by frame.
struct FrameTime {
  int32_t frame = kNone;
  int64_t self_ns = 0;
};
// What foreground threads ran during `time`, the most first.
std::vector<FrameTime> PythonTime(const Timeline& timeline, const Intervals& time);
// The user's function that accounts for the most of it, with the libraries that it calls.
Location UserLocation(const Timeline& timeline, const std::vector<FrameTime>& frames);

}  // namespace proflint::sdk
