#pragma once

#include <string_view>

namespace proflint::sdk::impl {

// Frames are named `file(line): function`, or `file:line function`. Empty if only the file is
// known.
inline std::string_view FunctionOfFrame(std::string_view name, std::string_view file) {
  if (name.ends_with(".py") && file.ends_with(name)) return {};
  const size_t space = name.rfind(' ');
  return space == std::string_view::npos ? name : name.substr(space + 1);
}

}  // namespace proflint::sdk::impl
