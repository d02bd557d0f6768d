#include <array>

#include "engine/analysis/step_finder.h"
#include "engine/analysis/step_plan.h"
#include "engine/views/event_facts.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

using enum ColumnType;

struct StepTotals {
  std::array<int64_t, kCauseCount> causes{};
  int64_t host_to_device_ns = 0;
  int64_t compiles = 0;

  int64_t operator[](Cause cause) const { return causes[static_cast<size_t>(cause)]; }
};

void AddCauses(const Views& views, std::vector<StepTotals>& totals) {
  const Events& events = views.profile().events;
  const Intervals uploads =
      TimeOf(events, [&](EventId id) { return events.role[id] == Role::kHostToDevice; });

  const Table& runs = *views.Find("causes");
  const Column &step = runs["step"], &start = runs["start_ns"], &dur = runs["dur_ns"];
  const Column& cause = runs["cause"];
  for (size_t row = 0; row < runs.rows(); ++row) {
    StepTotals& total = totals[step.Raw(row)];
    total.causes[cause.Raw(row)] += dur.Raw(row);
    if (static_cast<Cause>(cause.Raw(row)) == Cause::kDeviceCopy) {
      total.host_to_device_ns += Overlap(uploads, {start.Raw(row), start.Raw(row) + dur.Raw(row)});
    }
  }
}

// One compilation shows as many ranges, nested and on several threads.
void AddCompiles(const Views& views, std::vector<StepTotals>& totals) {
  const Events& events = views.profile().events;
  const auto compiles = [&](EventId id) { return events.role[id] == Role::kCompile; };
  StepFinder finder(views.steps(), &Step::marked);
  for (const Interval& compilation : TimeOf(events, compiles)) {
    if (const int32_t step = finder.At(compilation.start_ns); step != kNone)
      ++totals[step].compiles;
  }
}

}  // namespace

Table BuildStepsView(const Views& views) {
  const std::vector<Step>& steps = views.steps().steps;
  std::vector<StepTotals> totals(steps.size());
  AddCauses(views, totals);
  AddCompiles(views, totals);

  TableBuilder table({
      {"step", kId, "Its place among the rank's steps, from 0."},
      {"name", kText, "The marker's name."},
      {"phase", kText, "Its kind where kinds differ, such as `prefill` or `decode`."},
      {"steady", kId, "1 if rules judge by it: not warm-up, not cut short, and of the main phase."},
      {"warmup", kId,
       "1 for a leading step that is slow with a sign of warming, or named as warm-up."},
      {"start_ns", kInt, "Start: its marker, or the end of the work before it if that is later."},
      {"dur_ns", kInt, "Length, until the work that it launched has ended. The causes sum to it."},
      {"host_start_ns", kInt, "Start of its marker on the host."},
      {"host_dur_ns", kInt, "Length on the host."},
      {"track", kId, "The thread that drives it."},
      {"device_compute_ns", kInt, "A compute kernel runs."},
      {"collective_ns", kInt, "Communication with other ranks that no compute hides."},
      {"device_copy_ns", kInt,
       "Host-to-device copies, memsets and copies on the device that no kernel hides."},
      {"input_ns", kInt, "Waiting for data."},
      {"output_ns", kInt, "Device-to-host copies, and saving checkpoints."},
      {"compile_ns", kInt, "Tracing and compiling."},
      {"launch_ns", kInt, "The idle device waits for a launch call."},
      {"host_compute_ns", kInt, "An operator runs on the host and no device works."},
      {"other_ns", kInt, "Nothing recorded runs: Python, sleep, garbage collection."},
      {"host_to_device_ns", kInt, "The host-to-device copies in `device_copy_ns`."},
      {"ops", kInt, "Operator calls, nested ones included."},
      {"kernels", kInt, "Kernels."},
      {"launches", kInt, "Calls that launch a kernel or a graph."},
      {"syncs", kInt, "Calls that wait for the device."},
      {"compiles", kInt, "Stretches of tracing or compiling."},
      {"extra", kText,
       "What it does beyond the usual step: `optimizer` with gradient accumulation, `evaluation`, "
       "or `work` for a tenth more operators and kernels."},
      {"lacks_kernels", kId,
       "1 if over a tenth of its launches or of its time went to `lost_kernels`, so that its "
       "causes mislead."},
  });
  for (size_t at = 0; at < steps.size(); ++at) {
    using enum Cause;
    const Step& step = steps[at];
    const StepTotals& total = totals[at];
    const bool unknown = views.profile().device_time_unknown && total[kDeviceCompute] == 0;
    // clang-format off
    table.AddRow({at, step.name, step.phase, step.steady, step.warmup,
                  step.window.start_ns, step.window.dur_ns(),
                  step.marked.start_ns, step.marked.dur_ns(), step.track,
                  unknown ? kNullInt : total[kDeviceCompute], total[kCollective],
                  total[kDeviceCopy], total[kInput], total[kOutput], total[kCompile],
                  total[kLaunch], total[kHostCompute], total[kOther], total.host_to_device_ns,
                  step.contents.ops, step.contents.kernels, step.contents.launches,
                  step.contents.syncs, total.compiles, step.extra, step.lacks_kernels});
    // clang-format on
  }
  return std::move(table).Finish();
}

}  // namespace proflint
