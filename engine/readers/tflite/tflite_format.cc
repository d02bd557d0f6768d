#include "engine/readers/tflite/tflite_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/text.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/tflite/benchmark.h"
#include "engine/readers/tflite/text_table.h"

namespace proflint {
namespace {

using tflite_reader::Benchmark;
using Match = Recognition::Match;

constexpr std::string_view kRecordOperators =
    "run `benchmark_model --graph=MODEL.tflite --enable_op_profiling=true` and pass its output";

// The tag of one of the message's three fields.
bool MayBeBinary(std::string_view head) { return head.find_first_of("\x0A\x12\x1A") == 0; }

bool HasTables(std::string_view text) {
  return Contains(text, "per_op_profiles") || tflite_reader::HasHeader(text);
}

bool IsBenchmarkLog(std::string_view text) {
  return ContainsAny(text, {"STARTING!", "nference timings in us", "Enable op profiling"});
}

Benchmark Parse(std::string_view content) {
  if (MayBeBinary(content)) {
    Benchmark binary = tflite_reader::ParseBinaryMessage(content);
    if (binary.MainGraph() != nullptr) return binary;
  }
  Benchmark log = tflite_reader::ParseLog(content);
  if (log.MainGraph() != nullptr || !Contains(content, "per_op_profiles")) return log;
  return tflite_reader::ParseTextMessage(content);
}

std::string WhyNoOperators(std::string_view log) {
  if (ContainsAny(log, {"Benchmarking failed", "Failed to "})) {
    return "is the log of a TFLite benchmark that failed, so it holds no profile";
  }
  if (HasTables(log) || Contains(log, "Enable op profiling: [1]")) {
    return "is a TFLite benchmark's output without the profile of its runs; pass all of the log, "
           "or the file that --op_profiling_output_file names";
  }
  return fmt::format("is a TFLite benchmark's log without an operator profile; {}",
                     kRecordOperators);
}

size_t LongestName(const Benchmark& benchmark) {
  size_t longest = 0;
  for (const tflite_reader::Section& section : benchmark.sections) {
    longest = std::max(longest, section.name.size());
    for (const tflite_reader::NodeRow& row : section.rows) {
      longest = std::max({longest, row.type.size(), row.name.size()});
    }
  }
  return longest;
}

// Every encoding has each node's first time to the microsecond, and no two runs share them all.
std::optional<uint64_t> Fingerprint(const Benchmark& benchmark) {
  uint64_t sum = 0;
  for (const tflite_reader::NodeRow& row : benchmark.MainGraph()->rows) {
    if (!row.time_us.first) return std::nullopt;
    sum += StableHash(fmt::format("{} {:.0f}", row.name, *row.time_us.first));
  }
  return sum;
}

Recognition Recognize(const InputFile& file, std::string_view head) {
  if (head.size() >= 8 && head.substr(4, 4) == "TFL3") {
    return {Match::kUnreadable,
            fmt::format("is a TFLite model, not a profile; {}", kRecordOperators)};
  }
  if (MayBeBinary(head)) {
    const Benchmark start = tflite_reader::ParseBinaryMessage(head);
    if (start.MainGraph() != nullptr) {
      return {.match = Match::kYes, .fingerprint = Fingerprint(start)};
    }
  }
  // Other apps can fill the start of an Android log.
  const bool logcat = head.starts_with("--------- beginning of") || Contains(head, " tflite  ");
  if (head.starts_with('{') || !(HasTables(head) || IsBenchmarkLog(head) || logcat)) return {};
  const absl::StatusOr<std::string> content = file.ReadAll();
  if (!content.ok()) return {Match::kUnreadable, std::string(content.status().message())};
  if (const Benchmark benchmark = Parse(*content); benchmark.MainGraph() != nullptr) {
    return {.match = Match::kYes, .fingerprint = Fingerprint(benchmark)};
  }
  if (!IsBenchmarkLog(*content) && !ContainsAny(*content, {"Profiling Info for", "init_profile"})) {
    return {};
  }
  // The log of a benchmark that ended well may lie beside the file that it wrote.
  return {.match = Match::kUnreadable,
          .advice = WhyNoOperators(*content),
          .is_recording = !Contains(*content, "nference timings in us")};
}

absl::StatusOr<std::vector<Profile>> Read(std::span<const InputFile> files, int /*threads*/) {
  const InputFile& file = files.front();
  const absl::StatusOr<std::string> content = file.ReadAll();
  if (!content.ok()) return FileError(file.name(), content.status());
  const Benchmark benchmark = Parse(*content);
  if (benchmark.MainGraph() == nullptr) return FileError(file.name(), WhyNoOperators(*content));
  if (std::cmp_greater(LongestName(benchmark), file.limits().max_string_bytes)) {
    return FileError(file.name(), "holds a very long name; if it should, raise --limit string");
  }
  std::vector<Profile> profiles;
  profiles.push_back(tflite_reader::BuildProfile(benchmark, file.name()));
  return profiles;
}

}  // namespace

const Format kTfliteFormat = {
    .name = "tflite", .recognize = Recognize, .read = Read, .has_ranks = false};

}  // namespace proflint
