#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/checker_limits.h"

namespace proflint {

// Runs task(0) to task(count - 1) in turn in a forked child, and gives the bytes of each. A task
// that crashes, exits, passes a limit or writes to stdout fails with what happened, and the rest
// go on in a new child. Passing a limit is kResourceExhausted.
//
// No other thread may hold a lock that a task needs.
std::vector<absl::StatusOr<std::string>> RunIsolated(size_t count,
                                                     const std::function<std::string(size_t)>& task,
                                                     const IsolationLimits& limits);

}  // namespace proflint
