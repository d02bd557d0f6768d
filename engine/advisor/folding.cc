#include "engine/advisor/folding.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "engine/advisor/pricing.h"
#include "engine/model/saved_bytes.h"
#include "engine/rules/gates.h"

namespace proflint {
namespace {

// With this part of it explained, a finding is a symptom. It is still reported by itself if the
// rest would be a warning, unless nearly all of it is explained.
constexpr double kMostly = 0.5;
constexpr double kNearlyAll = 0.9;
// What is left of a general finding is then mostly the same cause, unseen: freeing what it made,
// say.
constexpr double kMostOfGeneral = 0.75;
constexpr double kClearlyMore = 1.25;

// A fix that only hides time comes after those that remove it, and a rule that only says that time
// is lost after those that say why.
int Vagueness(const Draft& draft) {
  return draft.rule->general ? 2 : OnlyDropsWaits(draft) ? 1 : 0;
}

bool JudgesRanks(const Draft& job) {
  return job.rule->job_scope && job.rule->advice_key == "JobChecker" && job.finding.saving_ns &&
         job.finding.ranks.size() == 1;
}

// Which rules fold which, among those that have findings.
class Hierarchy {
 public:
  Hierarchy(std::span<const Draft> drafts, const RuleBook& book) {
    for (const Draft& each : drafts) {
      if (!folded_.contains(each.rule->id)) folded_[each.rule->id] = book.FoldedBy(*each.rule);
    }
    for (const auto& [id, folded] : folded_) {
      for (const std::string& other : folded) {
        ++depth_[other];
        if (const Rule* rule = book.Find(other); rule && rule->built_in) folds_built_in_.insert(id);
      }
    }
  }

  bool Folds(const Draft& cause, const Draft& symptom) const {
    if (IsGate(*symptom.rule)) return false;
    if (ExplainsRank(cause, symptom)) return true;
    return Depth(cause) < Depth(symptom) && folded_.at(cause.rule->id).contains(symptom.rule->id);
  }
  // False if Folds is, whatever the symptom.
  bool MayFold(const Draft& cause) const {
    return JudgesRanks(cause) || !folded_.at(cause.rule->id).empty();
  }
  bool Lists(const Rule& cause, const Rule& symptom) const {
    return !IsGate(symptom) && folded_.at(cause.id).contains(symptom.id);
  }
  // Whether the time that both claim is the cause's doing.
  bool Explains(const Draft& cause, const Draft& symptom) const {
    return Folds(cause, symptom) ||
           (Vagueness(cause) < Vagueness(symptom) && symptom.rule->built_in &&
            (cause.rule->built_in || folds_built_in_.contains(cause.rule->id)) &&
            !cause.finding.claims.empty() && !symptom.finding.claims.empty());
  }
  // What the job loses to one rank includes what is found on that rank alone.
  bool ExplainsRank(const Draft& job, const Draft& rank) const {
    return JudgesRanks(job) && !rank.rule->job_scope && rank.finding.saving_ns &&
           (job.finding.ranks == rank.finding.ranks ||
            job.finding.ranks.front() == rank.outstanding_rank) &&
           !folded_.at(rank.rule->id).contains(job.rule->id);
  }
  // How many rules fold it; so more than for any of those.
  int Depth(const Draft& draft) const {
    const auto found = depth_.find(draft.rule->id);
    return found != depth_.end() ? found->second : 0;
  }

