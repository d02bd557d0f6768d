// What was recorded: `profile`, `devices`, `lost_kernels` and `tracks`.

#include <algorithm>

#include "engine/analysis/step_plan.h"
#include "engine/views/device_products.h"
#include "engine/views/event_facts.h"
#include "engine/views/judgement_columns.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

using enum ColumnType;

Cell UnlessZero(auto value) { return value == 0 ? Cell() : Cell(value); }

std::string_view NameOf(StepPlan::Origin origin) {
  using enum StepPlan::Origin;
  return origin == kMarkers        ? "markers"
         : origin == kInferred     ? "inferred"
         : origin == kWholeProfile ? "whole"
                                   : "";
}

bool HasDetail(const Profile& profile, Detail key) {
  for (DetailsId id = 0; id < profile.details.size(); ++id) {
    if (profile.details.Int(id, key)) return true;
  }
  return false;
}

// The job step, which sees all ranks, adds the other reasons for a run to be partial.
std::string CutFile(const Profile& profile) {
  if (!profile.cut_off) return "";
  return profile.source.substr(profile.source.rfind('/') + 1) + " is incomplete";
}

Intervals SteadyWindows(const StepPlan& plan) {
  Intervals windows;
  for (const Step& step : plan.steps) {
    if (step.steady) windows.push_back(step.window);
  }
  return Unite(std::move(windows));
}

}  // namespace

Table BuildProfileView(const Views& views) {
  TableBuilder table({
      {"format", kText,
       "`tfprof`, `xspace`, `tflite`, `pytorch`, `torch_memory`, `onnxruntime`, `nsys` or "
       "`chrome`."},
      {"framework", kText, "`pytorch`, `tensorflow`, `jax`, `tflite` or `onnxruntime`."},
      {"server", kText, "`vllm` or `sglang`."},
      {"world_size", kInt, "Ranks in the job, as the profile says."},
      {"backend", kText, "Library for collectives, such as `nccl` or `gloo`."},
      {"step_origin", kText, "How steps were found: `markers`, `inferred` or `whole`."},
      {"steps", kInt, "Steps."},
      {"steady_steps", kInt, "Steps that rules judge by."},
      {"steady_step_ns", kInt, "Their mean length."},
      {"span_ns", kInt, "From the first event to the last."},
      {"events", kInt, "Rows of `events`."},
      {"has_device", kId, "1 if work on an accelerator was recorded."},
      {"has_stacks", kId, "1 if Python stacks were recorded."},
      {"has_shapes", kId, "1 if operators' inputs were recorded."},
      {"has_memory", kId, "1 if allocations were recorded."},
      {"cut_off", kId, "1 if the file or the recording ends early."},
      {"averaged", kId, "1 if events are means laid end to end, not a timeline."},
      {"device_time_unknown", kId, "1 if an accelerator ran but its work was not traced."},
      {"partial", kText,
       "Why the run is not whole, such as `rank 7 of 8 is missing`; NULL if it is. A rule of "
       "`scope: rank` sees only whether its own file is cut."},
      {"has_memory_snapshot", kId,
       "1 if a memory snapshot gave the allocations, alone or beside a trace."},
  });
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  if (profile.format.empty() && events.size() == 0)
    return WithJudgements(views, std::move(table).Finish());

  const StepPlan& plan = views.steps();
  int64_t steady_ns = 0, span_ns = 0;
  for (const Step& step : plan.steps) steady_ns += step.steady ? step.window.dur_ns() : 0;
  for (EventId id = 0; id < events.size(); ++id) span_ns = std::max(span_ns, events.end_ns(id));
  table.AddRow({profile.format,
                profile.framework,
                profile.server,
                profile.world_size,
                profile.backend,
                NameOf(plan.origin),
                plan.steps.size(),
                plan.steady_steps,
                plan.steady_steps > 0 ? steady_ns / plan.steady_steps : kNullInt,
                span_ns,
                events.size(),
                std::any_of(events.kind.begin(), events.kind.end(), IsDeviceWork),
                profile.frames.size() > 0,
                HasDetail(profile, Detail::kShapes) || HasDetail(profile, Detail::kDtypes),
                !profile.memory.empty(),
                profile.cut_off,
                profile.averaged,
                profile.device_time_unknown,
                CutFile(profile),
                profile.memory_history != nullptr});
  return WithJudgements(views, std::move(table).Finish());
}

