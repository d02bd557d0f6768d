#pragma once

#include <vector>

#include "engine/views/views.h"

namespace proflint {

// The column `critical_ns` of `events`.
std::vector<int64_t> CriticalLengthsOf(const Views& views);

// By track, when the critical path runs on it. Empty where `critical_ns` is NULL.
std::vector<Intervals> CriticalTimesOf(const Views& views);

// The collectives of the steady steps that ran on a device, as the subject of an edit.
std::vector<EventId> DeviceCollectives(const Views& views);

}  // namespace proflint
