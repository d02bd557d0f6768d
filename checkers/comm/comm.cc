#include "checkers/comm/checks.h"
#include "checkers/common/timeline.h"

namespace checkers = proflint::checkers;

#define COLLECTIVE_VIEWS PROFLINT_TIMELINE_VIEWS " causes"

PROFLINT_PLUGIN(
    {.name = "comm/exposed",
     .check = checkers::CheckExposed,
     .views = COLLECTIVE_VIEWS,
     .parameters = "share:percent moderate:percent high:percent large:bytes slow:bytes "
                   "sound:bytes fsdp1_ranges:text fsdp2_ranges:text",
     .values = "time_ns time_share calls collective largest_calls mean_bytes rate_bytes limit"},
    {.name = "comm/small-collectives",
     .check = checkers::CheckSmallCollectives,
     .views = COLLECTIVE_VIEWS,
     .parameters = "small:bytes quick:duration least_calls:number barrier_share:percent",
     .values = "time_ns time_share calls mean_bytes median_ns"},
    {.name = "comm/pipeline-bubble",
     .check = checkers::CheckPipelineBubble,
     .views = COLLECTIVE_VIEWS,
     .parameters = "share:percent removed:percent",
     .values = "time_ns time_share calls"},
    {.name = "comm/sync-every-microbatch",
     .check = checkers::CheckSyncEveryMicrobatch,
     .views = COLLECTIVE_VIEWS,
     .values = "time_ns time_share calls passes"},
    {.name = "comm/unused-parameter-search",
     .check = checkers::CheckUnusedParameterSearch,
     .views = COLLECTIVE_VIEWS,
     .values = "time_ns time_share calls"},
    {.name = "comm/slow-backend",
     .check = checkers::CheckSlowBackend,
     .views = COLLECTIVE_VIEWS " devices",
     .parameters = "large:bytes removed:percent",
     .values = "time_ns time_share calls mean_bytes devices"},
    {.name = "comm/straggler",
     .check = checkers::CheckStraggler,
     .views = "steps collectives op ranges code",
     .parameters = "share:percent least_steps:number",
     .values = "rank who wait_ns late_steps steps extra_ns cause"},
    {.name = "comm/imbalance",
     .check = checkers::CheckImbalance,
     .views = "steps collectives",
     .parameters = "share:percent least_steps:number",
     .values = "wait_ns late_ranks steps extra_ns cause"})
