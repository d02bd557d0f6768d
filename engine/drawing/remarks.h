#pragma once

#include <span>
#include <string>

#include "engine/drawing/scene.h"
#include "engine/replay/replay.h"

// Sentences that keep a replayed step from seeming to contradict the report.
namespace proflint {

// `own` is null for a finding of the job, and `replay` if the finding's step is not steady.
std::string WhyNoReplay(const Finding* own, const Replay* replay);

// These are empty if the step gains what the report says.
std::string WhyAnotherSaving(const Views& views, const Wish& wish, const ReplayedStep& replayed);
std::string RemarkOnAllFixes(const Views& views, std::span<const Wish> wishes,
                             const ReplayedStep& replayed);

}  // namespace proflint
