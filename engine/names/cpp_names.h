#pragma once

#include <string_view>
#include <vector>

namespace proflint {

// A function or a type, with the innermost named namespace around it. Both are borrowed.
struct CppName {
  std::string_view scope;
  std::string_view name;
};

// A C++ function's own name, then the first names among its template arguments, in order. It may be
// mangled, or cut off. Empty if the text is not a C++ function.
std::vector<CppName> ReadCppNames(std::string_view function);

}  // namespace proflint
