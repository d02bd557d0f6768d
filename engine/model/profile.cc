#include "engine/model/profile.h"

#include <algorithm>

namespace proflint {

EventId Events::Add(const Event& event) {
  // Pages that are never touched cost nothing, while each move of a column touches all of it again.
  constexpr size_t kSmall = 1 << 14, kLarge = 1 << 20;
  if (const size_t rows = start_ns.size(); rows >= kSmall && rows == start_ns.capacity()) {
    const size_t room = std::max(4 * rows, kLarge);
    const auto reserve = [room](auto&... columns) { (columns.reserve(room), ...); };
    reserve(start_ns, dur_ns, correlation, name, kind, role, track, details, launcher, sequence,
            scope, frame);
  }
  start_ns.push_back(event.start_ns);
  dur_ns.push_back(event.dur_ns);
  correlation.push_back(event.correlation);
  name.push_back(event.name);
  kind.push_back(event.kind);
  role.push_back(event.role);
  track.push_back(event.track);
  details.push_back(event.details);
  launcher.push_back(event.launcher);
  sequence.push_back(event.sequence);
  scope.push_back(event.scope);
  frame.push_back(event.frame);
  return size() - 1;
}

std::string_view TagsOf(const Profile& profile, StringId name) {
  return profile.strings[name < profile.tags.size() ? profile.tags[name] : kNoString];
}

StringId ShortNameOf(const Profile& profile, StringId name) {
  const bool known = name < profile.short_names.size() && profile.short_names[name] != kNoString;
  return known ? profile.short_names[name] : name;
}

std::vector<bool> NamesTagged(const Profile& profile, std::string_view tag) {
  std::vector<bool> tagged(profile.strings.size());
  for (StringId name = 0; name < profile.tags.size(); ++name) {
    for (std::string_view rest = TagsOf(profile, name); !rest.empty() && !tagged[name];) {
      const std::string_view first = rest.substr(0, rest.find(' '));
      tagged[name] = first == tag;
      rest.remove_prefix(std::min(first.size() + 1, rest.size()));
    }
  }
  return tagged;
}

}  // namespace proflint
