// The bodies of the SDK's functions. sdk.hpp says when to include this file yourself.
#pragma once

#ifdef PROFLINT_SDK_SEPARATE
#define PROFLINT_DEFINE
#else
#define PROFLINT_DEFINE inline
#endif

#include "proflint/impl/events.hpp"
#include "proflint/impl/findings.hpp"
#include "proflint/impl/groups.hpp"
#include "proflint/impl/intervals.hpp"
#include "proflint/impl/locations.hpp"
#include "proflint/impl/savings.hpp"
#include "proflint/impl/shapes.hpp"
#include "proflint/impl/timeline.hpp"
