#include "engine/readers/tflite/benchmark.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/names/matcher.h"
#include "engine/readers/common/strings.h"

namespace proflint::tflite_reader {

const Section* Benchmark::MainGraph() const {
  const auto found = std::ranges::find_if(sections, [](const Section& section) {
    return !section.at_start_up && !section.inside_delegate && !section.rows.empty();
  });
  return found == sections.end() ? nullptr : &*found;
}

bool TypeHasTag(std::string_view type, std::string_view tag) {
  return BuiltInNames().Of(Kind::kOp, type, "tflite").Has(tag);
}

bool IsPartition(const NodeRow& row) {
  return !row.name.starts_with(kDelegatePrefix) && TypeHasTag(row.type, "partition");
}

std::string_view ProviderOf(const NodeRow& row) {
  const std::string& type = row.type;
  if (type == "TfLiteFlexDelegate" || type.starts_with("Flex")) return "Flex";
  // XNNPACK's types give a layout in brackets: "Convolution (NHWC, F32) IGEMM".
  if (type == "TfLiteXNNPackDelegate" || Contains(type, " (N")) return "XNNPACK";
  if (IsPartition(row)) return type;
  if (!row.name.starts_with(kDelegatePrefix)) return "CPU";
  // Nothing else tells a TensorFlow operator than its bare name: "Erf".
  const bool bare = !type.empty() && absl::ascii_isupper(type[0]) &&
                    std::ranges::all_of(type, absl::ascii_isalnum) &&
                    std::ranges::any_of(type, absl::ascii_islower);
  return bare ? "Flex" : "delegate";
}

}  // namespace proflint::tflite_reader
