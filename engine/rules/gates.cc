#include "engine/rules/gates.h"

#include <fmt/core.h>

namespace proflint {

bool IsGate(const Rule& rule) { return rule.built_in && !rule.gate.empty(); }

bool IsBudget(const Rule& rule) { return IsGate(rule) && rule.gate != "baseline"; }

bool SpellsOut(std::string_view pattern, const Rule& gate) {
  return pattern == gate.id ||
         (IsBudget(gate) && pattern.substr(0, pattern.find('/')) == gate.family());
}

std::optional<Diagnostic> WarningIfLoosened(const Rule& gate, bool ignored) {
  if (ignored) {
    return Diagnostic{
        Severity::kWarning,
        fmt::format("{} is ignored, so {}", gate.id,
                    IsBudget(gate) ? "that budget is not checked"
                                   : "a step that is slower than the baseline's passes")};
  }
  const Severity severity = gate.configured.Apply(gate.severity.fixed.value_or(Severity::kNote));
  if (severity == Severity::kError) return std::nullopt;
  return Diagnostic{Severity::kWarning, fmt::format("an override lowers {} from an error to a {}",
                                                    gate.id, NameOf(severity))};
}

}  // namespace proflint
