#include "engine/compare/judgement.h"

#include <algorithm>

#include "engine/compare/likeness.h"

namespace proflint {
namespace {

using enum Comparison::Outcome;

constexpr size_t kLeastSteps = 3;
// What a step varies by between processes. An accelerator is not shared, so it varies less.
constexpr Factors kStepNoise = {.host = 0.1, .device = 0.03};

// The same CPU is sometimes slow when it is calibrated, so only another one counts as faster.
double Calibration(const RunMeasures& base, const RunMeasures& now) {
  if (base.calibration != now.calibration || base.calibration_ns <= 0 || now.calibration_ns <= 0) {
    return 1;
  }
  const double ratio = now.calibration_ns / base.calibration_ns;
  return std::abs(ratio - 1) > kStepNoise.host && (ratio > 1 || base.cpu != now.cpu) ? ratio : 1;
}

const RunMeasures& MedianRun(std::span<const RunMeasures> baseline) {
  std::vector<const RunMeasures*> runs;
  for (const RunMeasures& run : baseline) runs.push_back(&run);
  std::ranges::stable_sort(runs, {}, [](const RunMeasures* run) { return run->step.ns(); });
  return *runs[(runs.size() - 1) / 2];
}

// Each kind splits the same time another way, so kinds are not added up. Ranges nest. Compute is
// all operators together, and so no part.
double Explained(std::span<const Difference> parts, auto ns_of) {
  std::map<std::string_view, double> by_kind;
  for (const Difference& part : parts) {
    if (part.change.what == "cause" && part.change.name.ends_with("_compute")) continue;
    const double ns = std::max(ns_of(part), 0.0);
    double& sum = by_kind[part.change.what];
    sum = part.change.what == "range" ? std::max(sum, ns) : sum + ns;
  }
  return std::max({by_kind["cause"], by_kind["op"], by_kind["range"]});
}

Judgement JudgeSlowdown(std::span<const RunMeasures> baseline, const RunMeasures& now,
                        const Tolerance& tolerance) {
  const RunMeasures& base = MedianRun(baseline);
  Judgement found{.base = &base,
                  .now = &now,
                  .calibration = Calibration(base, now),
                  .ratio = UsualRatio(base, now)};
  const auto decide = [&](Comparison::Outcome outcome, std::string_view reason = "") {
    std::tie(found.outcome, found.reason) = std::tie(outcome, reason);
    return std::move(found);
  };
  const double base_ns = std::max(base.step.usual_ns(), 1.0), grown_ns = found.grown_ns();

  // The machine may account for a step as long as the slowest baseline run's, at this machine's
  // speed, but only for the same work.
  const bool more_work = base.is_main && IsMoreWork(WorkOf(base), WorkOf(now));
  double expected_ns =
      tolerance.machine_slowdown > 0 ? (1 + tolerance.machine_slowdown) * base_ns : 0;
  for (const RunMeasures& run : baseline) {
    expected_ns = std::max(expected_ns, Factors{Calibration(run, now), 1}.Of(run.step));
  }
  if (more_work) expected_ns = std::min(expected_ns, base_ns);
  const double own_noise_ns =
      kStepNoise.Of(base.step) + kStepNoise.host * base.step.extra_ns + found.cache_noise_ns();
  found.noise_ns = own_noise_ns * expected_ns / base_ns;

  // Stalls stretch long operators and spare short ones, so the median ratio does not show them.
  Factors ratio = found.ratio;
  if (now.stalled) ratio.host = std::max(ratio.host, now.step.usual_ns() / base_ns);
  found.parts = FindDifferences(baseline, found, ratio);
  const double proven_ns =
      Explained(found.parts, [](const Difference& part) { return part.proven_ns; });
  const bool by_work = grown_ns / 4 < Explained(found.parts, [](const Difference& part) {
                         return part.more_work.empty() ? 0 : part.grown_ns();
                       });
  const bool by_parts = proven_ns >= std::min(grown_ns / 2, kStepNoise.host * base.step.ns());
  const bool grew = grown_ns > 0 && grown_ns >= tolerance.threshold * base.step.ns();
  if (grew && (by_parts || (by_work && more_work) ||
               SureGrowthNs(base.step, now.step, expected_ns, found) > found.noise_ns)) {
    if (now.step.extra_ns - base.step.extra_ns > grown_ns / 2) {
      return now.slow_steps > 1 ? decide(kSlower, "some_steps") : decide(kUnsure, "one_slow_step");
    }
    if (by_work || proven_ns > grown_ns / 2) return decide(kSlower, "part");
    found.parts = FindDifferences(baseline, found, {});
    return decide(kSlower, "uniform");
  }

  // A step that is no longer may owe that to a faster or quieter host.
  const bool does_more = more_work || proven_ns > kStepNoise.host * base.step.ns();
  const double due_ns =
      std::min(expected_ns, does_more ? Factors{found.ratio.host, 1}.Of(base.step) : base_ns);
  if ((due_ns < base_ns - own_noise_ns &&
       now.step.ns() - base.step.extra_ns - due_ns > found.noise_ns) ||
      (does_more && base.stalled && base.step.host_ns > base.step.device_ns &&
       grown_ns > -base_ns / 2)) {
    return decide(kUnsure, does_more ? "slower_baseline" : "faster_machine");
  }
  if (!grew) return decide(kSame);
  const double unexplained_ns = now.step.usual_ns() - expected_ns - found.noise_ns;
  if (unexplained_ns > (now.stalled ? kTimeSliceNs : 0) + found.cache_noise_ns())
    return decide(kUnsure, "noisy");
  if (unexplained_ns <= 0 && now.step.usual_ns() - base_ns > own_noise_ns)
    return decide(kMachineSlower);
  const bool few = std::min<size_t>(base.steps * baseline.size(), now.steps) < kLeastSteps;
  return few && now.is_main && !now.averaged ? decide(kUnsure, "few_steps") : decide(kSame);
}

}  // namespace

Judgement Judge(std::span<const RunMeasures> baseline, const RunMeasures& now,
                const Tolerance& tolerance) {
  Judgement found = JudgeSlowdown(baseline, now, tolerance);
  const RunMeasures& base = *found.base;
  if (found.outcome == kSame && found.grown_ns() < 0 &&
      JudgeSlowdown({&now, 1}, base, {tolerance.threshold}).outcome == kSlower) {
    found.outcome = kFaster;
  }
  const bool passes = found.outcome != kSlower && found.outcome != kUnsure;
  const bool inferred = base.is_main && now.is_main && !(base.marked && now.marked);
  if (passes ? !AreOneUnit(base, now) : inferred && !RepeatAlike(base, now)) {
    found.outcome = kUnsure;
    found.reason = "other_unit";
  }
  return found;
}

}  // namespace proflint
