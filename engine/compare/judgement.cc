#include "engine/compare/judgement.h"

#include <algorithm>

#include "engine/compare/likeness.h"

namespace proflint {
namespace {

using enum Comparison::Outcome;

constexpr int kLeastSteps = 3;
// What a step varies by between processes. An accelerator is not shared, so it varies less.
constexpr Factors kStepNoise = {.host = 0.1, .device = 0.03};
// What cold caches add to a step after an interruption.
constexpr double kColdCachesNs = 0.5e6;

bool GainedWork(const RunMeasures& base, const RunMeasures& now) {
  return base.is_main && IsMoreWork(WorkOf(base), WorkOf(now));
}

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

// Each kind splits the same time another way, so kinds are not added up. Ranges nest.
double Explained(std::span<const Difference> parts, auto ns_of) {
  double causes = 0, ops = 0, range = 0;
  for (const Difference& part : parts) {
    const double ns = std::max(ns_of(part), 0.0);
    if (part.change.what == "cause") causes += ns;
    if (part.change.what == "op") ops += ns;
    if (part.change.what == "range") range = std::max(range, ns);
  }
  return std::max({causes, ops, range});
}

std::string_view WhySlower(const Judgement& found) {
  const RunMeasures &base = *found.base, &now = *found.now;
  const double half_ns = found.grown_ns() / 2;
  const double more_work_ns = Explained(found.parts, [](const Difference& part) {
    return IsMoreWork(part.base_work, part.work) ? part.grown_ns() : 0;
  });
  if (now.step.extra_ns - base.step.extra_ns > half_ns) return "some_steps";
  if (more_work_ns > half_ns / 2) return "more_work";
  const double proven_ns = Explained(found.parts, [](const Difference& part) {
    return part.change.name == "host_compute" || part.change.name == "device_compute"
               ? 0
               : part.proven_ns;
  });
  return proven_ns > half_ns ? "part" : "uniform";
}

// The longest usual step that the machine may account for: that of the slowest baseline run, at
// this machine's speed. Only the same work is ever put down to the machine.
double ExpectedNs(std::span<const RunMeasures> baseline, const RunMeasures& base,
                  const RunMeasures& now, const Tolerance& tolerance) {
  double ns =
      tolerance.machine_slowdown > 0 ? (1 + tolerance.machine_slowdown) * base.step.usual_ns() : 0;
  for (const RunMeasures& run : baseline) {
    ns = std::max(ns, Factors{Calibration(run, now), 1}.Of(run.step));
  }
  return GainedWork(base, now) ? std::min(ns, base.step.usual_ns()) : ns;
}

// Whether a step that is no longer than the baseline's owes that to a faster or quieter host.
bool HostHidesGrowth(const Judgement& found, double expected_ns, double proven_ns) {
  const RunMeasures &base = *found.base, &now = *found.now;
  const bool more_work = GainedWork(base, now);
  if (more_work && base.stalled && base.step.host_ns > base.step.device_ns &&
      found.grown_ns() > -base.step.ns() / 2)
    return true;
  if (more_work || proven_ns > kStepNoise.host * base.step.ns()) {
    expected_ns = std::min(expected_ns, Factors{UsualRatio(base, now).host, 1}.Of(base.step));
  }
  return now.step.ns() - expected_ns - base.step.extra_ns > found.noise_ns &&
         expected_ns < (1 - kStepNoise.host) * base.step.usual_ns();
}

// Whether `now` is slower than the baseline; kSame also stands for faster.
Judgement JudgeSlowdown(std::span<const RunMeasures> baseline, const RunMeasures& now,
                        const Tolerance& tolerance) {
  const RunMeasures& base = MedianRun(baseline);
  const double expected_ns = ExpectedNs(baseline, base, now, tolerance);
  const double speed = expected_ns / std::max(base.step.usual_ns(), 1.0);
  const double own_noise_ns =
      kStepNoise.Of(base.step) + kStepNoise.host * base.step.extra_ns + CacheNoiseNs(base);
  Judgement found{.base = &base,
                  .now = &now,
                  .noise_ns = speed * own_noise_ns,
                  .calibration = Calibration(base, now),
                  .parts = FindDifferences(baseline, base, now)};
  const auto decide = [&](Comparison::Outcome outcome, std::string_view reason = "") {
    std::tie(found.outcome, found.reason) = std::tie(outcome, reason);
    return std::move(found);
  };
  const double proven_ns = Explained(found.parts, [](const auto& part) { return part.proven_ns; });
  const double usual_ns = now.step.usual_ns() - expected_ns;
  const double extra_ns = ExtraGrowthNs(base.step, now.step, base, now);
  const bool grew =
      found.grown_ns() > 0 && found.grown_ns() >= tolerance.threshold * base.step.ns();

  const bool steady = IsSteadyGrowth(base.step, now.step, {speed, speed}, found.noise_ns);
  const bool beyond_noise =
      (steady ? usual_ns : std::min(usual_ns, 0.0)) + extra_ns > found.noise_ns;
  const bool explained =
      proven_ns >= std::min(found.grown_ns() / 2, kStepNoise.host * base.step.ns());
  const std::string_view reason = WhySlower(found);
  if (grew && (beyond_noise || explained || (reason == "more_work" && GainedWork(base, now)))) {
    return reason == "some_steps" && now.slow_steps == 1 ? decide(kUnsure, "one_slow_step")
                                                         : decide(kSlower, reason);
  }
  if (HostHidesGrowth(found, expected_ns, proven_ns)) return decide(kUnsure, "faster_machine");
  if (!grew) return decide(kSame);
  if (usual_ns + extra_ns > found.noise_ns + kColdCachesNs) return decide(kUnsure, "noisy");
  if (usual_ns <= found.noise_ns && now.step.usual_ns() - base.step.usual_ns() > own_noise_ns) {
    return decide(kMachineSlower);
  }
  int base_steps = 0;
  for (const RunMeasures& run : baseline) base_steps += run.steps;
  const bool few = now.is_main && !now.averaged && std::min(base_steps, now.steps) < kLeastSteps;
  return few ? decide(kUnsure, "few_steps") : decide(kSame);
}

}  // namespace

Judgement Judge(std::span<const RunMeasures> baseline, const RunMeasures& now,
                const Tolerance& tolerance) {
  Judgement found = JudgeSlowdown(baseline, now, tolerance);
  const RunMeasures& base = *found.base;
  if (found.outcome == kSame && found.grown_ns() < 0) {
    const Tolerance strict{.threshold = tolerance.threshold};
    if (JudgeSlowdown({&now, 1}, base, strict).outcome == kSlower) found.outcome = kFaster;
  }
  if (found.outcome == kSlower && found.reason == "uniform") {
    // No part stands out from the rest, yet they all grew.
    for (Difference& part : found.parts) {
      part.change.beyond_noise |= part.change.what != "count" &&
                                  part.grown_ns() > found.grown_ns() / 20 &&
                                  part.grown_ns() > kStepNoise.host * part.change.base;
    }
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
