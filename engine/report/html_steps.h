#pragma once

#include <vector>

#include "engine/model/table.h"
#include "engine/print/json_writer.h"

namespace proflint {

// The key "steps": bars of steps and of ranks by cause, and the heat map of ranks by steps.
void WriteSteps(JsonWriter& json, const Table& steps);

// The ranks that have a steady step, by its time outside collectives: the slowest is last.
std::vector<int> RanksByOwnWork(const Table& steps);

}  // namespace proflint
