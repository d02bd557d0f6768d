#include "engine/views/open_rank.h"

#include "engine/base/home_paths.h"

namespace proflint {

const Finding* OpenRank::Find(const Finding& reported) const {
  for (const Finding& own : advice.findings) {
    if (own.rule == reported.rule && WithoutHome(own.subject) == reported.subject) return &own;
  }
  return nullptr;
}

}  // namespace proflint
