#pragma once

#include <span>
#include <string>

#include "engine/drawing/scene.h"
#include "engine/model/report.h"

// A scene as the JSON that html/scene.js decodes.
namespace proflint {

struct SceneHead {
  std::string title;
  int rank = 0;
  bool is_baseline = false;
  bool is_usual = false;         // It has the median of the ranks' own work.
  std::vector<size_t> findings;  // For each mark, its finding's place in the report.
};

std::string SceneJson(const SceneHead& head, const OpenRank& rank, const Scene& scene);

// The slice that a snapshot holds for the one finding of `head`. `steps` are of all ranks.
std::string SliceJson(const SceneHead& head, const TimelineSlice& slice, const Table& steps);

}  // namespace proflint
