#pragma once

#include "proflint/impl/merge_runs.hpp"

namespace proflint {

using sdk::impl::MergeRuns;

}  // namespace proflint
