#include "engine/base/id_index.h"

#include <utility>

namespace proflint {

void IdIndex::Add(size_t hash, uint32_t id) {
  if (4 * ++size_ > 3 * slots_.size()) {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    for (const Slot slot : old) {
      if (slot.id != kFree) Put(slot);
    }
  }
  Put({static_cast<uint32_t>(hash), id});
}

void IdIndex::Put(Slot slot) {
  size_t at = Place(slot.tag);
  while (slots_[at].id != kFree) at = Place(at + 1);
  slots_[at] = slot;
}

}  // namespace proflint
