#include "engine/drawing/lanes.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "absl/strings/ascii.h"
#include "engine/analysis/main_work.h"
#include "engine/analysis/states.h"
#include "engine/analysis/step_plan.h"

namespace proflint {
namespace {

constexpr size_t kParts = static_cast<size_t>(Lane::Part::kDevice) + 1;

Tone ToneOfEvent(const Profile& profile, EventId id) {
  const Kind kind = profile.events.kind[id];
  const Role role = profile.events.role[id];
  if (IsDeviceWork(kind)) {
    const State state = StateOnDevice(kind, role);
    return state == State::kNothing ? Tone::kWait : ToneOf(kCauseOf[static_cast<size_t>(state)]);
  }
  switch (role) {
    case Role::kInput:
    case Role::kInputStage:
      return ToneOf(Cause::kInput);
    case Role::kCompile:
      return ToneOf(Cause::kCompile);
    case Role::kCheckpoint:
      return ToneOf(Cause::kOutput);
    case Role::kCollective:
    case Role::kCollectiveCall:
      return ToneOf(Cause::kCollective);
    case Role::kSync:
      return Tone::kWait;
    case Role::kCopyCall:
      return ToneOf(Cause::kDeviceCopy);
    case Role::kGc:
      return ToneOf(Cause::kOther);
    default:
      break;
  }
  if (kind == Kind::kPython) {
    const bool is_library = profile.details.Int(profile.events.details[id], Detail::kLibrary) == 1;
    return is_library ? Tone::kLibrary : Tone::kPython;
  }
  if (kind == Kind::kRuntime) return ToneOf(Cause::kLaunch);
  return kind == Kind::kOp && role != Role::kWrapper ? ToneOf(Cause::kHostCompute) : Tone::kRange;
}

}  // namespace

TrackChoice ChooseTracks(const Views& views, size_t most) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  struct Use {
    int64_t events = 0, work_ns = 0, launches = 0;
    bool drives = false;
  };
  std::vector<Use> uses(profile.tracks.size());
  int64_t launches = 0;
  for (EventId id = 0; id < events.size(); ++id) {
    Use& use = uses[events.track[id]];
    ++use.events;
    const Role role = events.role[id];
    if (IsWork(events.kind[id]) || role == Role::kCollective || role == Role::kInputStage) {
      use.work_ns += events.self_ns[id];
    }
    if (!IsDeviceWork(events.kind[id]) || events.launcher[id] == kNone) continue;
    ++uses[events.track[events.launcher[id]]].launches;
    ++launches;
  }
  for (const Step& step : views.steps().steps) {
    const TrackId driver = step.track;
    if (driver != kNone) uses[driver].drives = true;
  }
  if (std::ranges::none_of(uses, &Use::drives)) {
    if (const TrackId main = MainTrack(profile); main != kNone) uses[main].drives = true;
  }

  std::vector<TrackId> tracks;
  for (TrackId track = 0; track < std::ssize(uses); ++track) {
    if (uses[track].events > 0) tracks.push_back(track);
  }
  const auto place = [&](TrackId track) {
    constexpr int64_t kMostLaunchingThreads = 5;
    const Use& use = uses[track];
    const int32_t device = profile.tracks[track].device;
    const bool launches_much = kMostLaunchingThreads * use.launches > launches;
    const int group = device != kNone ? 2 : use.drives ? 0 : launches_much ? 1 : 3;
    return std::tuple(group, device, -use.work_ns, track);
  };
  // Each group gives its first track before any gives its second.
  std::ranges::sort(tracks, {}, place);
  std::vector<size_t> turns(uses.size());
  for (size_t at = 1; at < tracks.size(); ++at) {
    const auto [own, before] = std::pair(place(tracks[at]), place(tracks[at - 1]));
    const bool same =
        std::get<0>(own) == std::get<0>(before) && std::get<1>(own) == std::get<1>(before);
    turns[tracks[at]] = same ? turns[tracks[at - 1]] + 1 : 0;
  }
  std::ranges::stable_sort(tracks, {}, [&](TrackId track) { return turns[track]; });
  const size_t left_out = tracks.size() - std::min(tracks.size(), most);
  tracks.resize(tracks.size() - left_out);
  std::ranges::sort(tracks, {}, place);
  return {std::move(tracks), left_out};
}

