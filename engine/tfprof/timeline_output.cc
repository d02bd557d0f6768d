#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include "engine/print/json_writer.h"
#include "engine/readers/common/strings.h"
#include "engine/tfprof/gpu_memory.h"
#include "engine/tfprof/node_values.h"
#include "engine/tfprof/outputs.h"

namespace proflint::tfprof {
namespace {

struct Slice {
  int64_t process = 0, thread = 0, start_us = 0, dur_us = 0;
};

class ChromeTrace {
 public:
  ChromeTrace() { json_.Object().Array("traceEvents"); }

  // Returns the new process's id.
  int64_t AddProcess(std::string_view name) {
    json_.Object().Set("ph", "M").Set("name", "process_name").Set("pid", processes_);
    json_.Object("args").Set("name", name).End().End();
    return processes_++;
  }
  void AddSlice(const Slice& slice, std::string_view name, std::string_view op) {
    Open("X", "Op", name, slice).Set("dur", slice.dur_us);
    json_.Object("args").Set("name", name).Set("op", op).End().End();
  }
  // Viewers attach each end to the slice that is running then.
  void AddFlow(Slice from, const Slice& to, std::string_view name) {
    from.start_us = Plus(from.start_us, std::max<int64_t>(from.dur_us, 1) - 1);
    Open("s", "DataFlow", name, from).Set("id", flows_).End();
    Open("t", "DataFlow", name, to).Set("id", flows_++).End();
  }
  void AddBytesInUse(int64_t process, const MemorySample& sample) {
    Open("C", "Memory", "Allocated Bytes", {process, 0, sample.time_us});
    json_.Object("args").Set("Allocator Bytes in Use", sample.bytes).End().End();
  }
  // Perfetto refuses text in a counter, so the nodes' names are in a mark beside it.
  void AddTopAllocations(int64_t process, const MemorySample& sample) {
    const Slice at{process, 0, sample.time_us};
    int64_t rest = sample.bytes;
    Open("C", "Memory", "Top Allocations", at).Object("args");
    for (size_t place = 0; place < MemorySample::kMostHolders; ++place) {
      const int64_t bytes = place < sample.holders.size() ? sample.holders[place].bytes : 0;
      json_.Set(fmt::format("Top Allocation {:02}", place), bytes);
      rest -= bytes;
    }
    json_.Set("Not Displayed", rest).End().End();
    Open("i", "Memory", "Top Allocations", at).Object("args");
    for (const MemorySample::Holder& holder : sample.holders) json_.Set(holder.node, holder.bytes);
    json_.End().End();
  }
  int64_t processes() const { return processes_; }
  std::string Finish() && { return json_.End().End().Take(); }

 private:
  JsonWriter& Open(const char* phase, const char* category, std::string_view name,
                   const Slice& at) {
    json_.Object().Set("ph", phase).Set("cat", category).Set("name", name);
    return json_.Set("pid", at.process).Set("tid", at.thread).Set("ts", at.start_us);
  }

  JsonWriter json_;
  int64_t processes_ = 0, flows_ = 0;
};

// Process N holds depth N. A node lasts its total time, and its children are laid end to end.
std::string FlameChart(const Shown& shown) {
  ChromeTrace trace;
  std::vector<int64_t> next_start = {0};  // By depth.
  for (const Shown::Line& line : shown.lines) {
    next_start.resize(line.depth + 1);
    const Slice slice{line.depth, 0, next_start.back(), line.total.exec_micros};
    next_start.back() = Plus(slice.start_us, slice.dur_us);
    next_start.push_back(slice.start_us);
    if (slice.dur_us <= 0) continue;
    while (trace.processes() <= line.depth)
      trace.AddProcess(fmt::format("Scope:{}", trace.processes()));
    const bool is_node = line.node != kNone;
    trace.AddSlice(
        slice, line.item->name,
        is_node ? OpOf(*shown.recording, shown.recording->nodes[line.node]) : line.item->name);
  }
  return std::move(trace).Finish();
}

// Hands out the first thread that is free, to runs in the order of their starts.
class Threads {
 public:
  int64_t Take(int64_t start_us, int64_t end_us) {
    for (; !busy_.empty() && busy_.top().first <= start_us; busy_.pop())
      free_.insert(busy_.top().second);
    const int64_t thread = free_.empty() ? std::ssize(busy_) : free_.extract(free_.begin()).value();
    busy_.emplace(end_us, thread);
    return thread;
  }

 private:
  using Busy = std::pair<int64_t, int64_t>;  // Until when, and which.
  std::priority_queue<Busy, std::vector<Busy>, std::greater<>> busy_;
  std::set<int64_t> free_;
};

void AddMemory(ChromeTrace& trace, std::string_view device, std::span<const MemorySample> samples) {
  if (samples.empty()) return;
  const int64_t in_use = trace.AddProcess(fmt::format("mem usage on:{}", device));
  const int64_t holders = trace.AddProcess(fmt::format("mem usage on:{} allocations", device));
  for (const MemorySample& sample : samples) {
    trace.AddBytesInUse(in_use, sample);
    trace.AddTopAllocations(holders, sample);
  }
}

std::string RunsOf(const Shown& shown, const Step& step) {
  const Recording& recording = *shown.recording;
  std::vector<bool> is_shown(recording.nodes.size());
  for (const Shown::Line& line : shown.lines) {
    if (line.node != kNone) is_shown[line.node] = true;
  }
  std::map<DeviceId, std::vector<const Record*>> devices;
  for (const Record& record : step.records) {
    if (!Counts(recording, record) || !is_shown[record.node]) continue;
    if (IsCpuTime(recording, record) || IsAcceleratorTime(recording, record)) {
      devices[record.device].push_back(&record);
    }
  }

  ChromeTrace trace;
  std::map<NodeId, Slice> first_runs;  // On the nodes' own devices.
  for (auto& [id, runs] : devices) {
    const std::string& device = recording.devices[id].name;
    const int64_t process = trace.AddProcess(fmt::format(
        "Op {} threads: {}", Contains(device, "stream") ? "execution" : "scheduling", device));
    std::ranges::stable_sort(runs, {}, &Record::start_us);
    Threads threads;
    for (const Record* run : runs) {
      const GraphNode& node = recording.nodes[run->node];
      const Slice slice{process, threads.Take(run->start_us, Plus(run->start_us, run->dur_us)),
                        run->start_us, run->dur_us};
      trace.AddSlice(slice, recording.strings[node.name], OpOf(recording, node));
      if (node.device == id) first_runs.emplace(run->node, slice);
    }
    AddMemory(trace, device, SampleGpuMemory(recording, step, runs));
  }
  for (const auto& [id, target] : first_runs) {
    for (const Input& input : recording.nodes[id].declared.inputs) {
      const auto source = first_runs.find(recording.Find(input.node));
      if (source == first_runs.end() || source->second.process == target.process) continue;
      trace.AddFlow(source->second, target, recording.strings[input.node]);
    }
  }
  return std::move(trace).Finish();
}

}  // namespace

std::string TimelineOutput(const Shown& shown, int64_t step) {
  return shown.view == View::kGraph ? RunsOf(shown, shown.recording->steps.at(step))
                                    : FlameChart(shown);
}

}  // namespace proflint::tfprof
