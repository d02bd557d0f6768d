#pragma once

#include <span>

#include "engine/drawing/lane.h"

namespace proflint {

// Some time, and about how many boxes it is worth.
struct Zone {
  Interval time;
  size_t boxes = 0;
};

// Keeps the longest boxes of each zone, with those around them, and makes crowds of the others.
// Zones may overlap. What lies in none is dropped.
void Thin(std::span<Lane> lanes, std::span<const Zone> zones);

}  // namespace proflint
