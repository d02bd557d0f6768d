#include "engine/advisor/advisor.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "engine/advisor/evaluation.h"
#include "engine/advisor/folding.h"
#include "engine/advisor/merging.h"
#include "engine/advisor/pricing.h"
#include "engine/advisor/rule_book.h"
#include "engine/advisor/rule_stamps.h"
#include "engine/advisor/stale_rules.h"
#include "engine/advisor/suppressions.h"
#include "engine/advisor/validation.h"
#include "engine/advisor/verdicts.h"
#include "engine/analysis/bottleneck.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/model/required.h"
#include "engine/replay/replay.h"
#include "engine/rules/gates.h"

namespace proflint {
namespace {

using Rules = std::vector<const Rule*>;

constexpr size_t kMaxFindingsOfRule = 100;
// The reason for which a rule that failed counts as skipped.
constexpr std::string_view kFailed = "could not finish";

void AddDiagnostic(Advice& advice, Diagnostic diagnostic) {
  auto& all = advice.diagnostics;
  if (std::find(all.begin(), all.end(), diagnostic) == all.end()) {
    all.push_back(std::move(diagnostic));
  }
}

void AddFailure(Advice& advice, const Rule& rule, std::string_view cause) {
  constexpr size_t kLongest = 1000;
  advice.skipped.push_back({rule.id, std::string(kFailed)});
  AddDiagnostic(advice, {Severity::kError,
                         Printable(fmt::format("rule {}: {}", rule.id, Shorten(cause, kLongest)))});
}

void KeepLargest(std::vector<Draft>& drafts, Advice& advice) {
  if (drafts.size() <= kMaxFindingsOfRule) return;
  std::stable_sort(drafts.begin(), drafts.end(), [](const auto& a, const auto& b) {
    return std::pair(a.finding.severity, a.finding.saving_ns) >
           std::pair(b.finding.severity, b.finding.saving_ns);
  });
  drafts.resize(kMaxFindingsOfRule);
  AddDiagnostic(advice, {Severity::kNote,
                         fmt::format("rule {} has more than {} findings; the smaller are left out",
                                     drafts[0].rule->id, kMaxFindingsOfRule)});
}

void ApplyConfiguredSeverity(Draft& draft) {
  Finding& finding = draft.finding;
  for (Severity* each : {&finding.severity, &finding.least_severity, &finding.most_severity}) {
    *each = draft.rule->configured.Apply(*each);
  }
}

std::vector<RuleStamp> StampsOf(const Rules& rules, const Checkers& checkers) {
  std::vector<RuleStamp> stamps;
  for (const Rule* rule : rules) {
    if (!stamps.empty() && stamps.back().id == rule->id) continue;
    stamps.push_back(StampOf(*rule, checkers));
  }
  return stamps;
}

class RuleAdvisor final : public Advisor {
 public:
  explicit RuleAdvisor(std::unique_ptr<RuleBook> book) : book_(std::move(book)) {}

  // Built-in rules are validated by their tests, which spares every run the time.
  absl::Status Prepare() {
    std::optional<Validator> validator;
    const Checkers& checkers = book_->checkers();
    for (const Rule* rule : book_->selected()) {
      const bool has_checker = checkers.Find(rule->checker) != nullptr;
      if (!has_checker && !checkers.failures().empty()) {
        without_checker_.push_back(rule);
        continue;
      }
      if (!rule->built_in || !has_checker) {
        if (!validator) validator.emplace(*book_);
        RETURN_IF_ERROR(validator->Validate(*rule));
      }
      (rule->job_scope ? job_rules_ : rank_rules_).push_back(rule);
      forks_ |= checkers.IsThirdParty(rule->checker);
    }
    rank_stamps_ = StampsOf(rank_rules_, checkers);
    for (const auto& [id, rule] : book_->rules()) {
      const bool selected = std::ranges::count(book_->selected(), &rule) > 0;
      if (rule.built_in && !rule.job_scope && !selected) left_out_.push_back(id);
    }
    return absl::OkStatus();
  }

  Advice AdviseRank(const TableSource& views, int rank, int threads) const override {
    const Recording recording(views);
    Advice advice{.left_out = left_out_};
    std::vector<Draft> drafts = Run(rank_rules_, recording, threads, advice);
    Fold(drafts, *book_, recording, false);
    Order(drafts, *book_, recording.step_ns);
    if (std::ranges::any_of(drafts,
                            [](const Draft& each) { return each.finding.saving_is_bound; })) {
      AddDiagnostic(advice, {Severity::kNote,
                             "savings are only bounds, since the profile cannot be replayed: " +
                                 views.replay()->doubt()});
    }
    for (Draft& each : drafts) {
      ExplainLargerSaving(each, recording);
      each.finding.ranks = {rank};
      advice.findings.push_back(std::move(each.finding));
    }
    return advice;
  }

