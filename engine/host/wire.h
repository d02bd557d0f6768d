#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/host/outcome.h"
#include "engine/host/plugin_library.h"

// What the process of a third-party plugin sends back. Both ends are the same program, so the
// bytes are no stored format. A plugin can overwrite its process's memory, so decoding checks them.
namespace proflint {

// The checkers of a plugin, or why it did not load.
struct PluginDescription {
  std::vector<CheckerInfo> checkers;
  std::optional<std::string> failure;
};

std::string Encode(Outcome outcome);
std::string Encode(PluginDescription description);
// Damaged bytes give a `failure`.
Outcome DecodeOutcome(std::string_view bytes);
PluginDescription DecodeDescription(std::string_view bytes);

}  // namespace proflint
