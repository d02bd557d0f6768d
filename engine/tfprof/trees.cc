#include "engine/tfprof/trees.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "engine/base/text.h"
#include "engine/tfprof/node_values.h"

namespace proflint::tfprof {
namespace {

// Takes items and their nodes in any order, and lays them out depth first.
class TreeBuilder {
 public:
  int32_t Add(Tree::Item item) {
    items_.push_back(item);
    return static_cast<int32_t>(items_.size() - 1);
  }
  // The child of `item.parent` that has `key`, which is added if new.
  int32_t Intern(std::string_view key, const Tree::Item& item) {
    const auto [entry, added] = children_.try_emplace({item.parent, key});
    if (added) entry->second = Add(item);
    return entry->second;
  }
  // An item's nodes stay in the order in which they join.
  void Join(int32_t item, NodeId node) { members_.emplace_back(item, node); }

  enum class Siblings : uint8_t { kAsAdded, kByName };

  Tree Finish(Siblings siblings) && {
    std::vector<int32_t> parents, order(items_.size());
    parents.reserve(items_.size());
    for (const Tree::Item& item : items_) parents.push_back(item.parent);
    std::iota(order.begin(), order.end(), 0);
    if (siblings == Siblings::kByName) {
      std::ranges::sort(order, {},
                        [&](int32_t at) { return std::pair(parents[at], items_[at].name); });
    }
    Tree tree;
    std::vector<int32_t> place(items_.size());
    for (const int32_t at : DepthFirst(parents, order)) {
      place[at] = static_cast<int32_t>(tree.items.size());
      tree.items.push_back(items_[at]);
      if (at != 0) tree.items.back().parent = place[parents[at]];
    }
    for (auto& [item, node] : members_) item = place[item];
    std::ranges::stable_sort(members_, {}, &std::pair<int32_t, NodeId>::first);
    auto member = members_.begin();
    for (int32_t at = 0; at < std::ssize(tree.items); ++at) {
      tree.items[at].first_node = static_cast<uint32_t>(tree.nodes.size());
      for (; member != members_.end() && member->first == at; ++member) {
        tree.nodes.push_back(member->second);
      }
    }
    return tree;
  }

