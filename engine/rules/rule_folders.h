#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/io/yaml.h"

namespace proflint {

struct FoundYaml {
  std::string path;
  bool in_subfolder = false;
};

// The path itself, or the YAML files in and under a folder, sorted. Hidden files and folders, and
// configurations, are left out. Links are followed, and no folder is read twice. A folder that
// cannot be read is an error, since its rules would silently not run.
absl::StatusOr<std::vector<FoundYaml>> FindRuleFiles(const std::string& path);

// Whether a file is meant to hold rules, if with mistakes. Subfolders also hold other YAML, such
// as the data of cases or the log of a plugin's build.
bool LooksLikeRules(const YamlFile& file);
// The same for a file that does not parse, such as a template.
bool MentionsRules(std::string_view bytes);

}  // namespace proflint
