#pragma once

#include <utility>

#include "engine/model/finding.h"
#include "engine/views/views.h"

namespace proflint {

// One rank with all its events. Its text may name home folders.
struct OpenRank {
  explicit OpenRank(Profile finished) : profile(std::move(finished)), views(profile) {}

  // This rank's own form of a reported finding, with claims and edits. Null if it has none.
  const Finding* Find(const Finding& reported) const;

  Profile profile;
  Views views;
  Advice advice;
  TableSet summaries;
};

}  // namespace proflint