Table BuildDevicesView(const Views& views) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  const std::vector<Intervals> busy = TimeByDevice(profile, IsDeviceWork);
  std::vector<int64_t> work(profile.devices.size());
  for (EventId id = 0; id < events.size(); ++id) {
    const int32_t device = profile.tracks[events.track[id]].device;
    if (device != kNone) work[device] += IsDeviceWork(events.kind[id]);
  }

  TableBuilder table({
      {"id", kId, "Row number within the rank."},
      {"number", kInt, "Its number in the profile."},
      {"name", kText, "Product name."},
      {"type", kText, "`gpu`, `tpu` or `other`."},
      {"compute_major", kInt, "Compute capability, before the point."},
      {"compute_minor", kInt, "Compute capability, after the point."},
      {"multiprocessors", kInt, "Streaming multiprocessors or compute units."},
      {"memory_bytes", kInt, "Capacity."},
      {"peak_flops", kReal, "Peak FLOP/s, where the profile states it."},
      {"peak_bytes_per_second", kReal, "Peak memory bandwidth, where the profile states it."},
      {"events", kInt, "Its kernels, copies and fills; 0 if it was not used."},
      {"busy_ns", kInt, "Time in steady steps during which it did any work."},
      {"vendor", kText, "`nvidia`, `amd`, `google` or `intel`."},
      {"matrix_precisions", kText,
       "The types that its Tensor Cores or other matrix units multiply, with spaces between: of "
       "`tf32`, `float16`, `bfloat16`, `float8` and `int8`. `none` if it has no such units."},
      {"matrix_speedup", kReal,
       "Its peak rate in bf16 or fp16 over that in plain float32, by the vendor's figures."},
  });
  const std::vector<Architecture> architectures = ArchitecturesOf(profile);
  const Intervals steady = SteadyWindows(views.steps());
  for (size_t id = 0; id < work.size(); ++id) {
    const Device& device = profile.devices[id];
    const double plain = PeaksOf(device, "float32").float_ops;
    const double half = PeaksOf(device, "float16").float_ops;
    table.AddRow({id, device.number, device.name, device.type, UnlessZero(device.compute_major),
                  device.compute_major == 0 ? Cell() : Cell(device.compute_minor),
                  UnlessZero(device.multiprocessors), UnlessZero(device.memory_bytes),
                  UnlessZero(device.peak_flops), UnlessZero(device.peak_bytes_per_second), work[id],
                  Length(Intersect(busy[id], steady)), architectures[id].vendor,
                  architectures[id].matrix_precisions,
                  plain > 0 && half > plain ? Cell(half / plain) : Cell()});
  }
  return std::move(table).Finish();
}

Table BuildLostKernelsView(const Views& views) {
  TableBuilder table({
      {"start_ns", kInt, "Start of the time in which they may have run. It is not idle time."},
      {"dur_ns", kInt, "Its length."},
      {"launches", kInt, "Launches with no kernel."},
      {"at_end", kId, "1 if no later launch has its kernel either."},
  });
  for (const LostKernels& run : views.profile().lost_kernels) {
    table.AddRow({run.time.start_ns, run.time.dur_ns(), run.launches, run.at_end});
  }
  return std::move(table).Finish();
}

Table BuildTracksView(const Views& views) {
  const Profile& profile = views.profile();
  std::vector<bool> drives(profile.tracks.size());
  for (const Step& step : views.steps().steps) {
    if (step.track != kNone) drives[step.track] = true;
  }
  TableBuilder table({
      {"id", kId, "Row number within the rank."},
      {"name", kText, "Name of the thread or stream."},
      {"device", kId, "Row of `devices`; NULL for a host thread."},
      {"background", kId, "1 if the step never waits for it."},
      {"drives_steps", kId, "1 if steps are marked on it."},
      {"first_event", kId, "The first of its rows of `events`, which are contiguous."},
      {"events", kInt, "Number of those rows."},
  });
  const std::vector<TrackId>& tracks = profile.events.track;
  for (TrackId id = 0; id < std::ssize(profile.tracks); ++id) {
    const Track& track = profile.tracks[id];
    const auto [first, last] = std::equal_range(tracks.begin(), tracks.end(), id);
    table.AddRow({id, track.name, track.device, track.background, static_cast<bool>(drives[id]),
                  first - tracks.begin(), last - first});
  }
  return std::move(table).Finish();
}

}  // namespace proflint
