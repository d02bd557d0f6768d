// The built-in plugin: all the checkers that the families declare, and one copy of the SDK.

#include <string>
#include <string_view>

#include "proflint/definitions.hpp"

PROFLINT_PLUGIN()

// FAMILY=DIGEST for each family, and then null. The build writes it.
extern const char* const kFamilyDigests[];

// Of the sources of the checker's family and of the SDK.
extern "C" [[gnu::visibility("default")]] const char* proflint_source_digest(const char* checker) {
  const auto* declared = proflint::sdk::impl::Declared::last;
  while (std::string_view(declared->checker.name) != checker) declared = declared->previous;
  std::string_view folder = declared->file;
  folder = folder.substr(0, folder.rfind('/'));
  const std::string family = std::string(folder.substr(folder.rfind('/') + 1)) + "=";
  for (const char* const* entry = kFamilyDigests; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with(family)) return *entry + family.size();
  }
  return "";
}
