#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/base/text.h"
#include "engine/report/memory.h"
#include "engine/report/summaries.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

bool IsOneWholeStep(const Report& report) {
  return TextAt(TableOf(report, "profile"), "step_origin", 0) == "whole";
}

std::string DeviceWord(const Report& report) {
  const std::string type = TextAt(TableOf(report, "devices"), "type", 0);
  return type == "gpu" ? "GPU" : type == "tpu" ? "TPU" : "accelerator";
}

std::string StepsText(const Report& report) {
  const JobFacts& job = report.job;
  if (IsMemoryAlone(report)) return "a memory snapshot";
  if (JudgedStepNs(job) <= 0) return "no timed steps";
  const std::string time = FormatDuration(JudgedStepNs(job));
  if (IsOneWholeStep(report)) {
    return time + " taken as one step";
  }
  if (AnyRankSays(report, "averaged")) return "a mean step of " + time;
  const bool steady = job.steady_step_ns && job.steady_steps > 0;
  return fmt::format("{} of {}",
                     steady ? Counted(job.steady_steps, "steady step") : Counted(job.steps, "step"),
                     time);
}

// Whether a rank's recording lacks enough to move the shares.
bool LacksPartOfARank(const Report& report) {
  constexpr double kLeastUntracedShare = 0.01;
  const Table& ranks = TableOf(report, "profile");
  for (size_t row = 0; row < ranks.rows(); ++row) {
    const double least_ns = kLeastUntracedShare * NumberAt(ranks, "steady_step_ns", row);
    if (NumberAt(ranks, "untraced_ns", row) > least_ns) return true;
  }
  // Those of the last step may only have been queued at the end.
  return AnyRankSays(report, "cut_off") ||
         SumOf(TableOf(report, "steps"), "lacks_kernels") > static_cast<double>(ranks.rows());
}

// {0} is the device, and {1} the share of the step.
std::string_view SentenceOn(const Bound& bound) {
  const bool on_device = bound[Cause::kDeviceCompute] > 0;
  switch (bound.bottleneck) {
    case Bottleneck::kCompute:
      return on_device ? "Compute-bound: the {0} computes during {1}."
                       : "Compute-bound: the CPU computes during {1}.";
    case Bottleneck::kInput:
      return on_device ? "Input-bound: the {0} waits for data during {1}."
                       : "Input-bound: waiting for data takes {1}.";
    case Bottleneck::kCommunication:
      return "Communication-bound: collectives that no compute hides take {1}.";
    case Bottleneck::kCopy:
      return "Copy-bound: copies that no compute hides take {1}.";
    case Bottleneck::kOutput:
      return "Output-bound: handing results out takes {1}.";
    case Bottleneck::kCompile:
      return "Compile-bound: tracing and compiling take {1}.";
    case Bottleneck::kLaunch:
      return "Launch-bound: the {0} waits for the host during {1}.";
    case Bottleneck::kHost:
      return "Host-bound: the {0} waits for the host during {1}.";
    case Bottleneck::kOther:
      return on_device ? "Underused: the {0} is idle during {1}."
                       : "High overhead: {1} is spent outside operators.";
    case Bottleneck::kUnset:
      break;
  }
  return "No verdict: the profile holds neither operators nor kernels.";
}

// The causes whose shares add up to the verdict's.
std::vector<Cause> CausesBehind(const Bound& bound) {
  using enum Cause;
  const bool on_device = bound[kDeviceCompute] > 0;
  switch (bound.bottleneck) {
    case Bottleneck::kCompute:
      return {on_device ? kDeviceCompute : kHostCompute};
    case Bottleneck::kInput:
      return {kInput};
    case Bottleneck::kCommunication:
      return {kCollective};
    case Bottleneck::kCopy:
      return {kDeviceCopy};
    case Bottleneck::kOutput:
      return {kOutput};
    case Bottleneck::kCompile:
      return {kCompile};
    case Bottleneck::kLaunch:
    case Bottleneck::kHost:
    case Bottleneck::kOther:
      return on_device ? std::vector{kHostCompute, kLaunch, kOther} : std::vector{kOther};
    case Bottleneck::kUnset:
      break;
  }
  return {};
}

