#pragma once

#include <string_view>

namespace proflint {

// How the output format `trace` starts, and no profile does.
inline constexpr std::string_view kMarkedTraceStart = R"({"otherData":{"written_by":"proflint")";

}  // namespace proflint