  Advice AdviseJob(std::span<const RankSummary> ranks,
                   const TableSource& summaries) const override {
    const Recording recording(summaries);
    Advice advice{.diagnostics = book_->checkers().failures()};
    for (const Diagnostic& each : book_->diagnostics()) AddDiagnostic(advice, each);
    if (book_->selected().empty()) {
      AddDiagnostic(advice,
                    {Severity::kWarning, "no rule ran: all that are selected are off or ignored"});
    }
    std::vector<Draft> drafts = MergeRanks(ranks, recording, advice);
    for (Draft& each : Run(job_rules_, recording, 1, advice)) {
      drafts.push_back(std::move(each));
    }
    if (const Table* steps = summaries.Find("steps")) {
      const Bound bound = JudgeSteps(*steps);
      for (const Rule* rule : rank_rules_) RaiseToMeasuredCauses(*rule, bound, advice.verdicts);
    }
    for (const Rule* rule : without_checker_) {
      advice.skipped.push_back({rule->id, "no plugin that was loaded has its checker"});
    }
    Fold(drafts, *book_, recording, true);
    AddUnchecked(ranks, recording, drafts);
    Suppress(drafts, *book_, summaries, advice);
    for (Draft& each : drafts) ApplyConfiguredSeverity(each);
    CondenseUnchecked(drafts);
    AddRequired(advice.skipped, drafts);
    Order(drafts, *book_, recording.step_ns);
    for (Draft& each : drafts) advice.findings.push_back(std::move(each.finding));
    return advice;
  }

  std::optional<double> ParameterOf(std::string_view id, std::string_view name) const override {
    const Rule* rule = book_->Find(id);
    const Parameter* found = rule != nullptr ? FindParameter(rule->parameters, name) : nullptr;
    return found != nullptr ? AsNumber(found->quantity.value) : std::nullopt;
  }

  std::string BaselineRule() const override {
    for (const auto& [id, rule] : book_->rules()) {
      if (IsGate(rule) && !IsBudget(rule)) return id;
    }
    return "";
  }

  std::set<std::string> BudgetRules() const override {
    std::set<std::string> ids;
    for (const auto& [id, rule] : book_->rules()) {
      if (IsBudget(rule)) ids.insert(id);
    }
    return ids;
  }

  bool forks() const override { return forks_; }
  const NameMatcher& names() const override { return book_->config().names.matcher(); }
  std::vector<RuleStamp> RankRules() const override { return rank_stamps_; }
  std::vector<RuleStamp> AllRules() const override {
    return StampsOf(book_->selected(), book_->checkers());
  }

 private:
  // The rules' findings before folding. All else that they give goes into `advice`.
  std::vector<Draft> Run(Rules rules, const Recording& recording, int threads,
                         Advice& advice) const {
    std::erase_if(rules, [&](const Rule* rule) { return IsGivenUp(*rule, advice); });
    std::vector<Evaluation> evaluations = Evaluate(rules, book_->checkers(), recording, threads);
    std::vector<Draft> all;
    for (size_t at = 0; at < rules.size(); ++at) {
      const Rule& rule = *rules[at];
      auto& [drafts, skipped, failure, over_limit, unfilled] = evaluations[at];
      if (skipped) advice.skipped.push_back({rule.id, *skipped});
      if (failure) AddFailure(advice, rule, *failure);
      if (failure && over_limit) GiveUp(rule, *failure);
      if (rule.job_scope) drafts = MergeFindings(drafts, recording);
      KeepLargest(drafts, advice);
      if (auto verdict = VerdictOf(drafts, recording.step_ns))
        AddVerdict(*verdict, advice.verdicts);
      std::move(drafts.begin(), drafts.end(), std::back_inserter(all));
    }
    return all;
  }

  // A rule that met its limit is not tried on the other ranks, which could take hours.
  void GiveUp(const Rule& rule, const std::string& failure) const {
    const std::lock_guard lock(mutex_);
    given_up_.emplace(&rule, failure);
  }
  bool IsGivenUp(const Rule& rule, Advice& advice) const {
    const std::lock_guard lock(mutex_);
    const auto found = given_up_.find(&rule);
    if (found != given_up_.end()) AddFailure(advice, rule, found->second);
    return found != given_up_.end();
  }