 private:
  std::map<std::string, std::set<std::string>> folded_;
  std::map<std::string, int> depth_;
  std::set<std::string> folds_built_in_;
};

// A finding with no saving ranks as if it saved the least that its severity takes.
double Weight(const Finding& finding, std::optional<int64_t> step_ns) {
  if (finding.saving_alone_ns) return static_cast<double>(*finding.saving_alone_ns);
  if (finding.saving_ns.value_or(0) > 0) return static_cast<double>(*finding.saving_ns);
  if (finding.severity == Severity::kNote) return 0;
  return ShareFor(finding.severity) * static_cast<double>(step_ns.value_or(1));
}

// By falling weight. Among equals, a cause comes before its symptoms.
void SortBy(std::span<const double> weights, const Hierarchy& hierarchy,
            std::vector<Draft>& drafts) {
  const auto key = [&](size_t at) {
    const Draft& each = drafts[at];
    return std::tuple(-weights[at], each.rule->informational, hierarchy.Depth(each),
                      -each.finding.saving_ns.value_or(0), -static_cast<int>(each.finding.severity),
                      -SavedBytes(each.finding), std::string_view(each.finding.rule), at);
  };
  std::vector<size_t> order(drafts.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](size_t a, size_t b) { return key(a) < key(b); });
  std::vector<Draft> sorted;
  sorted.reserve(order.size());
  for (const size_t at : order) sorted.push_back(std::move(drafts[at]));
  drafts = std::move(sorted);
}

// A team's rule takes nothing from a built-in one that it does not fold: a mere note could
// otherwise swallow an error.
double ClaimingWeight(const Draft& draft, std::optional<int64_t> step_ns) {
  constexpr double kAboveAnyStep = 1e13;
  const int rank = 2 * (3 - Vagueness(draft)) + (draft.finding.severity == Severity::kNote ? 0 : 1);
  return std::min(Weight(draft.finding, step_ns), kAboveAnyStep) +
         (draft.rule->built_in ? 2 * kAboveAnyStep * rank : 0);
}

// The larger saving takes its time first, but only after every finding that folds it.
void SortForClaiming(std::vector<Draft>& drafts, const Hierarchy& hierarchy,
                     std::optional<int64_t> step_ns) {
  const auto above_symptoms = [&](const Draft& cause) {
    double weight = 0;
    for (const Draft& other : drafts) {
      if (cause.rule->built_in ? hierarchy.Folds(cause, other) : hierarchy.Explains(cause, other))
        weight = std::max(weight, ClaimingWeight(other, step_ns) + 1);
    }
    return weight;
  };
  // By all that decides what a cause explains.
  std::map<std::tuple<const Rule*, int, bool, int>, double> known;
  std::vector<double> weights;
  for (const Draft& cause : drafts) {
    const auto [floor, is_new] =
        known.try_emplace({cause.rule, Vagueness(cause), cause.finding.claims.empty(),
                           JudgesRanks(cause) ? cause.finding.ranks.front() : kNone});
    if (is_new && hierarchy.MayFold(cause)) floor->second = above_symptoms(cause);
    weights.push_back(std::max(ClaimingWeight(cause, step_ns), floor->second));
  }
  SortBy(weights, hierarchy, drafts);
}

void AddSymptom(Finding& cause, const Symptom& symptom) {
  const auto same = [&](const Symptom& other) {
    return other.rule == symptom.rule && other.message == symptom.message;
  };
  if (std::none_of(cause.symptoms.begin(), cause.symptoms.end(), same)) {
    cause.symptoms.push_back(symptom);
  }
}

// What one finding has lost to those before it, in parts of the whole.
class Losses {
 public:
  explicit Losses(Finding& finding)
      : finding_(finding), claimed_ns_(static_cast<double>(Length(finding.claims))) {}

  // With `replayed`, the replay of both fixes tells what is left of the saving.
  void Yield(Finding& other, bool is_cause, bool replayed) {
    double part = 0;
    if (claimed_ns_ > 0 && !other.claims.empty()) {
      // Time is only counted twice if both have a saving.
      if (is_cause || (other.saving_ns && finding_.saving_ns)) part = YieldIntervals(other);
    } else if (is_cause) {
      part = YieldSaving(other);
    }
    Lose(part, other, is_cause, replayed);
  }
  void YieldTime(double ns, Finding& cause) {
    if (finding_.saving_ns.value_or(0) <= 0) return;
    Lose(ns / static_cast<double>(*finding_.saving_ns), cause, true, false);
  }

  double lost() const { return lost_; }
  double unreplayed() const { return unreplayed_; }
  double explained() const { return explained_; }
  // The cause that took most, else any finding that did. Null if nothing was lost.
  Finding* taker() const { return taker_; }

 private:
  void Lose(double part, Finding& other, bool is_cause, bool replayed) {
    part = std::min(part, 1 - lost_);
    lost_ += part;
    if (!replayed) unreplayed_ += part;
    if (is_cause) explained_ += part;
    if (std::pair(is_cause, part) > largest_ && part > 0) {
      largest_ = {is_cause, part};
      taker_ = &other;
    }
  }
  double YieldIntervals(const Finding& other) {
    const int64_t before_ns = Length(finding_.claims);
    finding_.claims = Subtract(finding_.claims, other.claims);
    return static_cast<double>(before_ns - Length(finding_.claims)) / claimed_ns_;
  }
  double YieldSaving(const Finding& cause) const {
    if (cause.saving_ns && finding_.saving_ns.value_or(0) > 0) {
      return static_cast<double>(*cause.saving_ns) / static_cast<double>(*finding_.saving_ns);
    }
    // With nothing to weigh, a cause must not hide something graver than itself.
    return cause.severity >= finding_.severity ? 1 : 0;
  }

