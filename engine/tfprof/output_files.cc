#include "engine/tfprof/output_files.h"

#include "engine/report/earlier_report.h"

namespace proflint::tfprof {
namespace {

// TensorFlow's own timelines are profiles. They name their processes otherwise.
bool IsEarlierTimeline(std::string_view start) {
  constexpr std::string_view kFirstProcess =
      R"({"traceEvents":[{"ph":"M","name":"process_name","pid":0,"args":{"name":")";
  if (!start.starts_with(kFirstProcess)) return start == "{\"traceEvents\":[]}\n";
  start.remove_prefix(kFirstProcess.size());
  return start.starts_with("Scope:0\"") || start.starts_with("Op scheduling threads: ") ||
         start.starts_with("Op execution threads: ");
}

// Its first sample type is "count" in the unit "count", and its second has the next string.
bool IsEarlierPprof(std::string_view start) {
  return start.starts_with("\x0a\x04\x08\x01\x10\x01\x0a\x04\x08\x02\x10");
}

}  // namespace

absl::StatusOr<std::optional<OutputFile>> ClaimOutput(const Output& output,
                                                      std::span<const std::string> inputs) {
  if (output.kind == Output::Kind::kPprof) {
    return OutputFile::Claim(output.path, {"an earlier pprof output", IsEarlierPprof}, inputs);
  }
  if (output.kind != Output::Kind::kFile) return std::nullopt;
  return OutputFile::Claim(output.path,
                           {"an earlier report", IsEarlierReport, kLongestMessageBytes}, inputs);
}

absl::StatusOr<OutputFile> ClaimTimeline(const std::string& path,
                                         std::span<const std::string> inputs) {
  return OutputFile::Claim(path, {"an earlier timeline output", IsEarlierTimeline}, inputs);
}

absl::StatusOr<OutputFile> ClaimProfile(const std::string& path, std::string_view profile,
                                        std::span<const std::string> inputs) {
  const auto is_same = [profile](std::string_view content) { return content == profile; };
  return OutputFile::Claim(path, {"the same profile", is_same, profile.size() + 1}, inputs);
}

}  // namespace proflint::tfprof
