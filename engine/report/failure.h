#pragma once

#include <span>
#include <string>

#include "engine/base/diagnostic.h"

namespace proflint {

// What a script gets in place of a result.
std::string FailureJson(std::span<const Diagnostic> errors);

}  // namespace proflint
