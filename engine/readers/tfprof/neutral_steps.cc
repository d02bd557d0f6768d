#include "engine/readers/tfprof/neutral_steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/common/tensorflow_names.h"

namespace proflint::tfprof {
namespace {

using DeviceKind = RecordDevice::Kind;

// Bounds on what a real record holds; the rest is damage.
constexpr int64_t kLatestNs = int64_t{1} << 62, kLongestNs = int64_t{1} << 47;
constexpr int64_t kMostBytes = int64_t{1} << 48;

bool IsSound(const Record& record) {
  return record.timed() && record.start_ns > 0 && record.start_ns < kLatestNs &&
         record.dur_ns >= 0 && record.dur_ns < kLongestNs;
}

// From the step's first record to the end of its last. Records far from its middle are damaged.
StepMark ExtentOf(const Step& step) {
  std::vector<int64_t> starts;
  for (const Record& record : step.records) {
    if (IsSound(record)) starts.push_back(record.start_ns);
  }
  if (starts.empty()) return {};
  std::ranges::nth_element(starts, starts.begin() + std::ssize(starts) / 2);
  const int64_t middle = starts[starts.size() / 2];
  StepMark mark{middle, middle};
  for (const Record& record : step.records) {
    if (!IsSound(record) || std::abs(record.start_ns - middle) > kLongestNs) continue;
    mark.start_ns = std::min(mark.start_ns, record.start_ns);
    mark.end_ns = std::max(mark.end_ns, record.start_ns + record.dur_ns);
  }
  return mark;
}

class StepWriter {
 public:
  StepWriter(Recording& recording, NeutralGraph& graph, Profile& profile)
      : recording_(recording), graph_(graph), profile_(profile) {}

  void Add(int64_t number, const Step& step) {
    StepMark mark = ExtentOf(step);
    if (mark.start_ns == 0) return;
    if (IsRepeat(mark, step)) {
      ++repeats_;
      return;
    }
    graph_.Observe(step);
    trains_ = ran_on_gpu_ = false;
    launches_.clear();
    for (const Record& record : step.records) {
      if (Holds(mark, record) && recording_.devices[record.device].executes()) AddOperator(record);
    }
    const EventId first_device_event = profile_.events.size();
    AddDeviceWork(mark, step);
    if (ran_on_gpu_) ++(profile_.events.size() > first_device_event ? traced_ : untraced_);
    AddMemory(step);
    mark.name = fmt::format("step {}", step.from_profile ? number : number - repeats_);
    mark.phase = trains_ ? "train" : "eval";
    mark.track = HostTrack();
    profile_.step_marks.push_back(std::move(mark));
  }

  void Finish() {
    std::vector<StepMark>& marks = profile_.step_marks;
    if (std::ranges::all_of(marks,
                            [&](const auto& mark) { return mark.phase == marks[0].phase; })) {
      for (StepMark& mark : marks) mark.phase.clear();
    }
    profile_.steps_are_contiguous = false;
    profile_.device_time_unknown = untraced_ > 0 && traced_ == 0;
    if (untraced_ > 0) Say(Severity::kWarning, std::string(kMissingStreams));
    if (damaged_ > 0) {
      Say(Severity::kWarning,
          fmt::format("Left out {} record(s) with an impossible time.", damaged_));
    }
  }

 private:
  struct Launch {
    NodeId node;
    int64_t start_ns;
    EventId event;
    DeviceId device;
    auto operator<=>(const Launch&) const = default;
  };

  struct TakenStep {
    const Step* step;
    absl::flat_hash_set<std::pair<NodeId, int64_t>> runs;  // Node and start; filled when needed.
  };

  void Say(Severity severity, std::string message) {
    profile_.diagnostics.push_back({severity, std::move(message)});
  }

  // A profile file lacks a step's first record, so its copy of a step is known by their overlap.
  // Runs on several threads overlap too, but share no record.
  bool IsRepeat(const StepMark& mark, const Step& step) {
    if (step.from_profile) {
      const auto after = taken_.upper_bound(mark.start_ns + (mark.end_ns - mark.start_ns) / 2);
      if (after != taken_.begin() && SharesARecord(step, std::prev(after)->second)) return true;
    }
    return !taken_.try_emplace(mark.start_ns, TakenStep{&step}).second;
  }

  static bool SharesARecord(const Step& step, TakenStep& other) {
    if (other.runs.empty()) {
      for (const Record& each : other.step->records) other.runs.emplace(each.node, each.start_us);
    }
    return std::ranges::any_of(step.records, [&](const Record& record) {
      return record.timed() && other.runs.contains({record.node, record.start_us});
    });
  }

