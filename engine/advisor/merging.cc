#include "engine/advisor/merging.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "engine/advisor/rank_figures.h"

namespace proflint {
namespace {

Draft MergeGroup(std::vector<const DraftView*>& group, const Recording& job) {
  const auto key = [](const DraftView* each) {
    const Finding& finding = *each->finding;
    return std::tuple<int64_t, int, const std::vector<int>&>(
        -finding.saving_ns.value_or(0), -static_cast<int>(finding.severity), finding.ranks);
  };
  std::stable_sort(group.begin(), group.end(), [&](auto* a, auto* b) { return key(a) < key(b); });
  // With no saving to rank them by, the gravest speaks for all: one full device stops the job.
  const Finding& largest = *group.front()->finding;
  const DraftView& typical = *group[largest.saving_ns ? (group.size() - 1) / 2 : 0];
  Draft merged{*typical.finding, typical.rule, typical.has_floor};
  merged.finding.claims = {};
  merged.finding.replayed_part = 0;
  merged.finding.edits = nullptr;
  if (group.size() == 2 && largest.ranks.size() == 1 &&
      largest.saving_ns.value_or(0) / 2 > group[1]->finding->saving_ns.value_or(0)) {
    merged.outstanding_rank = largest.ranks.front();
  }

  std::set<int> ranks;
  std::vector<const Finding*> findings;
  for (const DraftView* each : group) {
    findings.push_back(each->finding);
    ranks.insert(each->finding->ranks.begin(), each->finding->ranks.end());
  }
  SettleFigures(findings, job, merged);
  merged.finding.ranks.assign(ranks.begin(), ranks.end());
  if (ranks.size() > 1 && largest.saving_ns && !largest.ranks.empty()) {
    merged.finding.evidence.push_back(
        {{"ranks", static_cast<int64_t>(ranks.size())},
         {"least_saving_ns", group.back()->finding->saving_ns.value_or(0)},
         {"most_saving_ns", *largest.saving_ns},
         {"rank_with_most", int64_t{largest.ranks.front()}}});
  }
  return merged;
}

}  // namespace

std::vector<Draft> MergeFindings(std::span<const DraftView> findings, const Recording& job) {
  std::map<std::pair<std::string_view, std::string_view>, size_t> places;
  std::vector<std::vector<const DraftView*>> groups;
  for (const DraftView& each : findings) {
    const auto [place, added] =
        places.try_emplace({each.finding->rule, each.finding->subject}, groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(&each);
  }
  std::vector<Draft> merged;
  merged.reserve(groups.size());
  for (auto& group : groups) merged.push_back(MergeGroup(group, job));
  return merged;
}

std::vector<Draft> MergeFindings(std::span<const Draft> drafts, const Recording& job) {
  std::vector<DraftView> views;
  for (const Draft& each : drafts) {
    views.push_back({&each.finding, each.rule, each.has_floor});
  }
  return MergeFindings(views, job);
}

std::vector<Skipped> MergeSkips(std::span<const Skipped> skips, size_t ranks) {
  std::map<std::string, std::multiset<std::string_view>> reasons;
  for (const Skipped& each : skips) reasons[each.rule].insert(each.reason);
  std::vector<Skipped> merged;
  for (const auto& [rule, given] : reasons) {
    const std::string where =
        given.size() < ranks ? fmt::format("on {} of {} ranks, ", given.size(), ranks) : "";
    merged.push_back({rule, where + std::string(*given.begin())});
  }
  return merged;
}

}  // namespace proflint
