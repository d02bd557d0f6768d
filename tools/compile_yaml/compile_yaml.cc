// compile_yaml OUTPUT FUNCTION FILE...: writes C++ in which FUNCTION() gives the parsed files.

#include <fmt/core.h>
#include <fmt/os.h>

#include <unordered_map>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "engine/io/yaml.h"

namespace {

using proflint::YamlNode;

// The initialisers of a CompiledYaml's arrays.
struct Arrays {
  int Add(const YamlNode& node) {
    if (const auto known = places.find(&node); known != places.end()) return known->second;
    std::vector<int> own;
    own.reserve(node.items.size() + 2 * node.entries.size());
    for (const YamlNode* item : node.items) own.push_back(Add(*item));
    for (const auto& [key, value] : node.entries) own.insert(own.end(), {Add(*key), Add(*value)});
    nodes += fmt::format("{{Kind({}), Style({}), {}, {}, \"{}\", {}, {}}},\n",
                         static_cast<int>(node.kind), static_cast<int>(node.style), node.line,
                         node.column, absl::CEscape(node.text), children.size(),
                         children.size() + own.size());
    children.insert(children.end(), own.begin(), own.end());
    return places.emplace(&node, places.size()).first->second;
  }

  std::unordered_map<const YamlNode*, int> places;
  std::string nodes;
  std::vector<int> children;
};

}  // namespace

int main(int argc, char** argv) {
  std::string arrays, files;
  for (int at = 3; at < argc; ++at) {
    const auto file = proflint::ReadYaml(argv[at]);
    if (!file.ok()) {
      fmt::print(stderr, "error: {}\n", std::string(file.status().message()));
      return 1;
    }
    Arrays each;
    each.Add({.kind = YamlNode::Kind::kList, .items = (*file)->documents});
    arrays += fmt::format(
        "static constexpr CompiledYaml::Node kNodes{0}[] = {{\n{1}}};\n"
        "static constexpr int kChildren{0}[] = {{{2}}};\n",
        at, each.nodes, absl::StrJoin(each.children, ","));
    files += fmt::format("{{\"{0}\", kNodes{1}, kChildren{1}}},\n", argv[at], at);
  }
  fmt::output_file(argv[1]).print(
      "#include \"engine/io/compiled_yaml.h\"\n"
      "namespace proflint {{\n"
      "std::span<const CompiledYaml> {}() {{\n"
      "using Kind = YamlNode::Kind;\nusing Style = YamlNode::Style;\n"
      "{}static constexpr CompiledYaml kFiles[] = {{\n{}}};\nreturn kFiles;\n}}\n}}\n",
      argv[2], arrays, files);
}
