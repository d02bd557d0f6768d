#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/id_index.h"
#include "engine/base/string_pool.h"

namespace proflint {

// A fact that only some events or graph nodes have. Each is a column of `events`; detail_columns.cc
// says what it holds. Text is a StringId of the profile's pool.
enum class Detail : uint8_t {
  // Operators.
  kShapes,
  kDtypes,
  kScalars,
  kStrides,
  kOutputShapes,
  kDataFormat,
  kFloatOps,
  kBytes,
  kCalls,
  kNode,
  kOp,
  kProvider,
  kThreads,
  kEager,
  kPrecision,
  // Kernels and copies.
  kBlocks,
  kBlockThreads,
  kTensorCores,
  kHostMemory,
  // Collectives.
  kCollective,
  kGroup,
  kGroupSize,
  // Compiled functions, input stages and Python calls.
  kFunction,
  kVersion,
  kFile,
  kLine,
  kLibrary,
  // Anything else that one format records and one rule reads.
  kNote,
};
inline constexpr int kDetailCount = static_cast<int>(Detail::kNote) + 1;

struct DetailEntry {
  Detail key;
  int64_t value;
  bool operator==(const DetailEntry&) const = default;
};

using DetailsId = uint32_t;
inline constexpr DetailsId kNoDetails = 0;

// Stores each distinct set of details once, so an event spends four bytes on all of its details.
// Keep values that differ for every event, such as addresses and ids, out of it.
class DetailsPool {
 public:
  DetailsPool();

  // Of two entries with one key, the last wins.
  DetailsId Intern(std::span<const DetailEntry> entries);
  // The set `id` with one entry added or replaced.
  DetailsId With(DetailsId id, Detail key, int64_t value);

  std::span<const DetailEntry> operator[](DetailsId id) const {
    return std::span(entries_).subspan(offsets_[id], offsets_[id + 1] - offsets_[id]);
  }
  std::optional<int64_t> Int(DetailsId id, Detail key) const;
  StringId Text(DetailsId id, Detail key) const {
    return static_cast<StringId>(Int(id, key).value_or(kNoString));
  }
  size_t size() const { return offsets_.size() - 1; }

 private:
  std::vector<DetailEntry> entries_;
  std::vector<uint32_t> offsets_;
  IdIndex index_;
};

}  // namespace proflint
