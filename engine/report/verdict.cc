#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/report/summaries.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

// From this share a cause other than compute is the story, even if compute takes more.
constexpr double kNotableShare = 0.2;

std::string ProperName(const std::string& name) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"pytorch", "PyTorch"},
      {"tensorflow", "TensorFlow"},
      {"jax", "JAX"},
      {"tflite", "TFLite"},
      {"onnxruntime", "ONNX Runtime"},
      {"xspace", "XSpace"},
      {"nsys", "Nsight Systems"},
      {"chrome", "Chrome trace"},
      {"vllm", "vLLM"},
      {"sglang", "SGLang"},
  });
  for (const auto& [key, proper] : kNames) {
    if (key == name) return std::string(proper);
  }
  return name;
}

bool IsOneWholeStep(const Report& report) {
  return TextAt(TableOf(report, "profile"), "step_origin", 0) == "whole";
}

std::string DeviceWord(const Report& report) {
  const std::string type = TextAt(TableOf(report, "devices"), "type", 0);
  return type == "gpu" ? "GPU" : type == "tpu" ? "TPU" : "accelerator";
}

double ShareOf(const JobFacts& job, std::string_view cause) {
  for (const CauseTime& time : JudgedCauses(job)) {
    if (time.cause == cause) return time.ns / JudgedStepNs(job);
  }
  return 0;
}

std::string StepsText(const Report& report) {
  const JobFacts& job = report.job;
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

// One way to read the step. In the sentence, {0} is the device and {1} the share of the step.
struct Reading {
  double share;
  std::string_view sentence;
};

Reading HostReading(const JobFacts& job, bool on_device) {
  const double launch = ShareOf(job, "launch");
  const double other = ShareOf(job, "other");
  const double host = ShareOf(job, "host_compute");
  // Where no operator was recorded, time outside operators says nothing.
  if (!on_device) return {host > 0 ? other : 0, "High overhead: {1} is spent outside operators."};
  const double all = launch + host + other;
  if (other > std::max(host, launch)) return {all, "Underused: the {0} is idle during {1}."};
  return {all, launch >= host ? "Launch-bound: the {0} waits for the host during {1}."
                              : "Host-bound: the {0} waits for the host during {1}."};
}

Reading LargestOverhead(const JobFacts& job, bool on_device) {
  const Reading input = {ShareOf(job, "input"),
                         on_device ? "Input-bound: the {0} waits for data during {1}."
                                   : "Input-bound: waiting for data takes {1}."};
  const Reading largest = std::ranges::max(
      {input,
       {ShareOf(job, "collective"),
        "Communication-bound: collectives that no compute hides take {1}."},
       {ShareOf(job, "device_copy"), "Copy-bound: copies that no compute hides take {1}."},
       {ShareOf(job, "output"), "Output-bound: handing results out takes {1}."},
       {ShareOf(job, "compile"), "Compile-bound: tracing and compiling take {1}."},
       HostReading(job, on_device)},
      {}, &Reading::share);
  // A wait for data drains the device's queue, and so brings a part of the other waits about.
  return input.share >= std::max(kNotableShare, largest.share / 2) ? input : largest;
}

Reading ReadingOf(const JobFacts& job) {
  const double device = ShareOf(job, "device_compute");
  const Reading compute =
      device > 0
          ? Reading{device, "Compute-bound: the {0} computes during {1}."}
          : Reading{ShareOf(job, "host_compute"), "Compute-bound: the CPU computes during {1}."};
  const Reading overhead = LargestOverhead(job, device > 0);
  if (overhead.share < kNotableShare && compute.share == 0) {
    return {0, "No verdict: the profile holds neither operators nor kernels."};
  }
  return overhead.share >= std::min(kNotableShare, compute.share) ? overhead : compute;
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
  const std::string server = TextAt(TableOf(report, "profile"), "server", 0);
  std::string text = ProperName(!server.empty()         ? server
                                : job.framework.empty() ? job.format
                                                        : job.framework);
  if (job.ranks > 1) text += ", " + Counted(job.ranks, "rank");
  if (job.devices > 0) {
    text += ", " + Counted(job.devices, DeviceWord(report));
    if (!job.device.empty()) text += " (" + job.device + ")";
  }
  return text + ", " + StepsText(report);
}

std::string Verdict(const Report& report) {
  const JobFacts& job = report.job;
  if (JudgedCauses(job).empty()) return "Nothing was timed, so only the model itself was checked.";
  if (AnyRankSays(report, "device_time_unknown")) {
    return "No verdict: an accelerator ran, but its work was not traced.";
  }
  const Reading reading = ReadingOf(job);
  const bool whole = IsOneWholeStep(report);
  const std::string text =
      fmt::format(fmt::runtime(reading.sentence), DeviceWord(report),
                  FormatPercent(reading.share) + (whole ? " of the recording" : " of each step"));
  const bool partial =
      std::ranges::count(report.advice.findings, "profile/incomplete", &Finding::rule) > 0;
  return partial ? text + " But the profile is incomplete." : text;
}

}  // namespace proflint
