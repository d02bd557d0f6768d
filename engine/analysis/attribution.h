#pragma once

#include "engine/model/profile.h"

namespace proflint {

// Gives each event the stack and scope that it ran for, where the reader gave none: from the
// Python calls, modules and named ranges around it, from the thread that it works for, from its
// forward operator, or from its launcher. The events must be ordered and nested.
void AttributeToCode(Profile& profile);

}  // namespace proflint
