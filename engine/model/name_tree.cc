#include "engine/model/name_tree.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "engine/base/home_paths.h"

namespace proflint {

TreeId NameTree::Intern(const Node& node) {
  const size_t hash = absl::HashOf(node.parent, node.name);
  const auto is_it = [&](uint32_t id) {
    return nodes_[id].parent == node.parent && nodes_[id].name == node.name;
  };
  if (const auto known = index_.Find(hash, is_it)) return static_cast<TreeId>(*known);
  index_.Add(hash, size());
  nodes_.push_back(node);
  return size() - 1;
}

TreeId NameTree::InternPath(std::string_view path, StringPool& strings, TreeId parent) {
  // Once in parts, a home could not be told any more.
  const std::string hidden = WithoutHome(path);
  path = hidden;
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    if (!part.empty()) parent = Intern({.parent = parent, .name = strings.Intern(part)});
    path.remove_prefix(std::min(path.size(), part.size() + 1));
  }
  return parent;
}

std::string NameTree::Path(TreeId id, const StringPool& strings) const {
  std::vector<std::string_view> parts;
  for (; id != kNoParent; id = nodes_[id].parent) parts.push_back(strings[nodes_[id].name]);
  std::string path;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (part != parts.rbegin()) path += '/';
    path += *part;
  }
  return path;
}

}  // namespace proflint
