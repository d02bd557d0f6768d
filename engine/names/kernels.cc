#include "engine/names/kernels.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "engine/names/short_names.h"

namespace proflint {
namespace {

// Whether the operator that a kernel's time would count for is only a region around it.
bool IsInRegion(KnownNames& names, const Profile& profile, EventId kernel) {
  constexpr int kDeepestCall = 16;
  const Events& events = profile.events;
  const StringId recorded = profile.details.Text(events.details[kernel], Detail::kOp);
  if (recorded != kNoString) return names.Of(Kind::kOp, recorded).Has("compiled_region");
  EventId at = events.launcher[kernel];
  for (int depth = 0; at != kNone && depth < kDeepestCall; ++depth, at = events.parent[at]) {
    if (events.role[at] == Role::kGraphLaunch || events.role[at] == Role::kCompiledCall)
      return true;
    if (events.kind[at] == Kind::kOp) return names.OfEvent(at).Has("compiled_region");
  }
  return false;
}

void OpenRegions(KnownNames& names, Profile& profile) {
  Events& events = profile.events;
  absl::flat_hash_map<std::pair<DetailsId, StringId>, DetailsId> opened;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.kind[id] != Kind::kKernel || !IsInRegion(names, profile, id)) continue;
    const StringId name = profile.short_names[events.name[id]];
    const auto [known, is_new] = opened.try_emplace(std::pair(events.details[id], name));
    if (is_new) known->second = profile.details.With(events.details[id], Detail::kOp, name);
    events.details[id] = known->second;
    if (profile.categories[name] == Category::kUnset) {
      profile.categories[name] = profile.categories[events.name[id]];
    }
  }
}

}  // namespace

void NameKernels(KnownNames& names, Profile& profile) {
  const Events& events = profile.events;
  KernelNamer namer(names.matcher());
  profile.short_names.assign(profile.strings.size(), kNoString);
  for (EventId id = 0; id < events.size(); ++id) {
    StringId& short_name = profile.short_names[events.name[id]];
    if (events.kind[id] != Kind::kKernel || short_name != kNoString) continue;
    short_name = profile.strings.Intern(namer.ShortName(profile.strings[events.name[id]]));
  }
  profile.categories.resize(profile.strings.size());
  // With no operators at all, tables list every kernel already.
  if (std::ranges::find(events.kind, Kind::kOp) != events.kind.end()) OpenRegions(names, profile);
}

}  // namespace proflint
