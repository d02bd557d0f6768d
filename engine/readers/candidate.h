#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/io/input_file.h"
#include "engine/readers/registry.h"

namespace proflint {

// A file that was named, or found in a folder or an archive.
struct Candidate {
  const std::string& name() const { return file.name(); }
  // What it states, or else what its name says.
  std::optional<int> rank() const;
  // When it was recorded: by its name, or else by the file system.
  int64_t time_ns() const { return name_time_ns.value_or(file.modified_ns()); }

  InputFile file;
  Identity identity;
  std::optional<int64_t> name_time_ns;
  std::optional<int> name_rank;
  uint64_t head_hash = 0;  // Equal for a recording and its copies, however they are packed.
  bool is_archive = false;
  bool is_whole_json = false;  // As a configuration or a list of metrics is.
};

// `head` is file.Head(). `root` is the folder or archive that the file was found in, or empty.
// An archive stays closed: a training folder's checkpoints are large zip files.
Candidate Examine(InputFile file, const absl::StatusOr<std::string>& head, std::string_view root);

// Whether `a` is known to be the later recording. A checkout or a copy gives its files about the
// same time in any order, so it can be that neither is.
bool IsLater(const Candidate& a, const Candidate& b);
// How much later it is, by the names if both hold a time, and else by the file system.
int64_t LeadNs(const Candidate& a, const Candidate& b);

// Files that are further apart than this were not recorded together.
inline constexpr int64_t kOneRecordingNs = int64_t{3600} * 1'000'000'000;

}  // namespace proflint
