#include "engine/names/tagging.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace proflint {

void TagNames(KnownNames& names, Profile& profile) {
  std::vector<uint16_t> kinds(profile.strings.size());  // By name, a bit for each Kind.
  const auto note = [&](StringId name, Kind kind) { kinds[name] |= 1 << static_cast<int>(kind); };
  const Events& events = profile.events;
  for (EventId id = 0; id < events.size(); ++id) note(events.name[id], events.kind[id]);
  for (const Node& node : profile.nodes) note(node.op, Kind::kOp);
  for (TreeId id = 0; id < profile.scopes.size(); ++id) {
    note(profile.scopes[id].name, Kind::kAnnotation);
  }
  for (DetailsId id = 0; id < profile.details.size(); ++id) {
    note(profile.details.Text(id, Detail::kOp), Kind::kOp);
  }

  profile.tags.assign(kinds.size(), kNoString);
  for (StringId name = 1; name < kinds.size(); ++name) {
    std::set<std::string_view> tags;
    for (int kind = 0; kinds[name] >> kind != 0; ++kind) {
      if ((kinds[name] >> kind & 1) == 0) continue;
      const NameFacts& facts = names.Of(static_cast<Kind>(kind), name);
      tags.insert(facts.tags.begin(), facts.tags.end());
    }
    if (tags.empty()) continue;
    profile.tags[name] = profile.strings.Intern(fmt::format("{}", fmt::join(tags, " ")));
  }
}

}  // namespace proflint