  bool Holds(const StepMark& mark, const Record& record) const {
    return IsSound(record) && record.start_ns >= mark.start_ns && record.start_ns <= mark.end_ns;
  }

  // The executor does not say which of its threads ran a node, so they all share one track.
  TrackId HostTrack() {
    if (host_track_ == kNone) {
      host_track_ = static_cast<TrackId>(profile_.tracks.size());
      profile_.tracks.push_back({.name = "executor", .nests = false});
    }
    return host_track_;
  }

  // A stream's name has no task. Then it is that of the launch, or the first with that number.
  int32_t AcceleratorOf(const RecordDevice& device) {
    if (device.task.empty()) {
      const auto found = accelerators_.lower_bound({device.gpu, ""});
      if (found != accelerators_.end() && found->first.first == device.gpu) return found->second;
    }
    const auto [entry, added] = accelerators_.try_emplace(
        {device.gpu, device.task}, static_cast<int32_t>(profile_.devices.size()));
    if (added) profile_.devices.push_back({.number = std::max(device.gpu, 0)});
    return entry->second;
  }

  TrackId StreamTrack(int32_t accelerator, DeviceId stream) {
    const auto [entry, added] =
        streams_.try_emplace({accelerator, stream}, static_cast<TrackId>(profile_.tracks.size()));
    if (added) {
      profile_.tracks.push_back({.name = recording_.devices[stream].original_name,
                                 .device = accelerator,
                                 .nests = false});
    }
    return entry->second;
  }

  Role RoleOf(StringId op) {
    const auto [entry, added] = roles_.try_emplace(op);
    if (added) entry->second = TensorFlowOpRole(recording_.strings[op]);
    return entry->second;
  }

  Kind KindOf(StringId work) {
    const auto [entry, added] = kinds_.try_emplace(work);
    if (added) entry->second = BuiltInNames().Of(Kind::kKernel, recording_.strings[work]).kind;
    return entry->second;
  }

  void AddOperator(const Record& record) {
    if (!graph_.HasNode(record)) return;
    Event event = graph_.EventOf(record);
    event.track = HostTrack();
    event.role = RoleOf(event.name);
    const std::string_view name = recording_.strings[recording_.nodes[record.node].name];
    if (event.role == Role::kUnset && IsTensorFlowGradient(name)) event.role = Role::kBackward;
    trains_ |= event.role == Role::kOptimizer || event.role == Role::kBackward;
    const RecordDevice& device = recording_.devices[record.device];
    // On a GPU the node only enqueues the collective; its kernel is the transfer.
    if (device.gpu != kNone && event.role == Role::kCollective) event.role = Role::kCollectiveCall;
    const EventId id = profile_.events.Add(event);
    if (device.gpu == kNone) return;
    ran_on_gpu_ = true;
    AcceleratorOf(device);
    launches_.push_back({record.node, record.start_ns, id, record.device});
  }

  // The node's last launch before the work began; or, as clocks differ, its first.
  const Launch* LaunchOf(const Record& record) const {
    const auto after = std::ranges::upper_bound(
        launches_, Launch{record.node, record.start_ns, INT32_MAX}, std::less<>());
    if (after != launches_.begin() && std::prev(after)->node == record.node) return &after[-1];
    return after != launches_.end() && after->node == record.node ? &*after : nullptr;
  }

  // A kernel or copy is under its own stream, and again under all streams or all copies.
  void AddDeviceWork(const StepMark& mark, const Step& step) {
    std::ranges::sort(launches_, std::less<>());
    bool has_streams = false, has_copies = false;
    for (const Record& record : step.records) {
      has_streams |= recording_.devices[record.device].kind == DeviceKind::kStream;
      has_copies |= recording_.devices[record.device].kind == DeviceKind::kCopies;
      damaged_ += record.timed() && !Holds(mark, record) ? 1 : 0;
    }
    for (const Record& record : step.records) {
      const DeviceKind kind = recording_.devices[record.device].kind;
      const bool copies = KindOf(record.work) == Kind::kMemcpy;
      const bool counts = has_streams            ? kind == DeviceKind::kStream
                          : copies && has_copies ? kind == DeviceKind::kCopies
                                                 : kind == DeviceKind::kAllStreams;
      if (counts && Holds(mark, record)) AddKernelOrCopy(record);
    }
  }