 private:
  std::vector<Tree::Item> items_ = {{kRootName}};
  std::vector<std::pair<int32_t, NodeId>> members_;
  absl::flat_hash_map<std::pair<int32_t, std::string_view>, int32_t> children_;
};

Tree ScopeTree(const Recording& recording) {
  TreeBuilder builder;
  for (NodeId id = 0; id < std::ssize(recording.nodes); ++id) {
    const std::string_view name = recording.strings[recording.nodes[id].name];
    int32_t item = 0;
    for (size_t start = 0, end = 0; start <= name.size(); start = end + 1) {
      end = std::min(name.find('/', start), name.size());
      item = builder.Intern(name.substr(start, end - start), {name.substr(0, end), item});
    }
    builder.Join(item, id);
  }
  return std::move(builder).Finish(TreeBuilder::Siblings::kByName);
}

// A node's children are its inputs. A shared input belongs to the first path that reaches it.
Tree GraphTree(const Recording& recording, std::span<const NodeId> nodes_by_name) {
  std::vector<bool> consumed(recording.nodes.size()), entered(recording.nodes.size());
  for (const GraphNode& node : recording.nodes) {
    for (const Input& input : node.declared.inputs) {
      if (const NodeId source = recording.Find(input.node); source != kNone)
        consumed[source] = true;
    }
  }
  Tree tree{.items = {{kRootName}}};
  std::vector<std::pair<NodeId, int32_t>> waiting;  // With the item that reached it.
  for (size_t at = nodes_by_name.size(); at-- > 0;) {
    if (!consumed[nodes_by_name[at]]) waiting.emplace_back(nodes_by_name[at], 0);
  }
  while (!waiting.empty()) {
    const auto [id, parent] = waiting.back();
    waiting.pop_back();
    if (id == kNone || entered[id]) continue;
    entered[id] = true;
    const GraphNode& node = recording.nodes[id];
    const auto item = static_cast<int32_t>(tree.items.size());
    tree.items.push_back({.name = recording.strings[node.name],
                          .parent = parent,
                          .first_node = static_cast<uint32_t>(tree.nodes.size())});
    tree.nodes.push_back(id);
    for (size_t at = node.declared.inputs.size(); at-- > 0;) {
      waiting.emplace_back(recording.Find(node.declared.inputs[at].node), item);
    }
  }
  return tree;
}

std::string FrameName(const Recording& recording, const Frame& frame, bool gradient) {
  constexpr size_t kLongestFunction = 20, kKeptOfFunction = 17;
  const std::string_view file = recording.strings[frame.file];
  const std::string_view function = recording.strings[frame.function];
  const bool cut = function.size() >= kLongestFunction;
  return fmt::format("{}:{}:{}{}{}", file.substr(file.rfind('/') + 1), frame.line,
                     ToValidUtf8(function.substr(0, cut ? kKeptOfFunction : function.size())),
                     cut ? "..." : "", gradient ? " (gradient)" : "");
}

// A gradient is listed under its forward node's stack, after all other nodes.
Tree CodeTree(const Recording& recording, std::span<const NodeId> nodes_by_name) {
  TreeBuilder builder;
  std::deque<std::string> names;
  std::vector<int32_t> item_of_frame(2 * recording.frames.size(), kNone);
  const auto item_of = [&](FrameId innermost, bool gradient) {
    const auto known = [&](FrameId frame) -> int32_t& {
      return item_of_frame[2 * frame + gradient];
    };
    std::vector<FrameId> fresh;
    FrameId frame = innermost;
    for (; frame != kNone && known(frame) == kNone; frame = recording.frames[frame].caller) {
      fresh.push_back(frame);
    }
    int32_t item = frame == kNone ? 0 : known(frame);
    for (size_t at = fresh.size(); at-- > 0;) {
      const std::string_view name =
          names.emplace_back(FrameName(recording, recording.frames[fresh[at]], gradient));
      item = known(fresh[at]) = builder.Intern(name, {name, item, fresh[at], gradient});
    }
    return item;
  };

  std::vector<int32_t> item_of_node(recording.nodes.size(), kNone);
  std::vector<std::pair<std::string_view, NodeId>> gradients;
  for (const NodeId id : nodes_by_name) {
    const GraphNode& node = recording.nodes[id];
    if (node.stack == kNone) continue;
    if (const auto forward = ForwardNameOf(recording.strings[node.name]); !forward.empty()) {
      gradients.emplace_back(forward, id);
    } else {
      item_of_node[id] = item_of(node.stack, false);
    }
  }
  std::ranges::sort(gradients);
  for (const auto& [name, id] : gradients) {
    const NodeId forward = recording.Find(recording.strings.Find(name));
    if (forward == kNone || recording.nodes[forward].stack == kNone) continue;
    if (ForwardNameOf(name).empty())
      item_of_node[id] = item_of(recording.nodes[forward].stack, true);
  }
  for (const NodeId id : nodes_by_name) {
    if (item_of_node[id] != kNone) builder.Join(item_of_node[id], id);
  }
  Tree tree = std::move(builder).Finish(TreeBuilder::Siblings::kAsAdded);
  tree.frame_names = std::move(names);
  return tree;
}

Tree OpTree(const Recording& recording, std::span<const NodeId> nodes_by_name) {
  TreeBuilder builder;
  for (const NodeId id : nodes_by_name) {
    const std::string_view op = OpOf(recording, recording.nodes[id]);
    builder.Join(builder.Intern(op, {op, 0}), id);
  }
  return std::move(builder).Finish(TreeBuilder::Siblings::kByName);
}

}  // namespace

Tree BuildTree(const Recording& recording, std::span<const NodeId> nodes_by_name, View view) {
  if (view == View::kScope) return ScopeTree(recording);
  if (view == View::kGraph) return GraphTree(recording, nodes_by_name);
  return view == View::kCode ? CodeTree(recording, nodes_by_name)
                             : OpTree(recording, nodes_by_name);
}

std::vector<int32_t> DepthFirst(std::span<const int32_t> parents, std::span<const int32_t> order) {
  std::vector<int32_t> first_child(parents.size(), kNone), next_sibling(parents.size(), kNone);
  for (size_t at = order.size(); at-- > 0;) {
    const int32_t item = order[at];
    if (item != 0) next_sibling[item] = std::exchange(first_child[parents[item]], item);
  }
  std::vector<int32_t> walk;
  walk.reserve(order.size());
  for (int32_t item = 0; item != kNone;) {
    walk.push_back(item);
    if (first_child[item] != kNone) {
      item = first_child[item];
      continue;
    }
    while (item != 0 && next_sibling[item] == kNone) item = parents[item];
    item = next_sibling[item];
  }
  return walk;
}

}  // namespace proflint::tfprof
