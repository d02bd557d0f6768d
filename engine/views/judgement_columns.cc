#include "engine/views/judgement_columns.h"

#include "engine/analysis/activity.h"
#include "engine/analysis/bottleneck.h"
#include "engine/analysis/lost_work.h"
#include "engine/analysis/recording_cost.h"
#include "engine/analysis/trainer.h"

namespace proflint {
namespace {

int64_t PerSteadyStep(const Views& views, int64_t total) {
  const int steps = views.steps().steady_steps;
  return steps == 0 ? kNullInt : (total + steps / 2) / steps;
}

}  // namespace

Table WithJudgements(const Views& views, Table profile) {
  using enum ColumnType;
  const auto add = [&](const ColumnSpec& spec, auto judge) {
    profile.AddLazy(spec, [spec, judge] {
      TableBuilder cell({spec});
      cell.AddRow({Cell(judge())});
      return std::move(cell).Finish().column(0);
    });
  };
  add({"workload", kText,
       "[The kind of job](analysis.md#workload): `training`, `inference`, `generation` or "
       "`serving`."},
      [&views] { return NameOf(views.activities().workload); });
  add({"trainer", kText,
       "[The library that runs the loop](analysis.md#trainer): `lightning`, `transformers`, "
       "`keras` or `generate`."},
      [&views] { return FindTrainer(views.profile(), views.activities().workload); });
  add({"bottleneck", kText,
       "[What bounds its steady steps](analysis.md#bottleneck): `compute`, `input`, "
       "`communication`, `copy`, `output`, `compile`, `launch`, `host` or `other`."},
      [&views, untraced = profile.rows() > 0 && profile["device_time_unknown"].Int(0) == 1] {
        return untraced ? "" : NameOf(JudgeSteps(*views.Find("steps")).bottleneck);
      });
  add({"op_overhead_ns", kInt,
       "[What the profiler costs](analysis.md#the-profilers-own-cost) for each operator or range."},
      [&views] { return CostOfRecordingOperator(views.profile()); });
  add({"python_overhead_ns", kInt, "What it costs for each Python call."},
      [&views] { return CostOfRecordingPythonCall(views.profile()); });
  add({"untraced_ns", kInt, "Time of a steady step in which `lost_kernels` may have run."},
      [&views] {
        const Intervals untraced = UntracedTime(views.profile());
        int64_t total_ns = 0;
        for (const Step& step : views.steps().steps) {
          if (step.steady) total_ns += Overlap(untraced, step.window);
        }
        return PerSteadyStep(views, total_ns);
      });
  return profile;
}

}  // namespace proflint
