#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "engine/io/descriptor.h"
#include "engine/io/input_file.h"

namespace proflint {

// Where a file's bytes are stored: at `path`, in a stretch of `scratch`, or else in `bytes`.
// A path is open only while it is read and an archive's members share one scratch file, so a run
// may have any number of files.
struct InputFile::State {
  std::string name;
  Limits limits;
  int64_t size = 0;
  int64_t modified_ns = 0;
  bool cut_off = false;  // The archive ended inside this member.

  std::string path;
  std::shared_ptr<const Descriptor> scratch;
  int64_t offset = 0;
  std::string bytes;
};

inline int64_t EpochNanoseconds(int64_t seconds, int64_t nanoseconds) {
  constexpr int64_t kBillion = 1'000'000'000;
  return std::clamp<int64_t>(seconds, 0, 9 * kBillion) * kBillion + nanoseconds % kBillion;
}

}  // namespace proflint
