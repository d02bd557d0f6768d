#include "engine/readers/registry.h"

#include <utility>
#include <vector>

#include "engine/model/marked_trace.h"
#include "engine/readers/chrome/chrome_format.h"
#include "engine/readers/nsys/nsys_format.h"
#include "engine/readers/onnxruntime/onnxruntime_format.h"
#include "engine/readers/pytorch/pytorch_format.h"
#include "engine/readers/tflite/tflite_format.h"
#include "engine/readers/tfprof/tfprof_format.h"
#include "engine/readers/torch_memory/torch_memory_format.h"
#include "engine/readers/xspace/xspace_format.h"

namespace proflint {
namespace {

constexpr const char* kEmpty =
    "is empty; a profiler writes its file only when it is stopped, as by end_profiling() or "
    "stop_trace()";
constexpr const char* kSnapshot =
    "is a snapshot, which holds only summaries; pass the profile itself, or pass the snapshot "
    "alone to `check`, `diff` or --baseline";
constexpr const char* kMarkedTrace =
    "is a trace that proflint wrote for Perfetto; pass the profile that it was made from";

// Of formats that match equally well, the first wins. Those with a cheap, sure test come first.
const std::vector<const Format*>& Formats() {
  static const std::vector<const Format*> formats = {
      &kNsysFormat,   &kTorchMemoryFormat, &kOnnxRuntimeFormat, &kPyTorchFormat,
      &kTfprofFormat, &kXSpaceFormat,      &kTfliteFormat,      &kChromeFormat,
  };
  return formats;
}

const char* WhyForeign(std::string_view head) {
  constexpr size_t kSector = 512;
  if (head.starts_with("version https://git-lfs")) {
    return "is a Git LFS pointer, not the file itself; run `git lfs pull`";
  }
  if (head.size() >= kSector && head.find_first_not_of('\0') >= kSector) {
    return "is not a profile: it starts with zeros, as an interrupted export or copy does; "
           "export or copy it again";
  }
  return "is not a profile that proflint recognises; it reads PyTorch traces and memory snapshots, "
         "XSpace (.xplane.pb), tfprof's files, TFLite and ONNX Runtime profiles, and Nsight "
         "Systems reports and their SQLite exports";
}

}  // namespace

Identity Identify(const InputFile& file, std::string_view head) {
  using Match = Recognition::Match;
  if (head.find_first_not_of(" \t\r\n") == std::string_view::npos && head.size() < 1024) {
    return {.recognition = {.advice = kEmpty}};
  }
  if (head.starts_with(kSnapshotMagic)) {
    return {.recognition = {Match::kUnreadable, kSnapshot}};
  }
  if (head.starts_with(kMarkedTraceStart)) {
    return {.recognition = {Match::kUnreadable, kMarkedTrace}};
  }
  Identity best;
  for (const Format* format : Formats()) {
    Recognition recognition = format->recognize(file, head);
    if (recognition.match <= best.recognition.match) continue;
    const bool readable = recognition.match >= Match::kMaybe;
    best = {readable ? format : nullptr, std::move(recognition)};
    if (best.recognition.match == Match::kYes) break;
  }
  if (best.recognition.match == Match::kNo) best.recognition.advice = WhyForeign(head);
  return best;
}

}  // namespace proflint
