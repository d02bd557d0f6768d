#include "engine/readers/common/collectives.h"

#include <vector>

namespace proflint {
namespace {

constexpr int kDeepestCall = 8;

class Describer {
 public:
  Describer(KnownNames& names, Profile& profile)
      : names_(names),
        profile_(profile),
        events_(profile.events),
        send_recv_(profile.strings.Intern("send_recv")) {}

  void Describe(EventId id) {
    const auto own = profile_.details[events_.details[id]];
    std::vector<DetailEntry> entries;
    StringId type = TypeOf(id);
    EventId call = events_.launcher[id];
    for (int depth = 0; call != kNone && depth < kDeepestCall;
         ++depth, call = events_.parent[call]) {
      if (events_.role[call] != Role::kCollectiveCall) continue;
      // NCCL makes an all-to-all of sends and receives.
      if (const StringId asked = TypeOf(call); asked != kNoString) {
        if (type == kNoString || type == send_recv_) type = asked;
      }
      // The last entry wins, and the nearest call knows best.
      for (const DetailEntry& entry : profile_.details[events_.details[call]]) {
        if (entry.key == Detail::kBytes || entry.key == Detail::kGroup ||
            entry.key == Detail::kGroupSize) {
          entries.insert(entries.begin(), entry);
        }
      }
    }
    entries.insert(entries.end(), own.begin(), own.end());
    if (type != kNoString) entries.push_back({Detail::kCollective, type});
    events_.details[id] = profile_.details.Intern(entries);
  }

 private:
  StringId TypeOf(EventId id) {
    const StringId recorded = profile_.details.Text(events_.details[id], Detail::kCollective);
    if (recorded != kNoString) return recorded;
    return profile_.strings.Intern(names_.OfEvent(id).collective);
  }

  KnownNames& names_;
  Profile& profile_;
  Events& events_;
  StringId send_recv_;
};

}  // namespace

void DescribeCollectives(KnownNames& names, Profile& profile) {
  Describer describer(names, profile);
  for (EventId id = 0; id < profile.events.size(); ++id) {
    if (profile.events.role[id] == Role::kCollective) describer.Describe(id);
  }
}

}  // namespace proflint
