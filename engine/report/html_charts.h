#pragma once

#include <string>
#include <string_view>

#include "engine/model/report.h"
#include "engine/print/json_writer.h"

namespace proflint {

// A name as the page shows it: Printable, and of bounded length.
std::string Label(std::string_view name);

// JSON in which no name looks like markup, even to a tool that does not parse the page.
std::string WithoutMarkup(std::string_view json);

// Adds to the open object what the HTML report draws from the summary views: `totals`,
// `scope`, `code` and `per_step`. Its size is bounded, whatever the number of events and ranks.
void WriteChartData(JsonWriter& json, const Report& report);

}  // namespace proflint
