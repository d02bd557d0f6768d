// The dataflow graph: `graph`, `nodes` and `edges`.

#include <algorithm>
#include <numeric>

#include "engine/views/event_facts.h"
#include "engine/views/tree_totals.h"

namespace proflint {
namespace {

using enum ColumnType;

// A node's children are its inputs. A shared input belongs to the first path that reaches it.
TreeShape SpanningTree(const Profile& profile) {
  const size_t size = profile.nodes.size();
  std::vector<size_t> first_input(size + 1);
  std::vector<bool> consumed(size);
  for (const Edge& edge : profile.edges) {
    ++first_input[edge.to + 1];
    consumed[edge.from] = true;
  }
  std::partial_sum(first_input.begin(), first_input.end(), first_input.begin());
  std::vector<NodeId> inputs(profile.edges.size());
  std::vector<size_t> next = first_input;
  for (const Edge& edge : profile.edges) inputs[next[edge.to]++] = edge.from;

  // Nodes that nothing consumes come first; a loop that feeds nothing is entered anywhere.
  std::vector<NodeId> roots(size);
  std::iota(roots.begin(), roots.end(), 0);
  const auto consumed_from =
      std::stable_partition(roots.begin(), roots.end(), [&](NodeId id) { return !consumed[id]; });
  std::sort(roots.begin(), consumed_from, [&](NodeId a, NodeId b) {
    return profile.strings[profile.nodes[a].name] < profile.strings[profile.nodes[b].name];
  });

  TreeShape shape{.parents = std::vector<TreeId>(size, kNone)};
  std::vector<bool> entered(size);
  next = first_input;
  for (const NodeId root : roots) {
    if (entered[root]) continue;
    entered[root] = true;
    shape.order.push_back(root);
    for (NodeId at = root; at != kNone;) {
      if (next[at] == first_input[at + 1]) {
        at = shape.parents[at];
      } else if (const NodeId input = inputs[next[at]++]; !entered[input]) {
        entered[input] = true;
        shape.parents[input] = at;
        shape.order.push_back(at = input);
      }
    }
  }
  for (const Node& node : profile.nodes) shape.names.push_back(node.name);
  return shape;
}

std::vector<NodeId> NodeOfEachEvent(const Views& views) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  const std::vector<int64_t> nodes = DetailValues(profile, Detail::kNode);
  const std::span<const EventId> operators = OperatorsOf(views);
  std::vector<NodeId> of_event(events.size(), kNone);
  for (EventId id = 0; id < events.size(); ++id) {
    int64_t node = nodes[events.details[id]];
    if (node == kNullInt && operators[id] != kNone) node = nodes[events.details[operators[id]]];
    if (node >= 0 && node < std::ssize(profile.nodes)) of_event[id] = static_cast<NodeId>(node);
  }
  return of_event;
}

template <typename T>
std::vector<T> FieldOfNodes(const Profile& profile, T Node::* field) {
  std::vector<T> cells;
  cells.reserve(profile.nodes.size());
  for (const Node& node : profile.nodes) cells.push_back(node.*field);
  return cells;
}

Column TextOfNodes(const Profile& profile, StringId Node::* field) {
  return Column::OwnedTexts(FieldOfNodes(profile, field), profile.strings);
}

void AddOpAndDevice(const Profile& profile, Table& table) {
  table.Add({"op", kText, "Operator type."}, TextOfNodes(profile, &Node::op));
  table.Add({"device", kText, "Where it was placed."}, TextOfNodes(profile, &Node::device));
}

}  // namespace

Table BuildGraphView(const Views& views) {
  const Profile& profile = views.profile();
  TreeShape shape = SpanningTree(profile);
  const std::vector<NodeId> of_event =
      profile.nodes.empty() ? std::vector<NodeId>() : NodeOfEachEvent(views);
  shape.of_event = of_event;
  shape.of_node = [](NodeId node) { return node; };
  Table table = TreeTotals(views, std::move(shape));
  AddOpAndDevice(profile, table);
  return table;
}

Table BuildNodesView(const Views& views) {
  const Profile& profile = views.profile();
  const auto ids = [&](TreeId Node::* field) {
    return Column::OwnedIds(FieldOfNodes(profile, field));
  };
  const auto ints = [&](int64_t Node::* field) {
    return Column::OwnedInts(FieldOfNodes(profile, field));
  };
  // The detail columns borrow this, so a column of the table keeps it alive.
  const auto details =
      std::make_shared<std::vector<DetailsId>>(FieldOfNodes(profile, &Node::details));

  Table table(profile.nodes.size());
  table.Add({"id", kId, "Row number, here and in `graph`."}, Column::RowNumbers().Keeping(details));
  table.Add({"name", kText, "Full name."}, TextOfNodes(profile, &Node::name));
  AddOpAndDevice(profile, table);
  table.Add({"scope", kId, "Row of `scope`."}, ids(&Node::scope));
  table.Add({"frame", kId, "Row of `code`."}, ids(&Node::frame));
  table.Add({"parameters", kInt, "Elements, if it is a variable."}, ints(&Node::parameters));
  table.Add({"requested_bytes", kInt, "The most that it asked for in a step."},
            ints(&Node::requested_bytes));
  table.Add({"peak_bytes", kInt, "The most that it held at once."}, ints(&Node::peak_bytes));
  AddDetailColumns(profile, *details, table);
  std::vector<StringId> tags = FieldOfNodes(profile, &Node::op);
  for (StringId& name : tags) name = profile.strings.Find(TagsOf(profile, name));
  table.Add({"tags", kText, "Those of its operator type, as in `events`."},
            Column::OwnedTexts(std::move(tags), profile.strings));
  return table;
}

Table BuildEdgesView(const Views& views) {
  TableBuilder table({
      {"source", kId, "The node that produces."},
      {"target", kId, "The node that consumes."},
      {"output", kId, "Which output of the source; NULL on a control edge."},
  });
  for (const Edge& edge : views.profile().edges) table.AddRow({edge.from, edge.to, edge.output});
  return std::move(table).Finish();
}

}  // namespace proflint
