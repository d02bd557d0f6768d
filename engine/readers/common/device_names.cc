#include "engine/readers/common/device_names.h"

#include "absl/strings/ascii.h"
#include "engine/names/matcher.h"

namespace proflint {

std::string_view StripRuntimeVersion(std::string_view name) {
  while (true) {
    const size_t at = name.rfind('_');
    if (at == std::string_view::npos) return name;
    const std::string_view suffix = name.substr(at + 1);
    const bool version = suffix.size() > 1 && suffix[0] == 'v' && absl::ascii_isdigit(suffix[1]);
    if (!version && suffix != "ptsz" && suffix != "ptds" && suffix != "spt") return name;
    name = name.substr(0, at);
  }
}

Role RuntimeCallRole(std::string_view name) {
  return BuiltInNames().Of(Kind::kRuntime, StripRuntimeVersion(name)).role;
}

Role CopyRole(std::string_view name) { return BuiltInNames().Of(Kind::kMemcpy, name).role; }

}  // namespace proflint
