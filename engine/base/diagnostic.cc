#include "engine/base/diagnostic.h"

#include <array>

#include "absl/strings/match.h"

namespace proflint {
namespace {

constexpr std::array kNames = {"note", "warning", "error"};

}  // namespace

std::string_view NameOf(Severity severity) { return kNames[static_cast<size_t>(severity)]; }

std::optional<Severity> ParseSeverity(std::string_view name) {
  for (size_t level = 0; level < kNames.size(); ++level) {
    if (absl::EqualsIgnoreCase({name.data(), name.size()}, kNames[level])) {
      return static_cast<Severity>(level);
    }
  }
  return std::nullopt;
}

}  // namespace proflint
