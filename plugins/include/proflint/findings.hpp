#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "proflint/plugin.hpp"
#include "proflint/savings.hpp"
#include "proflint/timeline.hpp"

namespace proflint::sdk {

// How many of a kind a finding lists.
inline constexpr size_t kListed = 3;

// A finding with a saving and its claims. Its values are `time_ns`, the claimed time in each step,
// and `time_share`. It stops at warning if the saving is assumed or there is one steady step.
Finding Describe(const Timeline& timeline, Saving saving);
// The same about some events, with their place, their scope, and their costliest names as evidence.
// It adds the value `calls`, for each step, and also stops at warning if there is a single event.
Finding Describe(const EventSet& events, Saving saving);

// Adds values for the rule's wording.
void AddValues(Finding& finding, Row values);
// A count over the steady steps, for each of them: whole if it is, or large, and else to a tenth.
Value CountPerStep(const Timeline& timeline, size_t count);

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

struct Group {
  std::string key;  // The same across runs and ranks, so it is fit for Finding::subject.
  EventSet events;
};
// These give the group with the most time first.
std::vector<Group> GroupBy(const EventSet& events, const std::function<std::string(Event)>& key);
std::vector<Group> GroupByName(const EventSet& events);
// By the user's function; with no stack by scope, named range or outermost operator.
std::vector<Group> GroupByCallSite(const EventSet& events);

// Evidence: `name`, `calls` and `time_ns` in each step, of the first few groups.
std::vector<Row> TopGroups(const std::vector<Group>& groups);
inline std::vector<Row> TopNames(const EventSet& events) { return TopGroups(GroupByName(events)); }
// Evidence: `name`, `step`, `start_ns` and `dur_ns` of the few longest events.
std::vector<Row> LongestRows(const EventSet& events);

// "a", "a and b", or "a, b, c and 2 more".
std::string ListInWords(const std::vector<std::string>& items);

}  // namespace proflint::sdk
