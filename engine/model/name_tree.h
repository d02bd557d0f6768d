#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/id_index.h"
#include "engine/base/string_pool.h"

namespace proflint {

using TreeId = int32_t;
inline constexpr TreeId kNoParent = -1;

// Interned paths: name scopes, or call stacks. A parent's id is below its children's.
class NameTree {
 public:
  struct Node {
    TreeId parent = kNoParent;
    StringId name = kNoString;
    // The rest describes a stack frame.
    StringId file = kNoString;
    int32_t line = 0;
    bool library = false;  // Not the user's own code.
  };

  // The node with this parent and name, which is added if new.
  TreeId Intern(const Node& node);
  // The node for `a/b/c` under `parent`.
  TreeId InternPath(std::string_view path, StringPool& strings, TreeId parent = kNoParent);
  std::string Path(TreeId id, const StringPool& strings) const;

  const Node& operator[](TreeId id) const { return nodes_[id]; }
  TreeId size() const { return static_cast<TreeId>(nodes_.size()); }

 private:
  std::vector<Node> nodes_;
  IdIndex index_;
};

}  // namespace proflint
