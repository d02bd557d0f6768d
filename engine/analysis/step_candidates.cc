#include "engine/analysis/step_candidates.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "engine/analysis/layers.h"
#include "engine/analysis/loops.h"
#include "engine/base/statistics.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

using Source = StepCandidate::Source;
using Calls = std::vector<EventId>;

constexpr size_t kLongestName = 60;
// A Python function that runs for less of the time is a helper, and there are thousands of those.
constexpr double kLeastFunctionShare = 0.25;

// `pass 9` and `pass 10` are one range.
std::string WithoutDigits(std::string_view name) {
  std::string rest(name);
  std::erase_if(rest, absl::ascii_isdigit);
  return rest;
}

class CandidateFinder {
 public:
  CandidateFinder(const Profile& profile, const MainWork& work, const StepSigns& signs)
      : profile_(profile), events_(profile.events), work_(work), signs_(signs) {}

  std::vector<StepCandidate> All() const {
    std::vector<StepCandidate> all, loaders;
    for (const Calls& fetches : Repeated(Kind::kAnnotation, Role::kInput)) {
      loaders.push_back(all.emplace_back(FromLoader(fetches)));
    }
    all.push_back(FromOptimizer());
    for (const StepCandidate& loader : loaders) AddEvaluation(loader, all.back().marks);
    all.push_back(FromTokens());
    for (const Calls& ranges : Repeated(Kind::kAnnotation, Role::kUnset)) {
      if (!IsALayer(NameOf(ranges))) all.push_back(FromRange(ranges));
    }
    for (const Role role : {Role::kUnset, Role::kModule}) {
      for (const Calls& calls : Repeated(Kind::kPython, role)) {
        if (RunsLong(calls)) all.push_back(FromRange(calls));
      }
    }
    for (const Cuts& cuts : FindLoops(work_.Names())) all.push_back(FromSequence(cuts));
    std::erase_if(all, [](const StepCandidate& each) { return each.marks.size() < 2; });
    return all;
  }

 private:
  StepMark Mark(int64_t start_ns, int64_t end_ns) const {
    return {.start_ns = start_ns, .end_ns = end_ns, .track = work_.track()};
  }
  std::string_view NameOf(const Calls& calls) const {
    return profile_.strings[events_.name[calls.front()]];
  }
  std::string Described(const Calls& calls) const {
    const std::string name = Shorten(NameOf(calls), kLongestName);
    return events_.kind[calls.front()] == Kind::kPython
               ? "calls of " + name
               : fmt::format("the repeated range \"{}\"", name);
  }
  // The end of the last work that was issued in this time, or else its start.
  int64_t EndOfWorkIn(Interval time) const {
    return work_.In(time) == 0 ? time.start_ns : work_.end_ns(work_.Before(time.end_ns) - 1);
  }

  // The main thread's events of this kind and role, by name, without one nested in its like.
  std::vector<Calls> Repeated(Kind kind, Role role) const {
    std::vector<Calls> groups;
    std::vector<int32_t> group_of_name(profile_.strings.size(), kNone);
    std::map<std::string, int32_t> numbered;
    for (EventId id = 0; id < events_.size(); ++id) {
      if (events_.kind[id] != kind || events_.role[id] != role) continue;
      if (events_.track[id] != work_.track()) continue;
      int32_t& group = group_of_name[events_.name[id]];
      if (group == kNone) {
        group = static_cast<int32_t>(groups.size());
        if (kind == Kind::kAnnotation) {
          const std::string stem = WithoutDigits(profile_.strings[events_.name[id]]);
          group = numbered.try_emplace(stem, group).first->second;
        }
        if (group == std::ssize(groups)) groups.emplace_back();
      }
      Calls& same = groups[group];
      if (same.empty() || events_.start_ns[id] >= events_.end_ns(same.back())) same.push_back(id);
    }
    std::erase_if(groups, [](const Calls& calls) { return calls.size() < 2; });
    return groups;
  }

  bool RunsLong(const Calls& calls) const {
    int64_t total_ns = 0;
    for (const EventId call : calls) total_ns += events_.dur_ns[call];
    const int64_t span_ns = events_.end_ns(calls.back()) - events_.start_ns[calls.front()];
    return calls.size() <= work_.size() && total_ns >= kLeastFunctionShare * span_ns;
  }

  // A training step ends with its last optimizer.
  StepCandidate FromOptimizer() const {
    const std::vector<Calls> optimizers = Repeated(Kind::kAnnotation, Role::kOptimizer);
    if (optimizers.empty()) return {};
    const Calls& last = *std::ranges::max_element(
        optimizers, {}, [&](const Calls& calls) { return events_.end_ns(calls.back()); });
    StepCandidate steps{Source::kOptimizer, Described(last)};
    int64_t start_ns = std::min(work_.start_ns(0), events_.start_ns[last.front()]);
    for (const EventId range : last) {
      // Two optimizers of one class run back to back, with no pass between them.
      if (!steps.marks.empty() && work_.In({start_ns, events_.start_ns[range]}) == 0) {
        steps.marks.back().end_ns = events_.end_ns(range);
      } else {
        steps.marks.push_back(Mark(start_ns, events_.end_ns(range)));
      }
      start_ns = events_.end_ns(range);
    }
    return steps;
  }

