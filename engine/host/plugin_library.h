#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/rules/parameter.h"
#include "proflint/plugin.h"

namespace proflint {

// What a plugin says of one checker.
struct CheckerInfo {
  struct Parameter {
    std::string name;
    ParameterType type = ParameterType::kNumber;
  };
  std::string name;
  std::vector<std::string> views;
  std::vector<Parameter> parameters;
  std::vector<std::string> values;  // Empty if it does not say.
};

// A plugin that is loaded into this process. It stays loaded for good: its code may still own
// thread-local objects when the library's last user is gone.
struct PluginLibrary {
  std::vector<CheckerInfo> checkers;
  std::vector<proflint_checker> entries;  // One for each of `checkers`.
  std::vector<std::string> digests;       // Likewise; only the built-in plugin states them.
};

// Runs the plugin's code. Errors do not name the file.
absl::StatusOr<PluginLibrary> LoadPluginLibrary(const std::string& path);

// The parts of the installation that this code is part of.
struct Installation {
  std::string root;
  std::string rules;
  std::string checkers;  // The built-in plugin.
};
absl::StatusOr<Installation> FindInstallation();

}  // namespace proflint
