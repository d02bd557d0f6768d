// Any bytes as a file, through unpacking, recognition, the reader that claims them, and every view.

#include <cstdint>
#include <string>

#include "engine/readers/load.h"
#include "engine/views/views.h"
#include "tests/fuzz/harness.h"

namespace proflint {
namespace {

// Columns are built when first read.
void ReadViews(const Profile& profile) {
  const Views views(profile);
  for (const std::string& name : views.Names()) {
    const Table& table = *views.Find(name);
    if (table.rows() > 0) table.RowAt(table.rows() - 1);
  }
}

}  // namespace
}  // namespace proflint

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string path = proflint::fuzz::Save("profile", proflint::fuzz::Bytes(data, size));
  const auto plan = proflint::PlanRun({&path, 1}, proflint::fuzz::kLimits);
  if (!plan.ok()) return 0;
  for (const proflint::RunPart& part : plan->parts) {
    const auto profiles = proflint::LoadPart(part, proflint::BuiltInNames(), 1);
    if (!profiles.ok()) continue;
    for (const proflint::Profile& profile : *profiles) proflint::ReadViews(profile);
  }
  return 0;
}
