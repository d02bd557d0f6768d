#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/io/input_file.h"

// What the fuzz targets share. Linking it also gives them the mutator of mutator.cc.
namespace proflint::fuzz {

// Small, so that a file that expands does not pass for a hang.
inline constexpr Limits kLimits = {.max_bytes = 4 << 20, .max_string_bytes = 1 << 20};

inline std::string_view Bytes(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Writes a file of that name in a folder of this process, and gives its path.
std::string Save(std::string_view name, std::string_view content);

// Ends the program, as a find, unless the promise holds.
void Require(bool holds, std::string_view promise, std::string_view detail = {});

void AppendVarint(uint64_t value, std::string& bytes);
// As event files and checkpoints follow a record with it.
std::string ChecksumOf(std::string_view record);

}  // namespace proflint::fuzz
