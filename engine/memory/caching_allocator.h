#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "engine/model/memory_history.h"

namespace proflint {

// Requests share blocks only within one of these.
struct Arena {
  uint16_t pool = 0, stream = 0;
  bool small = false;
  auto operator<=>(const Arena&) const = default;
};

// A model of PyTorch's caching allocator, by the rules in docs/memory.md. It can
// follow a recording, which says where each segment and block went, or decide for itself.
class CachingAllocator {
 public:
  struct Request {
    int64_t bytes = 0;  // Rounded.
    Arena arena;
  };
  struct Block {
    int64_t bytes = 0;
    uint64_t segment = 0;       // Its address; 0 in an expandable one.
    int64_t segment_bytes = 0;  // Likewise.
    int32_t owner = kNone;      // Whatever the caller gave; kNone if it is free.
    Arena arena;

    bool expandable() const { return segment_bytes == 0; }
  };
  // What the driver would give.
  struct Capacity {
    int64_t bytes = 0;
    bool is_cap = false;  // PyTorch enforces it, and counts a whole segment even to map a part.
  };

  explicit CachingAllocator(const AllocatorSettings& settings) : settings_(settings) {}

  Request RequestFor(int64_t bytes, uint16_t stream, uint16_t pool) const;
  // What it takes from the driver for a request that no free block serves, unless it expands.
  static int64_t SegmentBytes(const Request& request);
  std::optional<uint64_t> BestFit(const Request& request) const;
  // Where it would map pages for the request. Nothing if the arena has no addresses yet.
  std::optional<uint64_t> PlaceToExpand(const Request& request) const;

  // These follow a recording, and ignore what cannot be.
  void AddSegment(const Segment& segment);
  void RemoveSegment(const Segment& segment);
  void Occupy(uint64_t address, const Request& request, int32_t owner);
  void Free(uint64_t address);

  // Releases its cache if it must. Nothing if it runs out of memory.
  std::optional<uint64_t> Allocate(const Request& request, Capacity capacity, int32_t owner);
  // Gives the driver all that it can. A private pool keeps its memory while its graph lives.
  void ReleaseCache(bool private_pools = false);

  const absl::btree_map<uint64_t, Block>& blocks() const { return blocks_; }
  // Null if no segment has this address.
  const Block* BlockAround(uint64_t address) const;
  int64_t reserved_bytes() const { return reserved_bytes_; }
  // Free bytes that it cannot give back, as they share a segment with blocks in use. Those of
  // private pools are left out.
  int64_t stranded_bytes() const { return stranded_bytes_; }
  // Whether searches have taken so long that the caller should give up.
  bool exhausted() const { return searched_ > kMostSearched; }

 private:
  using Blocks = absl::btree_map<uint64_t, Block>;
  static constexpr int64_t kMostSearched = 200'000'000;

  Blocks::iterator Around(uint64_t address);
  void AddFree(uint64_t address, const Block& block);
  void Unlist(uint64_t address, const Block& block);
  void Merge(uint64_t address, Block block);
  int64_t RoomToGrow(uint64_t address, int64_t bytes) const;
  std::optional<uint64_t> Grow(const Request& request, Capacity capacity);
  std::optional<uint64_t> Expand(const Request& request, int64_t room);

  AllocatorSettings settings_;
  Blocks blocks_;
  absl::btree_set<std::tuple<Arena, int64_t, uint64_t>> free_;  // With bytes and address.
  std::map<Arena, uint64_t> origins_;                           // Of expandable segments.
  uint64_t fresh_address_ = uint64_t{1} << 61;                  // Above any that was recorded.
  int64_t reserved_bytes_ = 0, stranded_bytes_ = 0;
  mutable int64_t searched_ = 0;
};

}  // namespace proflint
