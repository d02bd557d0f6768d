// Any bytes as a profile, through every rule and report. It is far slower than profile_fuzzer.

#include "tests/fuzz/check.h"

#include "engine/job/snapshot.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = proflint::fuzz::Bytes(data, size);
  const auto run = proflint::IsSnapshot(bytes) ? std::nullopt : proflint::fuzz::Map(bytes);
  if (!run) return -1;
  proflint::fuzz::Check(*run, size);
  return 0;
}
