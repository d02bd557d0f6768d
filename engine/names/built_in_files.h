#pragma once

#include <span>
#include <string_view>

namespace proflint {

struct BuiltInNamesFile {
  std::string_view path;
  std::string_view text;
};

// The files of rules/names, in the order in which they are tried.
std::span<const BuiltInNamesFile> BuiltInNamesFiles();

}  // namespace proflint
