#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "engine/io/yaml.h"
#include "engine/model/table.h"
#include "engine/names/matcher.h"
#include "engine/rules/rule.h"

namespace proflint {

// Reads a case's `events` as a reader would a profile, and gives the views of all its ranks.
absl::StatusOr<std::unique_ptr<TableSource>> BuildTimeline(const YamlNode& test, const Rule& rule,
                                                           const NameMatcher& names);

}  // namespace proflint
