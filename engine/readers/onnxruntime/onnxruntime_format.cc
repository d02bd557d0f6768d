#include "engine/readers/onnxruntime/onnxruntime_format.h"

#include "engine/base/status.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/onnxruntime/session_builder.h"

namespace proflint {
namespace {

Recognition Recognize(const InputFile& /*file*/, std::string_view head) {
  if (JsonOpening(head) == '\0') return {};
  if (head == "[\n]\n") {
    return {
        .match = Recognition::Match::kUnreadable,
        .advice = "is an ONNX Runtime profile with no events; call run() before end_profiling()",
        .is_recording = true};
  }
  const auto has = [&](std::string_view text) { return Contains(head, text); };
  const bool session = has("\"Session\"") && (has("\"model_loading_") || has("\"model_run\"") ||
                                              has("\"session_initialization\""));
  const bool node = has("\"Node\"") && has("_kernel_time\"");
  if (!has("\"ph\"") || !(session || node)) return {};
  return {Recognition::Match::kYes};
}

absl::StatusOr<std::vector<Profile>> Read(std::span<const InputFile> files, int threads) {
  std::vector<Profile> profiles(1);
  Profile& profile = profiles.front();
  profile.format = profile.framework = "onnxruntime";
  profile.only_infers = true;
  profile.source = files.front().name();
  SessionBuilder builder(profile);
  const ChromeTraceOptions options = {
      .on_event = [&](const TraceEvent& event) { builder.AddEvent(event); },
      .phases = "XBE",
      .threads = threads};
  ASSIGN_OR_RETURN(const TraceDamage damage, ReadChromeTrace(files.front(), options));
  damage.ReportTo(profile);
  RETURN_IF_ERROR(builder.Finish());
  return profiles;
}

}  // namespace

const Format kOnnxRuntimeFormat = {.name = "onnxruntime", .recognize = Recognize, .read = Read};

}  // namespace proflint
