#include "engine/io/compiled_yaml.h"

namespace proflint {

std::unique_ptr<YamlFile> ToYamlFile(const CompiledYaml& compiled) {
  auto file = std::make_unique<YamlFile>();
  file->path = compiled.path;
  file->nodes.resize(compiled.nodes.size());
  const auto child = [&](int place) { return &file->nodes[compiled.children[place]]; };
  auto node = file->nodes.begin();
  for (const CompiledYaml::Node& from : compiled.nodes) {
    *node = {from.kind, from.style, from.line, from.column, file.get(), std::string(from.text)};
    for (int at = from.first_child; at < from.end_child; ++at) {
      if (from.kind == YamlNode::Kind::kList) {
        node->items.push_back(child(at));
      } else if ((at - from.first_child) % 2 == 0) {
        node->entries.push_back({child(at), child(at + 1)});
      }
    }
    ++node;
  }
  file->documents = file->nodes.back().items;
  return file;
}

}  // namespace proflint
