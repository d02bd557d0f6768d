#pragma once

#include <array>
#include <deque>
#include <vector>

#include "engine/model/profile.h"
#include "engine/names/matcher.h"

namespace proflint {

// What the names of one profile mean, each worked out on first use. Borrows both arguments.
class KnownNames {
 public:
  KnownNames(const NameMatcher& matcher, const Profile& profile)
      : matcher_(matcher), profile_(profile) {}

  // Valid as long as this object.
  const NameFacts& Of(Kind kind, StringId name) {
    std::vector<const NameFacts*>& known = known_[static_cast<size_t>(kind)];
    if (name >= known.size()) known.resize(profile_.strings.size());
    if (known[name] == nullptr) {
      known[name] =
          &facts_.emplace_back(matcher_.Of(kind, profile_.strings[name], profile_.framework));
    }
    return *known[name];
  }
  const NameFacts& OfEvent(EventId id) {
    return Of(profile_.events.kind[id], profile_.events.name[id]);
  }
  const NameMatcher& matcher() const { return matcher_; }

 private:
  const NameMatcher& matcher_;
  const Profile& profile_;
  std::array<std::vector<const NameFacts*>, static_cast<size_t>(Kind::kOverhead) + 1> known_;
  std::deque<NameFacts> facts_;
};

}  // namespace proflint
