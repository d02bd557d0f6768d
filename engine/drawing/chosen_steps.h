#pragma once

#include "engine/views/views.h"

// The steps that are worth a look. Each function gives kNone if there is no such step.
namespace proflint {

// The steady step whose causes are most like the mean's, of those that savings were replayed on.
int32_t TypicalStep(const Views& views);
// The steady step with most time outside collectives, in which other ranks wait longest for this.
int32_t BusiestStep(const Views& views);
// The step that holds most of `time`.
int32_t StepAround(const Views& views, Interval time);

}  // namespace proflint
