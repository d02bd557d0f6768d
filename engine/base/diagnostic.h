#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace proflint {

enum class Severity : uint8_t { kNote, kWarning, kError };

std::string_view NameOf(Severity severity);
// Ignores case.
std::optional<Severity> ParseSeverity(std::string_view name);

// Something that the user should know about the analysis itself. An error makes `check` exit with
// 2 after it has reported all that it could.
struct Diagnostic {
  Severity severity = Severity::kNote;
  std::string message;
  bool operator==(const Diagnostic&) const = default;
};

}  // namespace proflint