  void AddKernelOrCopy(const Record& record) {
    StringPool& strings = recording_.strings;
    Event event = graph_.EventOf(record);
    const StringId op = event.name;
    const RecordDevice* device = &recording_.devices[record.device];
    if (const Launch* launch = LaunchOf(record)) {
      event.launcher = launch->event;
      const RecordDevice& launcher = recording_.devices[launch->device];
      if (device->task.empty() && launcher.gpu == device->gpu) device = &launcher;
    }
    event.track = StreamTrack(AcceleratorOf(*device), record.device);
    // A profile file keeps only the name of the edge that a copy crossed.
    const bool on_edge = op == kNoString && record.node != kNone &&
                         strings[recording_.nodes[record.node].name].starts_with("edge_");
    event.kind = on_edge ? Kind::kMemcpy : KindOf(record.work);
    if (event.kind == Kind::kMemcpy) {
      if (record.memory.output > 0 && record.memory.output < kMostBytes) {
        event.details = profile_.details.With(kNoDetails, Detail::kBytes, record.memory.output);
      }
    } else if (event.kind == Kind::kKernel) {
      if (op != kNoString) event.details = profile_.details.With(kNoDetails, Detail::kOp, op);
      if (RoleOf(op) == Role::kCollective) event.role = Role::kCollective;
    }
    if (record.work != kNoString) event.name = record.work;
    if (event.name == kNoString) event.name = strings.Intern(on_edge ? "MEMCPY" : "Unknown");
    profile_.events.Add(event);
  }

  void AddMemory(const Step& step) {
    // By device, in time order: changes, and what the GPU's allocator said was in use.
    struct Point {
      int64_t time_us, bytes, in_use;
    };
    std::map<int32_t, std::vector<Point>> devices;
    const auto points = [&](const Record& record, bool on_gpu) -> std::vector<Point>& {
      const RecordDevice& device = recording_.devices[record.device];
      return devices[on_gpu && device.gpu != kNone ? AcceleratorOf(device) : kNone];
    };
    const auto sound = [](int64_t bytes) { return bytes > -kMostBytes && bytes < kMostBytes; };
    for (const Allocation& each : step.allocations) {
      if (!sound(each.bytes) || each.bytes == 0 || each.time_us <= 0) continue;
      points(step.records[each.record], each.on_gpu).push_back({each.time_us, each.bytes, 0});
    }
    for (const Record& record : step.records) {
      const int64_t in_use = record.memory.gpu_in_use;
      if (in_use <= 0 || !sound(in_use) || !IsSound(record)) continue;
      points(record, true).push_back({Plus(record.start_us, record.dur_us), 0, in_use});
    }
    for (auto& [device, changes] : devices) {
      std::ranges::stable_sort(changes, {}, &Point::time_us);
      // Only the allocator's own figure includes what was there before the step.
      const auto first = std::ranges::find_if(changes, &Point::in_use);
      int64_t in_use = first == changes.end() ? 0 : first->in_use;
      for (auto point = changes.begin(); first != changes.end() && point != first; ++point) {
        in_use = Plus(in_use, -point->bytes);
      }
      for (const Point& point : changes) {
        in_use = point.in_use > 0 ? point.in_use : Plus(in_use, point.bytes);
        profile_.memory.push_back({.time_ns = Times(point.time_us, 1000),
                                   .bytes = point.bytes,
                                   .allocated_bytes = std::max<int64_t>(in_use, 0),
                                   .device = device});
      }
    }
  }

  Recording& recording_;
  NeutralGraph& graph_;
  Profile& profile_;
  TrackId host_track_ = kNone;
  std::map<std::pair<int, std::string>, int32_t> accelerators_;  // By number and task.
  std::map<std::pair<int32_t, DeviceId>, TrackId> streams_;
  std::map<int64_t, TakenStep> taken_;  // By start.
  absl::flat_hash_map<StringId, Role> roles_;
  absl::flat_hash_map<StringId, Kind> kinds_;
  int repeats_ = 0, traced_ = 0, untraced_ = 0;
  int64_t damaged_ = 0;
  // Of the present step.
  std::vector<Launch> launches_;
  bool trains_ = false, ran_on_gpu_ = false;
};

}  // namespace

void AddSteps(Recording& recording, NeutralGraph& graph, Profile& profile) {
  StepWriter writer(recording, graph, profile);
  for (const auto& [number, step] : recording.steps) writer.Add(number, step);
  writer.Finish();
}

}  // namespace proflint::tfprof
