#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/host/outcome.h"
#include "engine/host/plugin_library.h"

// What the process of a team's plugin sends back. It can overwrite its own memory, so decoding
// checks.
namespace proflint {

// The checkers of a plugin, or why it did not load.
struct PluginDescription {
  std::vector<CheckerInfo> checkers;
  std::optional<std::string> failure;
};

std::string Encode(const Outcome& outcome);
std::string Encode(const PluginDescription& description);
// Damaged bytes give a `failure`.
Outcome DecodeOutcome(const std::string& bytes);
PluginDescription DecodeDescription(const std::string& bytes);

}  // namespace proflint