  Finding& finding_;
  double claimed_ns_;
  double lost_ = 0, unreplayed_ = 0;
  double explained_ = 0;
  std::pair<bool, double> largest_ = {false, 0};
  Finding* taker_ = nullptr;
};

// The findings kept so far that may take something from the next one, in their order.
class Takers {
 public:
  explicit Takers(const Hierarchy& hierarchy) : hierarchy_(hierarchy) {}

  void Add(Draft& kept) {
    const Finding& finding = kept.finding;
    if (hierarchy_.MayFold(kept)) folders_.push_back(&kept);
    if (hierarchy_.MayFold(kept) || (kept.rule->built_in && !finding.claims.empty())) {
      causes_.push_back(&kept);
    } else if (finding.saving_ns) {
      for (const Interval time : finding.claims)
        by_end_.insert({time.end_ns, {time.start_ns, &kept}});
    }
  }

  // Those that may fold another.
  const std::vector<Draft*>& folders() const { return folders_; }
  std::vector<Draft*> From(const Finding& finding) const {
    if (finding.claims.empty()) return folders_;
    absl::btree_set<Draft*> takers(causes_.begin(), causes_.end());
    for (const Interval time : finding.claims) {
      for (auto at = by_end_.upper_bound(time.start_ns);
           at != by_end_.end() && at->second.first < time.end_ns; ++at) {
        takers.insert(at->second.second);
      }
    }
    return {takers.begin(), takers.end()};
  }

 private:
  const Hierarchy& hierarchy_;
  std::vector<Draft*> folders_, causes_;
  // The others matter only where their time is claimed again, and teams may have thousands. Each
  // has yielded to those before it, so these intervals do not overlap.
  absl::btree_map<int64_t, std::pair<int64_t, Draft*>> by_end_;
};

// A wait for other ranks that a finding on those ranks explains. It is the same time in what the
// job's rule folds, though that lies on the waiting ranks, where the cause claims nothing.
struct ExplainedWait {
  const Rule* job;
  Finding* cause;
  double ns;
};

// Lowers the saving by what was lost. False if the finding is now only a symptom of another.
bool Settle(Draft& draft, const Losses& losses, std::optional<int64_t> added_ns, bool on_late_rank,
            std::optional<int64_t> step_ns) {
  Finding& finding = draft.finding;
  if (losses.taker() == nullptr && !added_ns) return true;
  bool rest_is_large = false;
  if (finding.saving_ns) {
    // A saving never counts on another fix being made first.
    const double own_ns = static_cast<double>(*finding.saving_ns) * (1 - losses.unreplayed());
    const double rest_ns = added_ns ? std::min<double>(own_ns, *added_ns) : own_ns;
    finding.saving_ns = std::llround(rest_ns);
    // A fix of other work is worth making by itself, though another limit comes first with both.
    const bool is_own = (losses.lost() < kMostly || !draft.rule->built_in) &&
                        !draft.rule->general && own_ns > kClearlyMore * rest_ns;
    finding.saving_alone_ns = is_own ? std::optional(std::llround(own_ns)) : std::nullopt;
    finding.added_saving_ns = losses.unreplayed() == 0 ? added_ns : std::nullopt;
    // A late rank's delay is measured twice, on it and in the others' wait, and never quite alike.
    const bool same_delay = finding.ranks.size() == 1 && on_late_rank;
    rest_is_large =
        step_ns && losses.explained() < (draft.rule->general ? kMostOfGeneral : kNearlyAll) &&
        !same_delay && rest_ns >= ShareFor(Severity::kWarning) * static_cast<double>(*step_ns);
  }
  const bool is_symptom = losses.explained() >= kMostly;
  const bool stays = Grade(draft, step_ns) && (!is_symptom || rest_is_large);
  if (losses.taker() == nullptr) return stays;
  if (is_symptom || !stays) AddSymptom(*losses.taker(), {finding.rule, finding.message});
  if (stays) return true;
  for (const Symptom& symptom : finding.symptoms) AddSymptom(*losses.taker(), symptom);
  return false;
}

// Built-in rules are served first, and then savings that rest on intervals. The others get what is
// left of the step.
void CapSavings(std::vector<Draft>& drafts, int64_t step_ns) {
  std::vector<Draft*> order;
  for (Draft& each : drafts) {
    if (each.finding.saving_ns) order.push_back(&each);
  }
  std::stable_sort(order.begin(), order.end(), [](const Draft* a, const Draft* b) {
    return std::tuple(a->rule->built_in, !a->finding.claims.empty(), *a->finding.saving_ns) >
           std::tuple(b->rule->built_in, !b->finding.claims.empty(), *b->finding.saving_ns);
  });
  int64_t left_ns = step_ns;
  for (Draft* each : order) {
    const bool capped = *each->finding.saving_ns > left_ns;
    if (capped) each->finding.saving_ns = left_ns;
    left_ns -= *each->finding.saving_ns;
    if (!Grade(*each, step_ns) && capped) each->rule = nullptr;
  }
  std::erase_if(drafts, [](const Draft& each) { return each.rule == nullptr; });
}

}  // namespace

