#include "engine/readers/chrome/trace_collector.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/readers/common/messages.h"
#include "engine/readers/common/user_ranges.h"

namespace proflint {
namespace {

// TensorFlow and XLA name a device's process "/device:GPU:0", or with "/stream:7" after it.
// Empty for the host, and for TensorFlow 1's "/job:.../device:GPU:0", which holds the launches.
std::string_view DeviceIn(std::string_view process) {
  for (const std::string_view mark : {"/device:GPU:", "/device:TPU:"}) {
    const size_t at = process.find(mark);
    if (at == std::string_view::npos || Contains(process, "/task:")) continue;
    return process.substr(at, process.find_first_not_of("0123456789", at + mark.size()) - at);
  }
  return {};
}

// A device's other lines repeat this work by module, scope or step.
bool HoldsDeviceWork(std::string_view process, std::string_view thread) {
  if (Contains(process, "/stream:")) return !Contains(process, "/stream:all");
  if (Contains(process, "/memcpy")) return true;
  return Contains(process, "TPU") ? thread == "XLA Ops" : thread.starts_with("Stream");
}

}  // namespace

TrackId TraceCollector::LineOf(const TraceEvent& event, bool asynchronous) {
  const std::string_view tid = asynchronous ? "asynchronous" : event.tid.Unquoted();
  const auto [found, is_new] =
      line_places_.try_emplace(fmt::format("{}\n{}", event.pid.Unquoted(), tid), lines_.size());
  if (is_new) {
    lines_.push_back({std::string(event.pid.Unquoted()),
                      asynchronous ? "asynchronous ranges" : fmt::format("thread {}", tid),
                      asynchronous});
  }
  return found->second;
}

Event TraceCollector::Convert(const TraceEvent& event, TrackId line) {
  const std::string name = event.name.Text();
  Event range = {.start_ns = *event.start_ns,
                 .dur_ns = event.dur_ns.value_or(0),
                 .name = profile_.strings.Intern(name.empty() ? "unnamed range" : name),
                 .kind = Kind::kAnnotation,
                 .track = line};
  if (event.category.Unquoted() == "Op") {
    range.kind = Kind::kOp;
    range.scope = profile_.scopes.InternPath(event.Arg("name").Text(), profile_.strings);
  } else if (!event.Arg("hlo_op").absent()) {
    range.kind = Kind::kOp;
  } else if (!event.Arg("step_num").absent()) {
    range.role = Role::kStep;
  }
  return range;
}

void TraceCollector::AddEvent(const TraceEvent& event) {
  if (event.phase == 'M') {
    const std::string_view about = event.name.Unquoted();
    if (about == "thread_name") lines_[LineOf(event, false)].name = event.Arg("name").Text();
    if (about == "process_name") {
      process_names_[std::string(event.pid.Unquoted())] = event.Arg("name").Text();
    }
    return;
  }
  if (!event.start_ns || !(event.dur_ns >= 0)) {
    ++incomplete_;
    return;
  }
  events_.push_back(Convert(event, LineOf(event, /*asynchronous=*/event.phase == 'b')));
}

TrackId TraceCollector::AddTrack(const Line& line) {
  const std::string& process = process_names_[line.process_id];
  Track track = {.name = process.empty() ? line.name : process + ": " + line.name,
                 .background = line.asynchronous,
                 .nests = !line.asynchronous};
  if (const std::string_view device = DeviceIn(process); !device.empty()) {
    if (!HoldsDeviceWork(process, line.name)) return kNone;
    const auto [place, is_new] =
        device_places_.try_emplace(std::string(device), profile_.devices.size());
    if (is_new) {
      profile_.devices.push_back(
          {.number = place->second, .type = Contains(device, "TPU") ? "tpu" : "gpu"});
    }
    track.device = place->second;
  }
  profile_.tracks.push_back(std::move(track));
  return static_cast<TrackId>(profile_.tracks.size() - 1);
}

void TraceCollector::Finish() {
  std::vector<std::optional<TrackId>> tracks(lines_.size());
  bool from_tensorflow_1 = false;
  for (Event& event : events_) {
    std::optional<TrackId>& track = tracks[event.track];
    if (!track) track = AddTrack(lines_[event.track]);
    if (*track == kNone) continue;
    event.track = *track;
    from_tensorflow_1 |= event.scope != kNone;
    if (profile_.tracks[*track].device != kNone) {
      event.kind = Kind::kKernel;
      event.role = Role::kUnset;
    }
    profile_.events.Add(event);
  }
  MarkStepsFromRanges(profile_);
  MarkWaitingRanges(profile_);

  const bool from_xspace = std::ranges::any_of(
      process_names_, [](const auto& entry) { return Contains(entry.second, "/host:"); });
  if (from_tensorflow_1) {
    profile_.framework = "tensorflow";
    Diagnose(
        profile_, Severity::kWarning,
        "is a TensorFlow 1 timeline, which says little; for full advice, pass the graph and the "
        "RunMetadata that it was made from");
  } else if (from_xspace) {
    Diagnose(profile_, Severity::kWarning,
             "is a trace that JAX or TensorFlow derived for viewing; for full advice, pass the "
             ".xplane.pb file beside it");
  } else {
    Diagnose(
        profile_, Severity::kNote,
        "is a Chrome trace from a producer that proflint does not know, so only its ranges and "
        "steps were read");
  }
  if (incomplete_ > 0) {
    Diagnose(profile_, Severity::kWarning,
             fmt::format("left out {} event(s) with no start or no end", incomplete_));
  }
}

}  // namespace proflint
