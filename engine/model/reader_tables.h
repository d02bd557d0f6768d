#pragma once

#include <vector>

#include "engine/model/table.h"

// The columns of the tables that a reader fills. It does so in this order and puts them in
// Profile::tables, and a view hands them out.
namespace proflint {

std::vector<ColumnSpec> CostColumns();
std::vector<ColumnSpec> CostEdgeColumns();
std::vector<ColumnSpec> OpStatsColumns();
std::vector<ColumnSpec> MachineColumns();

}  // namespace proflint
