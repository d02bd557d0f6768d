#include "engine/analysis/layers.h"

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"

namespace proflint {
namespace {

// Layers may share a few modules, and the steps of a mixture of experts differ in many.
constexpr double kLeastShareCalledAgain = 1.0 / 3;

// As in `blocks.3.attn`, `layer 3` or `Block[3]`, but not `batch 3`.
bool NumbersALayer(std::string_view name) {
  for (size_t at = 2; at < name.size(); ++at) {
    if (!absl::ascii_isdigit(name[at]) || absl::ascii_isdigit(name[at - 1])) continue;
    if (name[at - 1] == '.' && absl::ascii_isalpha(name[at - 2])) return true;
    if (NamesALayer(name.substr(0, name.find_last_not_of(" _-#[/:s", at - 1) + 1))) return true;
  }
  return false;
}

}  // namespace

bool NamesALayer(std::string_view name) {
  constexpr size_t kWordSize = 5;
  if (name.size() < kWordSize) return false;
  const std::string word = absl::AsciiStrToLower(std::string(name.substr(name.size() - kWordSize)));
  return word == "layer" || word == "block";
}

bool LiesWithinAPass(std::span<const StringId> names, const Loop& loop) {
  const absl::flat_hash_set<StringId> inside(&names[loop.begin], &names[loop.begin + loop.period]);
  const auto differs = [&](std::span<const StringId> part) {
    return std::any_of(part.begin(), part.end(), [&](StringId id) { return !inside.contains(id); });
  };
  return differs(names.first(loop.begin)) && differs(names.subspan(loop.end));
}

bool RunOtherLayersEachTurn(const Profile& profile, std::span<const StepMark> turns) {
  if (turns.size() < 2) return false;
  struct Name {
    bool is_layer = false;
    ptrdiff_t last_turn = kNone;
  };
  const Events& events = profile.events;
  absl::flat_hash_map<StringId, Name> names;
  size_t layers = 0, called_again = 0;  // In the turns after the first.
  for (EventId id = 0; id < events.size(); ++id) {
    const bool module = events.role[id] == Role::kModule;
    if (!module && events.kind[id] != Kind::kAnnotation) continue;
    if (events.track[id] != turns[0].track || events.start_ns[id] >= turns.back().end_ns) continue;
    const auto [place, added] = names.try_emplace(events.name[id]);
    Name& name = place->second;
    if (added) name.is_layer = module || NumbersALayer(profile.strings[events.name[id]]);
    if (!name.is_layer) continue;
    // A call begins just before its first operator, and so before the turn that it belongs to.
    const ptrdiff_t turn =
        std::ranges::upper_bound(turns, events.start_ns[id], {}, &StepMark::end_ns) - turns.begin();
    if (turn > 0 && turn != name.last_turn) {
      ++layers;
      called_again += name.last_turn != kNone;
    }
    name.last_turn = turn;
  }
  return 2 * layers >= turns.size() && called_again < kLeastShareCalledAgain * layers;
}

}  // namespace proflint
