#pragma once

#include "engine/views/views.h"

namespace proflint {

// Adds what the analysis makes of a rank to its row of `profile`.
Table WithJudgements(const Views& views, Table profile);

}  // namespace proflint
