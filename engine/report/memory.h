#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "engine/model/report.h"
#include "engine/print/json_writer.h"
#include "engine/print/layout.h"

// What reports say of the job's memory: of the device that ran out, or else of the fullest.
namespace proflint {

// A `kind` of the view `memory_owners`, in words.
std::string KindText(const std::string& kind);

// Whether the profile is a memory snapshot with no trace.
bool IsMemoryAlone(const Report& report);
// Why the job ran out of memory; for memory alone, else what fills its peak. Otherwise empty.
std::string MemoryVerdict(const Report& report);

// What is in use at the peak, by kind, with a bar in the last column; and by line. They have no
// rows if nothing is known.
TextTable KindTable(const TableSource& tables, std::string_view bar_cell, size_t longest_bar);
TextTable OwnerTable(const TableSource& tables, size_t most_rows);
// "GPU 0 peaks at 3 GiB in use and 4 GiB reserved". Empty with no allocations.
std::string PeakText(const TableSource& tables);

// Adds `memory` to the HTML report's open object, if there is something to draw.
void WriteMemoryChart(JsonWriter& json, const Report& report);

}  // namespace proflint
