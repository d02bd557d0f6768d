// Splits events into groups, such as one for each finding.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "proflint/timeline.hpp"

namespace proflint::sdk {

struct Group {
  std::string key;  // The same across runs and ranks, so it is fit for Finding::subject.
  EventSet events;
};
// These give the group with the most time first.
std::vector<Group> GroupBy(const EventSet& events, const std::function<std::string(Event)>& key);
std::vector<Group> GroupByName(const EventSet& events);
// By the user's function; with no stack by scope, named range or outermost operator.
std::vector<Group> GroupByCallSite(const EventSet& events);

}  // namespace proflint::sdk
