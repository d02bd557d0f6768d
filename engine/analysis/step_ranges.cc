#include "engine/analysis/step_ranges.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "absl/strings/ascii.h"
#include "engine/analysis/loops.h"

namespace proflint {
namespace {

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, word) > 0;
}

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
         IsOneOf(words[0], {"inference", "infer", "request", "frame"});
}

// The same for all steps of one loop; empty if the name is not a step's. Every word must fit, or
// `optimizer step`, `load batch` and `batch_norm` would pass.
std::string StepPattern(std::string_view name) {
  if (NamesWhatIsServed(name)) return std::string(kServedPattern);
  std::string pattern;
  bool has_unit = false;
  for (const std::string& word : WordsOf(name)) {
    const bool unit = IsOneOf(word, {"step", "iter", "iteration", "batch", "minibatch"});
    if (!unit &&
        !IsOneOf(word, {"train", "training", "global", "mini", "main", "loop", "epoch", "num",
                        "idx", "id", "no", "of", "inference", "infer", "eval", "time"})) {
      return "";
    }
    has_unit |= unit;
    pattern += word + ' ';
  }
  return has_unit ? pattern : "";
}

// The ranges of one kind on one thread.
struct NamedLoop {
  std::vector<EventId> ranges;
  bool declared = false, served = false;

  // One range alone may be a whole run, whatever it is called. Then come coverage and regularity.
  auto Standing(const Events& events) const {
    std::vector<double> lengths;
    double covered_ns = 0;
    for (const EventId id : ranges) covered_ns += lengths.emplace_back(events.dur_ns[id]);
    // A stall makes the lengths irregular too, so that counts for half.
    return std::tuple(declared, ranges.size() > 1, !served, covered_ns * (1 + Regularity(lengths)));
  }
};

NamedLoop BestNamedLoop(const Profile& profile) {
  const Events& events = profile.events;
  std::vector<std::optional<std::string>> patterns(profile.strings.size());
  std::map<std::pair<TrackId, std::string>, NamedLoop> loops;
  for (EventId id = 0; id < events.size(); ++id) {
    const bool declared = events.role[id] == Role::kStep;
    if (!declared && (events.kind[id] != Kind::kAnnotation || events.role[id] != Role::kUnset))
      continue;
    std::optional<std::string>& pattern = patterns[events.name[id]];
    if (!pattern) pattern = StepPattern(profile.strings[events.name[id]]);
    if (!declared && pattern->empty()) continue;
    NamedLoop& loop = loops[{events.track[id], declared ? "" : *pattern}];
    loop.ranges.push_back(id);
    loop.declared = declared;
    loop.served = !declared && *pattern == kServedPattern;
  }
  const auto best = std::ranges::max_element(
      loops, {}, [&](const auto& each) { return each.second.Standing(events); });
  return best == loops.end() ? NamedLoop() : std::move(best->second);
}

}  // namespace

std::vector<EventId> ChooseStepRanges(const Profile& profile) {
  const Events& events = profile.events;
  NamedLoop loop = BestNamedLoop(profile);
  if (loop.ranges.size() == 1 && !loop.declared &&
      std::ranges::none_of(profile.strings[events.name[loop.ranges[0]]], absl::ascii_isdigit)) {
    return {};
  }
  std::ranges::sort(loop.ranges, {}, [&](EventId id) {
    return std::tuple(events.start_ns[id], -events.dur_ns[id], id);
  });
  std::vector<EventId> outermost;
  for (const EventId id : loop.ranges) {
    if (outermost.empty() || events.end_ns(id) > events.end_ns(outermost.back()))
      outermost.push_back(id);
  }
  return outermost;
}

}  // namespace proflint
