#pragma once

#include <string>
#include <vector>

#include "engine/model/profile.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/json/chrome_trace.h"

namespace proflint {

// Fills a profile from a trace whose producer is unknown. It takes the meaning of a thread or an
// event only from conventions that several producers share.
class TraceCollector {
 public:
  static constexpr std::string_view kPhases = "XBEbeM";

  explicit TraceCollector(Profile& profile) : profile_(profile) {}

  void AddEvent(const TraceEvent& event);
  // Threads may be named after their events, so only this adds to the profile's timeline.
  void Finish();

 private:
  struct Line {
    std::string process_id, name;
    bool asynchronous = false;
  };

  TrackId LineOf(const TraceEvent& event, bool asynchronous);
  Event Convert(const TraceEvent& event, TrackId line);
  TrackId AddTrack(const Line& line);

  Profile& profile_;
  std::vector<Line> lines_;
  StringMap<TrackId> line_places_;
  StringMap<std::string> process_names_;
  StringMap<int32_t> device_places_;
  std::vector<Event> events_;  // `track` is a place in `lines_`.
  int64_t incomplete_ = 0;
};

}  // namespace proflint