  // A fetch starts a step, unless it follows another at once: that of a second loader, or the one
  // that found the end of an epoch.
  StepCandidate FromLoader(const Calls& fetches) const {
    StepCandidate steps{Source::kLoader, Described(fetches)};
    int64_t fetched_ns = INT64_MIN;
    for (const EventId fetch : fetches) {
      const int64_t start_ns = events_.start_ns[fetch];
      if (steps.marks.empty() || work_.In({fetched_ns, start_ns}) > 0) {
        if (!steps.marks.empty()) steps.marks.back().end_ns = start_ns;
        steps.marks.push_back(Mark(start_ns, start_ns));
      }
      fetched_ns = events_.end_ns(fetch);
    }
    steps.marks.back().end_ns = EndOfWorkIn({fetched_ns, INT64_MAX});
    return steps;
  }

  // Batches that run the model and train nothing are steps of their own, among the optimizer's.
  void AddEvaluation(const StepCandidate& loader, std::vector<StepMark>& marks) const {
    if (marks.empty() || signs_.All(Sign::kBackward).empty()) return;
    std::vector<StepMark> merged;
    auto next = marks.begin();
    for (const StepMark& batch : loader.marks) {
      // The last batch's backward pass outlasts this thread's work.
      const Interval time = {batch.start_ns,
                             &batch == &loader.marks.back() ? INT64_MAX : batch.end_ns};
      if (!signs_.Has(Sign::kProduct, time) || signs_.Has(Sign::kBackward, time) ||
          signs_.Has(Sign::kOptimizer, time)) {
        continue;
      }
      while (next != marks.end() && next->end_ns <= batch.start_ns) merged.push_back(*next++);
      // In the middle of an accumulation, the batch is part of the step, also of one that is cut
      // off.
      const int64_t step_start_ns = next != marks.end() ? next->start_ns : merged.back().end_ns;
      if (signs_.Has(Sign::kBackward, {step_start_ns, batch.start_ns})) continue;
      if (next != marks.end()) next->start_ns = std::max(next->start_ns, batch.end_ns);
      merged.push_back(batch);
    }
    merged.insert(merged.end(), next, marks.end());
    marks = std::move(merged);
  }

  // A token's step runs from the lookup of embeddings to the pick.
  StepCandidate FromTokens() const {
    StepCandidate steps{Source::kTokens,
                        "the passes from an embedding lookup to an argmax or a sample"};
    int64_t picked_ns = INT64_MIN;
    for (const StepSigns::Place& pick : signs_.All(Sign::kPick)) {
      const auto lookups = signs_.In(Sign::kEmbedding, {picked_ns, pick.time_ns});
      picked_ns = pick.time_ns;
      const int64_t end_ns = events_.end_ns(IssuerOf(events_, pick.event));
      if (!lookups.empty()) {
        steps.marks.push_back(Mark(lookups.front().time_ns, end_ns));
      } else if (!steps.marks.empty()) {
        steps.marks.back().end_ns = end_ns;
      }
    }
    return signs_.Trains() ? StepCandidate() : steps;
  }

  // Each range or call starts a step, which also holds what follows it: `forward` leads `backward`
  // and `optimizer`.
  StepCandidate FromRange(const Calls& calls) const {
    StepCandidate steps{Source::kRange, Described(calls)};
    std::vector<double> following;
    for (size_t at = 0; at < calls.size(); ++at) {
      Interval after = {events_.end_ns(calls[at]), INT64_MAX};
      if (at + 1 < calls.size()) {
        after.end_ns = events_.start_ns[calls[at + 1]];
        following.push_back(work_.In(after));
      } else if (const size_t end =
                     work_.Before(after.start_ns) + static_cast<size_t>(Median(following));
                 end < work_.size()) {
        after.end_ns = work_.start_ns(end);
      }
      steps.marks.push_back(Mark(events_.start_ns[calls[at]], EndOfWorkIn(after)));
    }
    return steps;
  }

  StepCandidate FromSequence(const Cuts& cuts) const {
    StepCandidate steps{Source::kSequence, "the repeating sequence of operators"};
    for (size_t at = 0; at + 1 < cuts.size(); ++at) {
      // One graph launch issues many kernels, and cannot be cut.
      if (at > 0 && work_.start_ns(cuts[at]) == steps.marks.back().start_ns) return {};
      steps.marks.push_back(Mark(work_.start_ns(cuts[at]), work_.end_ns(cuts[at + 1] - 1)));
    }
    return steps;
  }

  const Profile& profile_;
  const Events& events_;
  const MainWork& work_;
  const StepSigns& signs_;
};

}  // namespace

std::vector<StepCandidate> InferCandidates(const Profile& profile, const MainWork& work,
                                           const StepSigns& signs) {
  return CandidateFinder(profile, work, signs).All();
}

}  // namespace proflint
