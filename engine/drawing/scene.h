#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/drawing/lane.h"
#include "engine/views/open_rank.h"

namespace proflint {

// Lanes on one time axis.
struct Sheet {
  Lane causes;
  std::vector<Lane> lanes;
};

struct ReplayedStep {
  int32_t step = 0;
  Interval window;  // It starts where the recorded step does.
  Sheet sheet;
  int64_t shift_ns = 0;            // By which what runs at the worst instance has moved.
  bool needs_other_fixes = false;  // They are made too, since it pays only with them.
  std::string remark;              // Why it gains more or less than the report says, if it does.
};

// A finding to be marked in a scene.
struct Wish {
  const Finding* reported = nullptr;
  const Finding* own = nullptr;  // The rank's own form of it; null for a finding of the job.
  bool is_home = false;          // This is the rank on which it is to be looked at.
};

struct Mark {
  Lane claims;
  // Only at home. A finding of the job has a step and no instance.
  int32_t step = kNone;
  std::optional<Interval> worst;
  std::optional<ReplayedStep> replay;
  std::string why_no_replay;
};

// One rank's whole recording: a few steps in detail, and the rest in outline.
struct Scene {
  Interval time;
  int32_t typical_step = kNone;
  std::vector<int32_t> detailed_steps;
  Sheet recorded;
  size_t tracks_left_out = 0;
  std::vector<Lane> critical;  // For each track that the critical path visits.
  std::vector<Mark> marks;     // One for each wish.
  std::optional<ReplayedStep> all_fixes;
};

// `more_steps` are also drawn in detail. A `size` of 1 gives about 100,000 boxes at most.
Scene DrawScene(const OpenRank& rank, std::span<const Wish> wishes,
                std::span<const int32_t> more_steps, double size);

}  // namespace proflint
