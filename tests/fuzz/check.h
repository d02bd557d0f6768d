#pragma once

#include <optional>
#include <string_view>

#include "engine/job/mapped_run.h"
#include "engine/model/report.h"
#include "tests/fuzz/harness.h"

namespace proflint::fuzz {

// The map step of `check`, for a file with this content. Its size picks the rules'
// thresholds. Nothing if the file is refused.
std::optional<MappedRun> Map(std::string_view content);

// The reduce step. `choice`, the same size, also picks one kind of report, and whether to take a
// snapshot or compare with a baseline.
Report Check(const MappedRun& run, size_t choice);

}  // namespace proflint::fuzz
