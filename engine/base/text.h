#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/base/value.h"

// Numbers and names as people read and type them.
namespace proflint {

std::string FormatDuration(double ns);    // "38.5 ms", to three digits.
std::string FormatBytes(double bytes);    // "1.5 MiB"
std::string FormatCount(double count);    // "12,345", "2.5"
std::string FormatPercent(double share);  // 0.385 is "39%"; 0.042 is "4.2%".
// By the name's suffix: _ns is a duration, bytes a size, _share a fraction shown as a percentage.
// NULL is "unknown".
std::string FormatValue(std::string_view name, const Value& value);
// With nothing lost: all digits of a number, and text as it is. NULL is empty.
std::string ExactText(const Value& value);

// "5ms", "5 ms", "1.5s"; in nanoseconds.
std::optional<int64_t> ParseDuration(std::string_view text);
// "2GiB", "64 KB", "100B".
std::optional<int64_t> ParseBytes(std::string_view text);
// "10%", "10 %"; as a fraction.
std::optional<double> ParsePercent(std::string_view text);

// With U+FFFD for each byte that is not UTF-8.
std::string ToValidUtf8(std::string_view text);
bool IsValidUtf8(std::string_view text);
// For a terminal or a log: control characters, line breaks and direction overrides are spelt out.
std::string Printable(std::string_view text);
// At most `limit` characters, the last being an ellipsis if any were cut.
std::string Shorten(std::string_view text, size_t limit);
// 64-bit FNV-1a. Snapshots and CI services store the result, so it must never change.
uint64_t StableHash(std::string_view text);
// The candidate that `word` most likely misspells; empty if none is close.
std::string NearestName(std::string_view word, std::span<const std::string> candidates);

}  // namespace proflint
