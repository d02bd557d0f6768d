#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/model/report.h"

namespace proflint {

struct PageTimeline {
  std::vector<std::string> scenes;    // Each is JSON. The page opens on the first.
  std::vector<std::string> problems;  // Ranks that could not be read again.
};

// Chooses the ranks that show `findings` best, and draws them in `most_bytes` at most.
PageTimeline DrawTimeline(const Report& report, std::span<const Finding> findings,
                          size_t most_bytes);

}  // namespace proflint
