#pragma once

#include <string>

#include "engine/io/descriptor.h"

namespace proflint::nsys {

// A URI by which SQLite reads `file`, which must outlive the connection. SQLite itself opens only
// files that have a name, and a temporary copy with a name would survive a kill.
std::string UriOf(const Descriptor& file);

}  // namespace proflint::nsys
