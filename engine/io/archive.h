#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/io/input_file.h"

namespace proflint {

// Whether content starts as tar, zip or 7z does, or as xz, bzip2 or lz4, which hold tar or one
// file.
bool IsArchive(std::string_view head);

struct Unpacked {
  std::vector<InputFile> files;  // Named ARCHIVE/MEMBER.
  std::string damage;            // Why the archive could not be read to its end, if so.
};

// Unpacks the regular files into one scratch file: a member's name never becomes a path. The
// archive's limits hold for all of its members together.
absl::StatusOr<Unpacked> Unpack(const InputFile& archive);

// The starts of the first members, which is enough to recognise them. It reads only a little of a
// large archive, and gives nothing for one that is damaged from the start.
std::vector<InputFile> PeekInto(const InputFile& archive);

}  // namespace proflint
