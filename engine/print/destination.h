#pragma once

#include <string>

namespace proflint {

// Where a report goes.
struct Destination {
  std::string path;  // Empty for stdout. Its suffix picks a message's encoding.
  bool colour = false;
  int columns = 80;
};

}  // namespace proflint
