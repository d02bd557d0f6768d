#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "engine/io/yaml.h"

// Parsing the built-in files would take longer than checking a small profile, so the build does
// it: tools/compile_yaml writes these arrays.
namespace proflint {

struct CompiledYaml {
  struct Node {
    YamlNode::Kind kind;
    YamlNode::Style style;
    int line, column;
    std::string_view text;
    int first_child, end_child;  // In `children`. A map's are keys and values in turn.
  };
  std::string_view path;
  std::span<const Node> nodes;    // The last is a list of the documents.
  std::span<const int> children;  // Places in `nodes`.
};

// The files of rules/, and those of rules/names in the order in which they are tried.
std::span<const CompiledYaml> BuiltInPacks();
std::span<const CompiledYaml> BuiltInNamesFiles();

// It has no `text`, so a mistake is placed at its node's start.
std::unique_ptr<YamlFile> ToYamlFile(const CompiledYaml& compiled);

}  // namespace proflint
