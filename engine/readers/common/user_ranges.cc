#include "engine/readers/common/user_ranges.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/strings/ascii.h"
#include "engine/readers/common/pytorch_names.h"
#include "engine/readers/common/strings.h"

namespace proflint {
namespace {

using Words = std::vector<std::string>;

// In lower case, split at signs, digits and the humps of CamelCase.
Words WordsOf(std::string_view name) {
  Words words;
  char before = ' ';
  for (const char c : name) {
    if (absl::ascii_isalpha(c)) {
      const bool hump = absl::ascii_islower(before) && absl::ascii_isupper(c);
      if (hump || !absl::ascii_isalpha(before)) words.emplace_back();
      words.back() += absl::ascii_tolower(c);
    }
    before = c;
  }
  return words;
}

// An inference loop numbers what it serves. With a number, these are steps where nothing else is.
constexpr std::string_view kServedPattern = "served";

bool NamesWhatIsServed(std::string_view name) {
  const Words words = WordsOf(name);
  return words.size() == 1 && absl::ascii_isdigit(name.back()) &&
         EqualsAny(words[0], {"inference", "infer", "request", "frame"});
}

// The same for all steps of one loop; empty if the name is not a step's. Every word must fit, or
// `optimizer step`, `load batch` and `batch_norm` would pass.
std::string StepPattern(std::string_view name) {
  if (NamesWhatIsServed(name)) return std::string(kServedPattern);
  std::string pattern;
  bool has_unit = false;
  for (const std::string& word : WordsOf(name)) {
    const bool unit = EqualsAny(word, {"step", "iter", "iteration", "batch", "minibatch"});
    if (!unit &&
        !EqualsAny(word, {"train", "training", "global", "mini", "main", "loop", "epoch", "num",
                          "idx", "id", "no", "of", "inference", "infer", "eval", "time"})) {
      return "";
    }
    has_unit |= unit;
    pattern += word + ' ';
  }
  return has_unit ? pattern : "";
}

bool IsPlainRange(const Events& events, EventId id) {
  return events.kind[id] == Kind::kAnnotation && events.role[id] == Role::kUnset;
}

// Asks `compute` once for each name.
template <typename T>
class ByName {
 public:
  ByName(const StringPool& strings, T (*compute)(std::string_view))
      : strings_(strings), compute_(compute), known_(strings.size()) {}
  const T& operator[](StringId name) {
    if (!known_[name]) known_[name] = compute_(strings_[name]);
    return *known_[name];
  }

 private:
  const StringPool& strings_;
  T (*compute_)(std::string_view);
  std::vector<std::optional<T>> known_;
};

struct Loop {
  std::vector<EventId> ranges;
  bool declared = false;
  bool served = false;
  double covered_ns = 0;

  // One range alone may be a whole run, whatever it is called.
  auto standing() const {
    return std::tuple(declared, ranges.size() > 1, !ranges.empty() && !served, covered_ns);
  }
};

Loop BestLoop(const Profile& profile) {
  const Events& events = profile.events;
  ByName<std::string> patterns(profile.strings, StepPattern);
  std::map<std::pair<TrackId, std::string>, Loop> loops;
  for (EventId id = 0; id < events.size(); ++id) {
    const bool declared = events.role[id] == Role::kStep;
    if (!declared && (!IsPlainRange(events, id) || patterns[events.name[id]].empty())) continue;
    Loop& loop = loops[{events.track[id], declared ? "" : patterns[events.name[id]]}];
    loop.ranges.push_back(id);
    loop.declared = declared;
    loop.served = !declared && patterns[events.name[id]] == kServedPattern;
    loop.covered_ns += static_cast<double>(events.dur_ns[id]);
  }
  Loop best;
  for (auto& [key, loop] : loops) {
    if (loop.standing() > best.standing()) best = std::move(loop);
  }
  return best;
}

}  // namespace

void MarkStepsFromRanges(Profile& profile) {
  Events& events = profile.events;
  Loop loop = BestLoop(profile);
  if (loop.ranges.size() == 1 && !loop.declared) {
    const std::string_view name = profile.strings[events.name[loop.ranges.front()]];
    if (std::ranges::none_of(name, absl::ascii_isdigit)) return;
  }
  std::ranges::sort(loop.ranges, {}, [&](EventId id) {
    return std::tuple(events.start_ns[id], -events.dur_ns[id], id);
  });
  for (const EventId id : loop.ranges) {
    const bool nested =
        !profile.step_marks.empty() && events.end_ns(id) <= profile.step_marks.back().end_ns;
    if (nested) continue;
    events.role[id] = Role::kStep;
    const std::string_view name = profile.strings[events.name[id]];
    const PyTorchName meaning = ClassifyPyTorchName(name);
    // Between a server's steps it waits for requests.
    if (!meaning.phase.empty()) profile.steps_are_contiguous = false;
    const TrackId track = events.track[id];
    profile.step_marks.push_back({.start_ns = events.start_ns[id],
                                  .end_ns = events.end_ns(id),
                                  .name = std::string(name),
                                  .phase = std::string(meaning.phase),
                                  .track = profile.tracks[track].nests ? track : kNone});
  }
}

Role RoleOfWait(std::string_view name) {
  const NameFacts facts = BuiltInNames().Of(Kind::kAnnotation, name);
  if (facts.Has("waits_for_device")) return Role::kSync;
  return facts.Has("waits_for_input") ? Role::kInput : Role::kUnset;
}

void MarkWaitingRanges(Profile& profile) {
  Events& events = profile.events;
  const bool has_input = std::ranges::find(events.role, Role::kInput) != events.role.end();
  std::vector<std::pair<TrackId, int64_t>> syncs;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.role[id] == Role::kSync) syncs.emplace_back(events.track[id], events.start_ns[id]);
  }
  std::ranges::sort(syncs);
  const auto holds_sync = [&](EventId id) {
    const auto next =
        std::ranges::lower_bound(syncs, std::pair(events.track[id], events.start_ns[id]));
    return next != syncs.end() && *next < std::pair(events.track[id], events.end_ns(id));
  };
  ByName<Role> roles(profile.strings, RoleOfWait);
  for (EventId id = 0; id < events.size(); ++id) {
    const Role role = IsPlainRange(events, id) ? roles[events.name[id]] : Role::kUnset;
    if (role == Role::kInput ? !has_input : role == Role::kSync && !holds_sync(id)) {
      events.role[id] = role;
    }
  }
}

}  // namespace proflint