void Fold(std::vector<Draft>& drafts, const RuleBook& book, const Recording& recording,
          bool job_rules_only) {
  const std::optional<int64_t> step_ns = recording.step_ns;
  FixesInTurn fixes(recording);
  const Hierarchy hierarchy(drafts, book);
  SortForClaiming(drafts, hierarchy, step_ns);
  std::vector<Draft> kept;
  kept.reserve(drafts.size());
  Takers takers(hierarchy);
  std::vector<ExplainedWait> waits;
  for (Draft& draft : drafts) {
    Losses losses(draft.finding);
    for (const auto& [job, cause, ns] : waits) {
      if (!draft.rule->job_scope && hierarchy.Lists(*job, *draft.rule))
        losses.YieldTime(ns, *cause);
    }
    const std::vector<Draft*> others = takers.From(draft.finding);
    // Causes first, so that they are known to explain what another finding claims as well.
    for (const bool is_cause : {true, false}) {
      for (Draft* taker : others) {
        Draft& other = *taker;
        if (job_rules_only && !other.rule->job_scope && !draft.rule->job_scope) continue;
        if (hierarchy.Explains(other, draft) != is_cause) continue;
        const double lost_before = losses.lost();
        losses.Yield(other.finding, is_cause,
                     draft.finding.replayed_part > 0 && other.finding.replayed_part > 0);
        if (is_cause && draft.rule->job_scope && !other.rule->job_scope) {
          const auto saving_ns = static_cast<double>(draft.finding.saving_ns.value_or(0));
          waits.push_back({draft.rule, &other.finding, (losses.lost() - lost_before) * saving_ns});
        }
      }
    }
    const bool on_late_rank = std::ranges::any_of(takers.folders(), [&](const Draft* other) {
      return hierarchy.ExplainsRank(*other, draft);
    });
    std::optional<int64_t> added_ns;
    if (draft.finding.replayed_part > 0) added_ns = fixes.AddedSavingNs(draft);
    if (!Settle(draft, losses, added_ns, on_late_rank, step_ns)) continue;
    if (added_ns) fixes.Keep(draft);
    takers.Add(kept.emplace_back(std::move(draft)));
  }
  drafts = std::move(kept);
  if (step_ns) CapSavings(drafts, *step_ns);
  for (Draft& each : drafts) {
    if (each.finding.saving_ns == 0 && !each.finding.saving_alone_ns)
      each.finding.saving_ns.reset();
  }
}

void Order(std::vector<Draft>& drafts, const RuleBook& book, std::optional<int64_t> step_ns) {
  const Hierarchy hierarchy(drafts, book);
  std::map<std::string_view, std::vector<const Draft*>> by_rule;
  double above_notes = 0;
  for (const Draft& each : drafts) {
    by_rule[each.finding.rule].push_back(&each);
    if (each.finding.severity == Severity::kNote)
      above_notes = std::max(above_notes, Weight(each.finding, step_ns) + 1);
  }
  std::vector<double> weights;
  for (const Draft& cause : drafts) {
    double& weight = weights.emplace_back(Weight(cause.finding, step_ns));
    // A fault whose cost cannot be told still comes before what is only worth a note.
    if (cause.finding.saving_ns.value_or(0) <= 0 && !cause.rule->informational &&
        cause.finding.severity != Severity::kNote) {
      weight = std::max(weight, above_notes);
    }
    std::set<std::string_view> rules;
    for (const Symptom& symptom : cause.finding.symptoms) {
      if (!rules.insert(symptom.rule).second) continue;
      for (const Draft* other : by_rule[symptom.rule]) {
        if (hierarchy.Folds(cause, *other) || (other->rule->general && !cause.rule->general)) {
          weight = std::max(weight, Weight(other->finding, step_ns) + 1);
        }
      }
    }
  }
  SortBy(weights, hierarchy, drafts);
}

}  // namespace proflint
