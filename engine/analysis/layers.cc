#include "engine/analysis/layers.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"

namespace proflint {
namespace {

// Layers may share a few modules, and the steps of a mixture of experts differ in many.
constexpr double kLeastShareCalledAgain = 1.0 / 3;
// The share of the turns that speaks for all.
constexpr double kMostTurns = 0.8;
constexpr size_t kMostLayers = 128;
constexpr size_t kMostMixersOfLayer = 20;

bool NamesALayer(std::string_view name) {
  constexpr size_t kWordSize = 5;
  if (name.size() < kWordSize) return false;
  const std::string word = absl::AsciiStrToLower(std::string(name.substr(name.size() - kWordSize)));
  return word == "layer" || word == "block";
}

// As in `blocks.3.attn`, `layer 3` or `Block[3]`, but not `batch 3`.
bool NumbersALayer(std::string_view name) {
  for (size_t at = 2; at < name.size(); ++at) {
    if (!absl::ascii_isdigit(name[at]) || absl::ascii_isdigit(name[at - 1])) continue;
    if (name[at - 1] == '.' && absl::ascii_isalpha(name[at - 2])) return true;
    if (NamesALayer(name.substr(0, name.find_last_not_of(" _-#[/:s", at - 1) + 1))) return true;
  }
  return false;
}

// How much of a model ran in some time.
struct ModelWork {
  size_t products = 0, mixers = 0, embeddings = 0;

  bool operator==(const ModelWork&) const = default;
};

ModelWork ModelWorkIn(const StepSigns& signs, Interval time) {
  return {signs.In(Sign::kProduct, time).size(), signs.In(Sign::kMixer, time).size(),
          signs.In(Sign::kEmbedding, time).size()};
}

// Whether the model runs outside the turns only in whole turns like `usual`, which a range may
// leave out. A repeating sequence would have held them.
bool OnlyWholeTurnsAround(const StepCandidate& turns, Interval usual, const MainWork& work,
                          const StepSigns& signs) {
  const bool is_named = turns.source == StepCandidate::Source::kRange;
  const ModelWork one = ModelWorkIn(signs, usual);
  const auto is_whole = [&](Interval time) {
    const ModelWork found = ModelWorkIn(signs, time);
    const size_t count = is_named && one.products > 0 ? found.products / one.products : 0;
    return found == ModelWork{count * one.products, count * one.mixers, count * one.embeddings} &&
           work.In(time) >= kMostTurns * count * work.In(usual);
  };
  return is_whole({signs.warm_ns(), turns.marks.front().start_ns}) &&
         is_whole({turns.marks.back().end_ns, INT64_MAX});
}

// The first of several may also tune its kernels.
bool RunTheSameModel(const StepCandidate& turns, const StepSigns& signs) {
  const size_t count = turns.marks.size();
  const ModelWork last = ModelWorkIn(signs, turns.Turn(count - 1));
  for (size_t at = count > 2 ? 1 : 0; at + 1 < count; ++at) {
    if (ModelWorkIn(signs, turns.Turn(at)) != last) return false;
  }
  return true;
}

// A head can look like the beginning of one more layer.
bool EndsInPartOfATurn(const StepCandidate& turns, const MainWork& work) {
  const size_t last = turns.marks.size() - 1;
  for (size_t at = 0; at < last; ++at) {
    if (work.In(turns.Turn(at)) <= work.In(turns.Turn(last))) return false;
  }
  return true;
}

// One with the median amount of work.
Interval UsualTurn(const StepCandidate& turns, const MainWork& work) {
  std::vector<std::pair<size_t, size_t>> sizes;
  sizes.reserve(turns.marks.size());
  for (size_t at = 0; at < turns.marks.size(); ++at)
    sizes.emplace_back(work.In(turns.Turn(at)), at);
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  return turns.Turn(middle->second);
}

}  // namespace

bool IsALayer(std::string_view name) { return NamesALayer(name) || NumbersALayer(name); }

bool AreWholePasses(const StepCandidate& turns, const MainWork& work, const StepSigns& signs) {
  using enum Sign;
  const Interval middle = UsualTurn(turns, work);
  const size_t usual = work.In(middle);
  size_t whole = 0, longer = 0, reading = 0;
  for (size_t at = 0; at < turns.marks.size(); ++at) {
    const auto has = [&, turn = turns.Turn(at)](Sign sign) { return signs.Has(sign, turn); };
    // With only kernels, a backward pass shows as gradients from another thread.
    const auto gradients = signs.In(kGradient, turns.Turn(at));
    const bool trains =
        has(kBackward) || (!gradients.empty() && gradients[0].issuer != work.track());
    whole += has(kFetch) || has(kOptimizer) || (has(kEmbedding) && has(kPick)) ||
             (has(kProduct) && (has(kUpload) || trains));
    if (work.In(turns.Turn(at)) == usual) continue;
    ++longer;
    reading += signs.In(kRead, turns.Turn(at)).size() != signs.In(kRead, middle).size();
  }
  return whole >= kMostTurns * turns.marks.size() ||
         (2 * reading > longer && signs.Has(kProduct, middle) && RunTheSameModel(turns, signs) &&
          OnlyWholeTurnsAround(turns, middle, work, signs));
}

bool LieBesideTheModel(const StepCandidate& turns, const MainWork& work, const StepSigns& signs) {
  return !signs.Has(Sign::kProduct, UsualTurn(turns, work)) &&
         signs.Has(Sign::kProduct, {signs.warm_ns(), INT64_MAX});
}

bool LieWithinAPass(const StepCandidate& turns, const MainWork& work, const StepSigns& signs) {
  const Interval middle = UsualTurn(turns, work);
  const ModelWork usual = ModelWorkIn(signs, middle);
  if (turns.marks.size() > kMostLayers || usual.mixers > kMostMixersOfLayer) return false;
  const bool is_named = turns.source == StepCandidate::Source::kRange;
  return !OnlyWholeTurnsAround(turns, middle, work, signs) ||
         (!is_named && usual.products > 0 &&
          (!RunTheSameModel(turns, signs) || EndsInPartOfATurn(turns, work)));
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
