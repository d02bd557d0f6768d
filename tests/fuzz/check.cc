#include "tests/fuzz/check.h"

#include "engine/job/map.h"
#include "engine/job/reduce.h"
#include "engine/job/snapshot.h"
#include "engine/report/formats.h"

namespace proflint::fuzz {

bool Check(std::string_view content) {
  static const auto advisor = Advisor::Load({.discover_config = false}).value();
  const std::string path = Save("profile", content);
  const absl::StatusOr<MappedRun> run = MapRun({&path, 1}, *advisor, {.limits = kLimits});
  if (!run.ok()) return false;
  EncodeSnapshot(run->ranks).IgnoreError();
  const Report report = Reduce(*run, *advisor, {*run});
  const std::span formats = ReportFormats();
  formats[content.size() % formats.size()].Render(report, {}).IgnoreError();
  return true;
}

}  // namespace proflint::fuzz
