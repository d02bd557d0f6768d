#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace proflint {

// Finds an interned item's id by its hash. The items stay with their pool. A slot keeps the hash,
// so neither a collision nor growth reads an item, which in a large pool would miss the cache.
class IdIndex {
 public:
  // `is_it(id)` says whether that item is the one sought.
  std::optional<uint32_t> Find(size_t hash, auto is_it) const {
    const auto tag = static_cast<uint32_t>(hash);
    for (size_t at = Place(tag); slots_[at].id != kFree; at = Place(at + 1)) {
      if (slots_[at].tag == tag && is_it(slots_[at].id)) return slots_[at].id;
    }
    return std::nullopt;
  }
  // The item must be new.
  void Add(size_t hash, uint32_t id);

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  struct Slot {
    uint32_t tag = 0;
    uint32_t id = kFree;
  };

  size_t Place(size_t number) const { return number & (slots_.size() - 1); }
  void Put(Slot slot);

  std::vector<Slot> slots_ = std::vector<Slot>(8);  // A power of two, and never full.
  size_t size_ = 0;
};

}  // namespace proflint
