// Tables that a reader fills itself: `cost`, `cost_edges`, `op_stats` and `machine`.

#include "engine/model/reader_tables.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

Table FromReader(const Views& views, std::string_view name, std::vector<ColumnSpec> columns) {
  const Table* table = views.profile().tables.Find(name);
  return table != nullptr ? *table : TableBuilder(std::move(columns)).Finish();
}

}  // namespace

Table BuildCostView(const Views& views) { return FromReader(views, "cost", CostColumns()); }

Table BuildCostEdgesView(const Views& views) {
  return FromReader(views, "cost_edges", CostEdgeColumns());
}

Table BuildOpStatsView(const Views& views) {
  return FromReader(views, "op_stats", OpStatsColumns());
}

Table BuildMachineView(const Views& views) {
  return FromReader(views, "machine", MachineColumns());
}

}  // namespace proflint
