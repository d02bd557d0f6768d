#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace proflint::fuzz {

// Another valid Chrome trace, of about `most_bytes` at most. Nothing if `json` has no timed events.
std::optional<std::string> MutateTrace(std::string_view json, size_t most_bytes, uint64_t seed);

}  // namespace proflint::fuzz
