#pragma once

#include <optional>

#include "absl/status/status.h"
#include "engine/model/report.h"
#include "engine/report/formats.h"

namespace proflint {

// The events of a few ranks as a Chrome trace, with their steps and findings.
absl::Status StreamTrace(const Report& report, const Sink& sink);
// Names the ranks that a trace holds, unless that is all of them.
std::optional<Diagnostic> NoteOnTracedRanks(const Report& report);
absl::Status NoEventsToTrace(std::string_view snapshot);

}  // namespace proflint
