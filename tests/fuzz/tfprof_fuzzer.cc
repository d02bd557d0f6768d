// Any bytes as a graph or a profile of the tfprof library, through its views, outputs and advice.

#include <array>
#include <string>

#include "engine/readers/tfprof/content.h"
#include "proflint/tfprof.h"
#include "tests/fuzz/harness.h"

namespace proflint::tfprof {
namespace {

void Explore(const std::string& bytes, bool is_profile) {
  Stats stats;
  if (is_profile) {
    stats.AddProfile(Source::Bytes(bytes));
  } else {
    stats.AddGraph(Source::Bytes(bytes));
    stats.DeriveOpLog();
  }
  stats.Serialize();
  if (bytes.size() % 7 == 0) stats.Advise();  // It is slow.
  const std::string file = ":outfile=" + fuzz::Save("output", "");
  const std::array<std::string, 4> outputs = {"stdout", "json", "timeline" + file, "pprof" + file};
  for (const View view : {View::kScope, View::kGraph, View::kOp, View::kCode}) {
    Options options = {.step = static_cast<int64_t>(bytes.size() % 3) - 1};
    stats.Rows(view, options);
    options.output = outputs[bytes.size() % (view == View::kCode ? 4 : view == View::kOp ? 2 : 3)];
    if (options.output == "stdout") {
      options.select = {"micros", "bytes", "params", "float_ops", "device", "input_shapes"};
    }
    stats.Render(view, options);
  }
}

}  // namespace
}  // namespace proflint::tfprof

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using proflint::tfprof::Content;
  const std::string bytes(data, data + size);
  const Content content = proflint::tfprof::Identify(bytes);
  if (content == Content::kUnknown) return -1;
  try {
    proflint::tfprof::Explore(bytes, content == Content::kProfile);
  } catch (const proflint::tfprof::Error&) {
    return 0;
  }
  return 0;
}
