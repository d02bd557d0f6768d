#include "checkers/common/compute.h"

#include "checkers/compute/checks.h"

namespace checkers = proflint::checkers;

PROFLINT_PLUGIN(
    {.name = "compute/hot-op",
     .check = checkers::CheckHotOp,
     .views = PROFLINT_TIMELINE_VIEWS,
     .parameters = "share:percent least_types:number",
     .values = "name self_ns compute_share next"},
    {.name = "compute/gather-scatter",
     .check = checkers::CheckGatherScatter,
     .views = PROFLINT_TIMELINE_VIEWS,
     .parameters = "share:percent",
     .values = "name work_ns compute_share"},
    {.name = "compute/unfused-attention",
     .check = checkers::CheckUnfusedAttention,
     .views = PROFLINT_TIMELINE_VIEWS,
     .parameters =
         "least_length:number least_softmax:duration removed:percent no_fused_kernel:text",
     .values = PROFLINT_FASTER_VALUES " scores"},
    {.name = "compute/layout-conversion",
     .check = checkers::CheckLayoutConversion,
     .views = PROFLINT_TIMELINE_VIEWS,
     .parameters = "share:percent warning_share:percent least_calls:number removed:percent "
                   "removed_from_library:percent conv3d_ops:text",
     .values = PROFLINT_FASTER_VALUES},
    {.name = "compute/unfused-elementwise",
     .check = checkers::CheckUnfusedElementwise,
     .views = PROFLINT_TIMELINE_VIEWS,
     .parameters = "share:percent least_length:number least_chains:number least_call:duration "
                   "removed:percent",
     .values = PROFLINT_FASTER_VALUES " chain"},
    {.name = "compute/unaligned-shapes",
     .check = checkers::CheckUnalignedShapes,
     .views = PROFLINT_TIMELINE_VIEWS " devices",
     .parameters = "least_size:number removed:percent",
     .values = PROFLINT_FASTER_VALUES " size padded"},
    {.name = "compute/small-grid",
     .check = checkers::CheckSmallGrid,
     .views = PROFLINT_TIMELINE_VIEWS " devices",
     .parameters = "share:percent fill:percent busy:percent",
     .values = "compute_share blocks multiprocessors"},
    {.name = "compute/below-roofline",
     .check = checkers::CheckBelowRoofline,
     .views = PROFLINT_TIMELINE_VIEWS " roofline",
     .parameters = "share:percent below:percent target:percent least_call:duration",
     .values = PROFLINT_FASTER_VALUES " name shapes roof_share bound"})
