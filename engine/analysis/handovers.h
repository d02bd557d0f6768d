#pragma once

#include <vector>

#include "engine/model/profile.h"

namespace proflint {

// What one thread ran for another: the rows from `first` to before `end`, which are one tree.
struct Handover {
  EventId first = kNone, end = kNone;
  EventId caller = kNone;  // The other thread's innermost event around it; kNone if it has none.
};

// Finds the work that threads do for each other, as a backward thread does for the one that called
// backward(). Where the reader recorded no link, a thread helps another if it runs the backward
// pass, or fills the same stream while the other stands still. The events must be nested.
class Handovers {
 public:
  explicit Handovers(const Profile& profile);

  // In order of rows.
  const std::vector<Handover>& all() const { return all_; }
  // The one that holds this host event, or null.
  const Handover* Of(EventId event) const;

 private:
  static constexpr EventId kEventsInBlock = 32;

  std::vector<Handover> all_;
  std::vector<uint32_t> first_of_block_;  // The first that ends after the block's first event.
};

// The row after the last of an event's descendants.
EventId EndOfSubtree(const Events& events, EventId root);

}  // namespace proflint
