#include "engine/advisor/needs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace proflint {
namespace {

struct Need {
  std::string_view word;
  std::string_view column;  // Of `profile`.
  bool lacks_if;            // What that column then is.
  std::string_view missing;
};

constexpr auto kNeeds = std::to_array<Need>({
    {"steps", "", false, "the profile has no steady step"},
    {"timeline", "averaged", true, "the profile holds averages, not a timeline"},
    {"device", "has_device", false, "the profile has no accelerator activity"},
    {"stacks", "has_stacks", false, "the profile has no Python stacks"},
    {"shapes", "has_shapes", false, "the profile has no input shapes"},
    {"memory", "has_memory", false, "the profile has no allocations"},
});

struct Remedy {
  std::string_view word;
  std::string_view recorder;  // A format, or a format and framework.
  std::string_view how;
};

constexpr auto kRemedies = std::to_array<Remedy>({
    {"steps", "pytorch", "call prof.step() after each of several steps"},
    {"steps", "xspace/jax", "wrap several steps in jax.profiler.StepTraceAnnotation"},
    {"steps", "xspace", "wrap several steps in tf.profiler.experimental.Trace"},
    {"steps", "nsys", "put an NVTX range around each step"},
    {"steps", "tfprof", "pass the RunMetadata of a traced run"},
    {"device", "pytorch", "record with ProfilerActivity.CUDA"},
    {"device", "xspace", "record with device_tracer_level=1, and CUPTI on the library path"},
    {"device", "nsys", "record with --trace=cuda,nvtx"},
    {"device", "tfprof", "record with FULL_TRACE, and CUPTI on the library path"},
    {"device", "onnxruntime", "use a build with --enable_cuda_profiling"},
    {"stacks", "pytorch", "record with with_stack=True"},
    {"stacks", "xspace", "record with python_tracer_level=1"},
    {"stacks", "tfprof", "pass an OpLog with code traces"},
    {"shapes", "pytorch", "record with record_shapes=True"},
    {"shapes", "tfprof", "export the graph with add_shapes=True"},
    {"memory", "pytorch", "record with profile_memory=True"},
    {"memory", "xspace/tensorflow",
     "record with host_tracer_level=2 and, on a CPU, TF_CPU_ALLOCATOR_USE_BFC=true"},
    {"memory", "nsys", "record with --cuda-memory-usage=true"},
    {"memory", "tfprof", "pass the RunMetadata of a run with FULL_TRACE"},
});

const Need* FindNeed(std::string_view word) {
  for (const Need& need : kNeeds) {
    if (need.word == word) return &need;
  }
  return nullptr;
}

// Whether that flag of `profile` is known, and is `value`, on every rank.
bool AllRanksSay(const TableSource& tables, std::string_view flag, bool value) {
  const Table* profile = tables.Find("profile");
  if (profile == nullptr || profile->rows() == 0) return false;
  const Column& column = (*profile)[flag];
  for (size_t row = 0; row < profile->rows(); ++row) {
    if (column.IsNull(row) || (column.Int(row) != 0) != value) return false;
  }
  return true;
}

bool HoldsOnlyMemory(const Recording& recording) {
  return AllRanksSay(recording.tables, "has_memory_snapshot", true) &&
         AllRanksSay(recording.tables, "events", false);
}

bool LacksInView(const TableSource& tables, const std::string& need) {
  const size_t dot = need.find('.');
  const Table* table = tables.Find(need.substr(0, dot));
  if (table == nullptr || table->rows() == 0) return true;
  if (dot == std::string::npos) return false;
  const Column& column = (*table)[need.substr(dot + 1)];
  for (size_t row = 0; row < table->rows(); ++row) {
    if (!column.IsNull(row)) return false;
  }
  return true;
}

}  // namespace

Recording::Recording(const TableSource& tables) : tables(tables) {
  const Table* profile = tables.Find("profile");
  if (profile == nullptr || profile->rows() == 0) return;
  const auto text = [&](std::string_view name) {
    const Column& column = (*profile)[name];
    return column.IsNull(0) ? std::string() : std::string(column.Text(0));
  };
  format = text("format");
  framework = text("framework");
  server = text("server");
  trainer = text("trainer");
  if (const Table* devices = tables.Find("devices"); devices != nullptr && devices->rows() > 0) {
    vendor = (*devices)["vendor"].Text(0);
  }

  // Every steady step counts once, as in the step that a report shows.
  const Column &step = (*profile)["steady_step_ns"], &count = (*profile)["steady_steps"];
  long double sum = 0, steps = 0;
  for (size_t row = 0; row < profile->rows(); ++row) {
    const std::optional<double> ns = AsNumber(step.At(row));
    if (!(ns >= 0)) continue;
    const double weight = std::max(AsNumber(count.At(row)).value_or(1), 1.0);
    sum += *ns * weight;
    steps += weight;
  }
  if (sum > 0) step_ns = static_cast<int64_t>(std::clamp(sum / steps, 1.0L, 9e18L));
}

std::vector<std::string> NeedWords() {
  std::vector<std::string> words;
  words.reserve(kNeeds.size());
  for (const Need& need : kNeeds) words.emplace_back(need.word);
  return words;
}

bool Lacks(const Recording& recording, const std::string& need) {
  const Need* known = FindNeed(need);
  if (known == nullptr) return LacksInView(recording.tables, need);
  if (known->column.empty()) return !recording.step_ns;
  return AllRanksSay(recording.tables, known->column, known->lacks_if);
}

std::string ReasonForLacking(const Recording& recording, const std::string& need) {
  const Need* known = FindNeed(need);
  if (known == nullptr) {
    const bool is_view = recording.tables.Find(need.substr(0, need.find('.'))) != nullptr;
    return is_view ? fmt::format("the profile has nothing for {}", need) : "";
  }
  if (HoldsOnlyMemory(recording)) return "a memory snapshot has no times; put a trace beside it";
  // A job that ran on the host alone has nothing to record differently.
  if (need == "device" && !AllRanksSay(recording.tables, "device_time_unknown", true)) {
    return std::string(known->missing);
  }
  const std::string recorder = recording.format + "/" + recording.framework;
  for (const Remedy& remedy : kRemedies) {
    if (remedy.word != need) continue;
    if (remedy.recorder == recorder || remedy.recorder == recording.format) {
      return fmt::format("{}: {}", known->missing, remedy.how);
    }
  }
  return std::string(known->missing);
}

}  // namespace proflint