Lane::Part PartOf(const Profile& profile, EventId event) {
  using enum Lane::Part;
  const Kind kind = profile.events.kind[event];
  if (profile.tracks[profile.events.track[event]].device != kNone) return kDevice;
  return kind == Kind::kPython ? kPython : kind == Kind::kRuntime ? kRuntime : kOperators;
}

std::string DeviceTitle(const Device& device) {
  const std::string type = device.type == "other" ? "device" : absl::AsciiStrToUpper(device.type);
  return fmt::format("{} {}", type, device.number);
}

std::string TrackTitle(const Profile& profile, TrackId track) {
  const Track& own = profile.tracks[track];
  if (own.device == kNone) return own.name;
  return fmt::format("{} {}", DeviceTitle(profile.devices[own.device]), own.name);
}

std::string_view NameOf(Lane::Part part) {
  constexpr std::array kNames = {"Python", "operators", "runtime calls", ""};
  return kNames[static_cast<size_t>(part)];
}

LaneSorter::LaneSorter(const Profile& profile, std::span<const TrackId> tracks)
    : profile_(profile), first_lane_(profile.tracks.size(), kNone) {
  for (const TrackId track : tracks) {
    first_lane_[track] = static_cast<int32_t>(lanes_.size());
    for (size_t part = 0; part < kParts; ++part) {
      lanes_.push_back({track, static_cast<Lane::Part>(part)});
    }
  }
}

void LaneSorter::Add(EventId event, Interval time) {
  const Events& events = profile_.events;
  const int32_t first = first_lane_[events.track[event]];
  // Steps have a row of their own.
  if (first == kNone ||
      (events.role[event] == Role::kStep && events.kind[event] == Kind::kAnnotation))
    return;
  lanes_[first + static_cast<size_t>(PartOf(profile_, event))].boxes.push_back(
      {time, event, ToneOfEvent(profile_, event)});
}

std::vector<Lane> LaneSorter::Finish() && {
  std::erase_if(lanes_, [](const Lane& lane) { return lane.boxes.empty(); });
  const auto order = [](const Box& box) {
    return std::tuple(box.time.start_ns, -box.time.end_ns, box.event);
  };
  for (Lane& lane : lanes_) {
    if (!std::ranges::is_sorted(lane.boxes, {}, order)) std::ranges::sort(lane.boxes, {}, order);
  }
  return std::move(lanes_);
}

std::vector<Lane> RecordedLanes(const Profile& profile, std::span<const TrackId> tracks,
                                Interval time) {
  const Events& events = profile.events;
  LaneSorter sorter(profile, tracks);
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.start_ns[id] <= time.end_ns && events.end_ns(id) >= time.start_ns)
      sorter.Add(id, events.time(id));
  }
  return std::move(sorter).Finish();
}

Lane CauseLane(const Views& views) {
  const Table& table = *views.Find("causes");
  const Column &starts = table["start_ns"], &lengths = table["dur_ns"], &causes = table["cause"];
  Lane lane;
  for (size_t row = 0; row < table.rows(); ++row) {
    lane.boxes.push_back({{starts.Int(row), starts.Int(row) + lengths.Int(row)},
                          kNone,
                          ToneOf(sdk::Named<Cause>(causes.Text(row)))});
  }
  std::ranges::stable_sort(lane.boxes, {}, [](const Box& box) { return box.time.start_ns; });
  // Steps may run at the same time, and the lane has one row.
  int64_t filled_ns = INT64_MIN;
  for (Box& box : lane.boxes) {
    box.time.start_ns = std::max(box.time.start_ns, filled_ns);
    filled_ns = std::max(filled_ns, box.time.end_ns);
  }
  std::erase_if(lane.boxes, [](const Box& box) { return box.time.start_ns >= box.time.end_ns; });
  return lane;
}

Lane PlainLane(std::span<const Interval> times) {
  Lane lane;
  for (const Interval time : times) lane.boxes.push_back({time});
  return lane;
}

}  // namespace proflint