// " (host compute + launch)", where no one bar has the verdict's figure.
std::string SummandsText(const Bound& bound) {
  constexpr double kLeastShare = 0.005;
  std::vector<Cause> causes = CausesBehind(bound);
  std::erase_if(causes, [&](Cause cause) { return bound[cause] < kLeastShare; });
  if (causes.size() < 2) return "";
  std::ranges::stable_sort(causes, std::greater(), [&](Cause cause) { return bound[cause]; });
  std::string text;
  for (const Cause cause : causes)
    text += (text.empty() ? " (" : " + ") + Spaced(std::string(NameOf(cause)));
  return text + ")";
}

// Empty unless the ranks really differ in the verdict's share.
std::string SpreadText(const Report& report) {
  constexpr double kLeastSpread = 0.1;
  struct Times {
    double part_ns = 0, step_ns = 0;
  };
  const Table& steps = TableOf(report, "steps");
  std::vector<const Column*> parts;
  for (const Cause cause : CausesBehind(report.job.bound))
    parts.push_back(&steps[fmt::format("{}_ns", NameOf(cause))]);
  const Column &rank = steps["rank"], &steady = steps["steady"], &dur = steps["dur_ns"];
  const Column &lacking = steps["lacks_kernels"], &device = steps["device_compute_ns"];
  std::map<int64_t, Times> ranks;
  for (size_t row = 0; row < steps.rows(); ++row) {
    if (report.job.steady_step_ns && steady.Int(row) != 1) continue;
    if (lacking.Int(row) == 1 || device.IsNull(row) || dur.Int(row) <= 0) continue;
    Times& times = ranks[rank.Int(row)];
    times.step_ns += static_cast<double>(dur.Int(row));
    for (const Column* part : parts) times.part_ns += static_cast<double>(part->Int(row));
  }
  if (ranks.empty()) return "";
  const auto share = [](const auto& each) { return each.second.part_ns / each.second.step_ns; };
  const auto least = std::ranges::min_element(ranks, {}, share);
  const auto most = std::ranges::max_element(ranks, {}, share);
  if (share(*most) - share(*least) < kLeastSpread) return "";
  return fmt::format(" That is the mean of ranks that range from {} (rank {}) to {} (rank {}).",
                     FormatPercent(share(*least)), least->first, FormatPercent(share(*most)),
                     most->first);
}

}  // namespace

double JudgedStepNs(const JobFacts& job) {
  return job.steady_step_ns.value_or(job.step_ns.value_or(0));
}

std::vector<CauseTime> JudgedCauses(const JobFacts& job) {
  std::vector<CauseTime> causes = job.steady_step_ns ? job.steady_breakdown : job.breakdown;
  std::erase_if(causes,
                [&](const CauseTime& time) { return time.ns <= 0 || JudgedStepNs(job) <= 0; });
  std::stable_sort(causes.begin(), causes.end(),
                   [](const CauseTime& a, const CauseTime& b) { return a.ns > b.ns; });
  return causes;
}

std::string Headline(const Report& report) {
  const JobFacts& job = report.job;
  std::string text = job.product;
  if (job.ranks > 1) text += ", " + Counted(job.ranks, "rank");
  if (job.devices > 0) {
    text += ", " + Counted(job.devices, DeviceWord(report));
    if (!job.device.empty()) text += " (" + job.device + ")";
  }
  return text + ", " + StepsText(report);
}

std::string Verdict(const Report& report) {
  const JobFacts& job = report.job;
  if (std::string memory = MemoryVerdict(report); !memory.empty()) return memory;
  if (JudgedCauses(job).empty()) {
    return job.steps > 0
               ? "No verdict: the steps have no length, so the profile's times are damaged."
               : "Nothing was timed, so only the model itself was checked.";
  }
  if (AnyRankSays(report, "device_time_unknown")) {
    return "No verdict: an accelerator ran, but its work was not traced.";
  }
  if (job.bound.bottleneck == Bottleneck::kUnset && AnyRankSays(report, "has_device")) {
    return "No verdict: too many of the steps' kernels are missing from the profile.";
  }
  const std::string share = FormatPercent(job.bound.share) +
                            (IsOneWholeStep(report) ? " of the recording" : " of each step") +
                            SummandsText(job.bound);
  const std::string text =
      fmt::format(fmt::runtime(SentenceOn(job.bound)), DeviceWord(report), share) +
      SpreadText(report);
  return LacksPartOfARank(report) ? text + " But the profile is incomplete." : text;
}

}  // namespace proflint