  // Those of the selected rules that ran on this rank, by id, and why any could not.
  std::map<std::string_view, const Rule*> RulesThatRan(const RankSummary& rank,
                                                       std::vector<Skipped>& skips) const {
    std::map<std::string_view, const Rule*> ran;
    for (const RuleStamp& stamp : rank_stamps_) {
      if (std::ranges::count(rank.rules, stamp.id, &RuleStamp::id) > 0) {
        ran[stamp.id] = book_->Find(stamp.id);
      }
      if (const std::optional<Skipped> stale = SkipIfStale(stamp, rank)) {
        skips.push_back(*stale);
        continue;
      }
      std::ranges::copy_if(rank.advice.skipped, std::back_inserter(skips),
                           [&](const Skipped& each) { return each.rule == stamp.id; });
    }
    return ran;
  }

  void AddUnchecked(std::span<const RankSummary> ranks, const Recording& recording,
                    std::vector<Draft>& drafts) const {
    for (const RuleStamp& stamp : rank_stamps_) {
      const Rule& rule = *book_->Find(stamp.id);
      if (rule.required) continue;  // It fails as skipped.
      if (auto draft = UncheckedFinding(rule, stamp, ranks, recording)) {
        drafts.push_back(*std::move(draft));
      }
    }
  }

  std::vector<Draft> MergeRanks(std::span<const RankSummary> ranks, const Recording& job,
                                Advice& advice) const {
    std::vector<const RankSummary*> in_order;
    for (const RankSummary& rank : ranks) in_order.push_back(&rank);
    std::stable_sort(in_order.begin(), in_order.end(),
                     [](auto* a, auto* b) { return a->rank < b->rank; });
    std::map<std::string, std::vector<DraftView>> by_rule;
    std::vector<Skipped> skips;
    for (const RankSummary* rank : in_order) {
      const auto ran = RulesThatRan(*rank, skips);
      for (const Finding& finding : rank->advice.findings) {
        if (!ran.contains(finding.rule)) continue;
        const Rule* rule = ran.at(finding.rule);
        by_rule[rule->id].push_back({&finding, rule,
                                     rule->severity.fixed || rule->severity.least ||
                                         finding.least_severity > Severity::kNote});
      }
      for (const OverviewVerdict& verdict : rank->advice.verdicts) {
        const auto gives = [&](const auto& each) { return each.second->overview == verdict.field; };
        if (std::ranges::any_of(ran, gives)) AddVerdict(verdict, advice.verdicts);
      }
      for (const Diagnostic& each : rank->advice.diagnostics) AddDiagnostic(advice, each);
    }
    std::set<std::string> failed;
    for (const Skipped& each : skips) {
      if (each.reason == kFailed) failed.insert(each.rule);
    }
    advice.skipped = MergeSkips(skips, ranks.size());
    for (Skipped& each : advice.skipped) {
      if (failed.contains(each.rule)) each.reason = kFailed;
    }
    std::vector<Draft> all;
    for (const auto& [id, findings] : by_rule) {
      // Which ranks a failing rule got to finish depends on timing, so it counts on none.
      if (failed.contains(id)) continue;
      std::vector<Draft> merged = MergeFindings(findings, job);
      KeepLargest(merged, advice);
      std::ranges::move(merged, std::back_inserter(all));
    }
    return all;
  }

  // No suppression or override reaches these: the way out is to record more, or to ignore the rule.
  void AddRequired(const std::vector<Skipped>& skips, std::vector<Draft>& drafts) const {
    for (const auto& [id, reason] : skips) {
      const Rule* rule = book_->Find(id);
      if (rule == nullptr || !rule->required) continue;
      drafts.push_back({{.rule = id,
                         .subject = std::string(kRequiredSubject),
                         .severity = Severity::kError,
                         .least_severity = Severity::kError,
                         .summary = rule->summary,
                         .message = "This rule is required, and was skipped: " + reason,
                         .fix = "Give it what it needs, and check again.",
                         .advice_key = rule->advice_key},
                        rule,
                        true});
    }
  }

  std::unique_ptr<RuleBook> book_;
  Rules rank_rules_;
  Rules job_rules_;
  Rules without_checker_;
  std::vector<RuleStamp> rank_stamps_;
  std::vector<std::string> left_out_;
  bool forks_ = false;
  mutable std::mutex mutex_;
  mutable std::map<const Rule*, std::string> given_up_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Advisor>> Advisor::Load(const AdvisorOptions& options) {
  ASSIGN_OR_RETURN(auto book, RuleBook::Load(options, RuleBook::Purpose::kAdvise));
  auto advisor = std::make_unique<RuleAdvisor>(std::move(book));
  RETURN_IF_ERROR(advisor->Prepare());
  return advisor;
}

}  // namespace proflint
