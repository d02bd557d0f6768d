#pragma once

#include <span>
#include <string>

#include "engine/model/report.h"
#include "engine/report/formats.h"

// A comparison alone, for `diff`.
namespace proflint {

std::string ComparisonText(const Comparison& comparison, const Destination& destination);
std::string ComparisonMarkdown(const Comparison& comparison);
std::string ComparisonJson(const Comparison& comparison, std::span<const Diagnostic> diagnostics);

}  // namespace proflint
