#include "engine/report/html_timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/base/home_paths.h"
#include "engine/base/text.h"
#include "engine/report/html_scene.h"
#include "engine/report/html_steps.h"
#include "engine/report/summaries.h"

namespace proflint {
namespace {

constexpr size_t kMostMarks = 40;
constexpr size_t kMostSlicesShown = 20;
// Each rank but a lone one is read a second time, so only a small job has all of them.
constexpr size_t kRanksForFindings = 4, kRanksOfSmallJob = 8;
constexpr double kEventsOfSmallJob = 1e6;
constexpr size_t kShareOfFirstRank = 3;

struct RankPlan {
  std::vector<int> ranks;       // The most telling first.
  std::map<size_t, int> homes;  // By a finding's place, the rank that shows it.
  std::optional<int> usual;
};

RankPlan PlanRanks(const Report& report, std::span<const Finding> findings) {
  RankPlan plan;
  const auto holds = [&](int rank) { return std::ranges::count(plan.ranks, rank) > 0; };
  const auto add = [&](int rank) {
    if (!holds(rank)) plan.ranks.push_back(rank);
  };
  for (const Finding& finding : findings) {
    const std::optional<int> own = RankToShow(finding);
    if (own && plan.ranks.size() < kRanksForFindings) add(*own);
  }
  // A usual rank and the slowest, to be set against each other.
  const std::vector<int> by_work = RanksByOwnWork(TableOf(report, "steps"));
  if (!by_work.empty()) {
    plan.usual = by_work[(by_work.size() - 1) / 2];
    add(*plan.usual);
    add(by_work.back());
  }
  const Table& profiles = TableOf(report, "profile");
  const bool is_small =
      profiles.rows() <= kRanksOfSmallJob && SumOf(profiles, "events") <= kEventsOfSmallJob;
  for (size_t row = 0; row < profiles.rows() && (is_small || plan.ranks.empty()); ++row) {
    add(static_cast<int>(profiles["rank"].Int(row)));
  }
  for (size_t place = 0; place < findings.size(); ++place) {
    const std::vector<int>& ranks = findings[place].ranks;
    const auto other = std::ranges::find_if(ranks, holds);
    if (other == ranks.end()) continue;
    const int own = RankToShow(findings[place]).value_or(*other);
    plan.homes[place] = holds(own) ? own : *other;
  }
  return plan;
}

std::string RankTitle(const Report& report, int rank) {
  return report.job.ranks > 1 ? fmt::format("rank {}", rank) : "this run";
}

class TimelineMaker {
 public:
  TimelineMaker(const Report& report, std::span<const Finding> findings, size_t most_bytes)
      : report_(report),
        findings_(findings),
        plan_(PlanRanks(report, findings)),
        left_bytes_(most_bytes) {}

  PageTimeline Draw() && {
    const bool has_baseline = report_.comparison && report_.open_base_rank;
    left_shares_ = plan_.ranks.size() + kShareOfFirstRank - 1 + (has_baseline ? 1 : 0);
    for (const int rank : plan_.ranks) {
      Add({RankTitle(report_, rank), rank, false, rank == plan_.usual},
          rank == plan_.ranks.front() ? kShareOfFirstRank : 1);
    }
    if (has_baseline && !timeline_.scenes.empty()) {
      const int rank = plan_.ranks.front();
      Add({report_.job.ranks > 1 ? fmt::format("the baseline's rank {}", rank) : "the baseline",
           rank, true},
          1);
    }
    return std::move(timeline_);
  }

 private:
  std::vector<Wish> WishesFor(const OpenRank& rank, SceneHead& head) const {
    std::vector<Wish> wishes;
    for (size_t place = 0; place < findings_.size() && !head.is_baseline; ++place) {
      const auto home = plan_.homes.find(place);
      const Wish wish = {&findings_[place],
                         findings_[place].spans_rank ? rank.Find(findings_[place]) : nullptr,
                         home != plan_.homes.end() && home->second == head.rank};
      if (wish.own == nullptr && !wish.is_home) continue;
      wishes.push_back(wish);
      head.findings.push_back(place);
    }
    return wishes;
  }

  void Add(SceneHead head, size_t shares) {
    const size_t most_bytes =
        left_bytes_ * shares / std::exchange(left_shares_, left_shares_ - shares);
    const auto rank = (head.is_baseline ? report_.open_base_rank : report_.open_rank)(head.rank);
    if (!rank.ok()) {
      // A baseline may have fewer ranks.
      if (head.is_baseline && absl::IsNotFound(rank.status())) return;
      timeline_.problems.push_back(Printable(WithoutHome(fmt::format(
          "The timeline lacks {}: {}", head.title, std::string(rank.status().message())))));
      return;
    }
    if ((*rank)->profile.events.size() == 0) return;
    const std::vector<Wish> wishes = WishesFor(**rank, head);
    // How much a box takes depends on how many distinct names there are.
    constexpr double kUsualBytes = 3e6, kLeastSize = 0.001;
    for (double size = std::min(1.0, static_cast<double>(most_bytes) / kUsualBytes);
         size > kLeastSize;) {
      const Scene scene =
          DrawScene(**rank, wishes, head.is_baseline ? std::vector<int32_t>() : steps_, size);
      std::string json = SceneJson(head, **rank, scene);
      if (json.size() > most_bytes) {
        size *= 0.8 * static_cast<double>(most_bytes) / static_cast<double>(json.size());
        continue;
      }
      // Other ranks are set against the first in the steps that it shows.
      constexpr size_t kStepsToCompare = 2;
      if (timeline_.scenes.empty()) steps_ = scene.detailed_steps;
      steps_.resize(std::min(steps_.size(), kStepsToCompare));
      left_bytes_ -= json.size();
      timeline_.scenes.push_back(std::move(json));
      return;
    }
  }

  const Report& report_;
  std::span<const Finding> findings_;
  RankPlan plan_;
  size_t left_bytes_, left_shares_ = 0;
  std::vector<int32_t> steps_;
  PageTimeline timeline_;
};

}  // namespace

PageTimeline DrawTimeline(const Report& report, std::span<const Finding> findings,
                          size_t most_bytes) {
  findings = findings.first(std::min(findings.size(), kMostMarks));
  if (report.open_rank) return TimelineMaker(report, findings, most_bytes).Draw();
  PageTimeline timeline;
  for (size_t place = 0; place < findings.size() && timeline.scenes.size() < kMostSlicesShown;
       ++place) {
    const Finding& finding = findings[place];
    if (!finding.slice || finding.slice->window.dur_ns() <= 0) continue;
    const int rank = finding.spans_rank.value_or(0);
    timeline.scenes.push_back(SliceJson({RankTitle(report, rank), rank, false, false, {place}},
                                        *finding.slice, TableOf(report, "steps")));
  }
  return timeline;
}

}  // namespace proflint
