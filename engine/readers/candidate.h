#pragma once

#include <cstdint>
#include <optional>
#include <span>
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
  std::optional<int64_t> name_date_ns;
  std::optional<int> name_rank;  // Only a guess until SettleNameRanks.
  uint64_t head_hash = 0;        // Equal for a recording and its copies, however they are packed.
  bool is_archive = false;
  bool is_snapshot = false;
  bool is_marked_trace = false;
  bool is_whole_json = false;  // As a configuration or a list of metrics is.
};

// `head` is file.Head(). `root` is the folder or archive that the file was found in, or empty.
// An archive stays closed: a training folder's checkpoints are large zip files.
Candidate Examine(InputFile file, const absl::StatusOr<std::string>& head, std::string_view root);

// Leaves a `name_rank` only to files whose like have other numbers: `llama_tp2` alone is no rank.
void SettleNameRanks(std::span<Candidate> files);

// A file that was merged from all ranks may show only the header of one. Where a rank has more
// files than another beside it, this reads its largest, and marks that as merged if it is.
void FindMergedFiles(std::span<Candidate> files);

// Whether the two hold one recording, however it is packed or encoded. May read both to the end.
bool IsCopy(const Candidate& a, const Candidate& b);

// Whether `a` is known to be the later recording. A checkout or a copy gives its files about the
// same time in any order, so it can be that neither is.
bool IsLater(const Candidate& a, const Candidate& b);
// How much later it is, by the names if both hold a time, and else by the file system.
int64_t LeadNs(const Candidate& a, const Candidate& b);

// Times that are closer than this put nothing in order.
inline constexpr int64_t kOneMomentNs = int64_t{5} * 1'000'000'000;
// The ranks of one run are no further apart than this, with their hosts' clocks a little off.
inline constexpr int64_t kOneRecordingNs = int64_t{600} * 1'000'000'000;

}  // namespace proflint
