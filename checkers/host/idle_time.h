#pragma once

#include "checkers/host/host.h"
#include "proflint/sdk.hpp"

// What host/device-idle and host/python-overhead share.
namespace proflint::checkers::host {

using namespace sdk;

// Fewer gaps may be chance.
inline constexpr size_t kManyGaps = 20;

double ShareOf(int64_t part, int64_t whole);

// With no steps, what comes before the first kernel and after the last is not the job's loop.
Intervals JudgedTime(const Timeline& timeline);

// The part of `idle` that passes before the host launches the device's next work.
Intervals StarvedTime(const Run& run, const Intervals& idle);

int64_t LongestNs(const Intervals& time);

// A few long pauses may be start-up, or the profiler starting or stopping.
Severity MostFor(const Timeline& timeline, const Intervals& pauses);

// What may be start-up comes once, so it is no saving in each step.
void Bound(const Timeline& timeline, Severity most, Finding& finding);

// Where a queue's get() and a future's result() wait.
bool AwaitsThread(std::string_view function);

// Whether a loop that does not train only waits in its pauses, as a server does for requests.
// Other code in them may take up to `most_other_share` of the step.
bool AwaitsWork(const Timeline& timeline, const Intervals& pauses, double most_other_share);

}  // namespace proflint::checkers::host
