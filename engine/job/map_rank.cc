#include "engine/job/map_rank.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "absl/strings/str_replace.h"
#include "engine/analysis/step_plan.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/drawing/slice.h"
#include "engine/job/instances.h"
#include "engine/job/summary_tables.h"
#include "engine/model/hide_home.h"
#include "engine/views/event_facts.h"

namespace proflint {
namespace {

constexpr size_t kFindingsWithSlices = 6;
constexpr size_t kMostSpansOfFinding = 5;
// A phase with less of the time is not worth advice of its own.
constexpr double kPhaseShare = 0.1;

Advice Advise(const Views& views, const Advisor& advisor, int threads) {
  return advisor.AdviseRank(views, views.profile().rank.value_or(0), threads);
}

std::vector<Interval> Longest(std::span<const Interval> claims) {
  std::vector<Interval> longest(std::min(claims.size(), kMostSpansOfFinding));
  std::ranges::partial_sort_copy(claims, longest, [](Interval a, Interval b) {
    return std::pair(b.dur_ns(), a.start_ns) < std::pair(a.dur_ns(), b.start_ns);
  });
  return longest;
}

Advice WithoutEvents(const OpenRank& rank, bool with_slices) {
  Advice advice = rank.advice;
  const auto slicer = with_slices ? std::optional(Slicer(rank.views)) : std::nullopt;
  size_t sliced = 0;
  for (Finding& finding : advice.findings) {
    const Intervals claims = std::exchange(finding.claims, {});
    finding.edits = nullptr;
    finding.replayed_part = 0;
    if (claims.empty() || rank.profile.averaged) continue;
    finding.spans = Longest(claims);
    if (slicer && sliced++ < kFindingsWithSlices) finding.slice = slicer->Around(claims);
  }
  AddInstancesAsEvidence(rank.views, advice.findings);
  return advice;
}

// The phases, such as prefill beside decode, that the steady steps leave out.
std::vector<std::string> OtherPhases(const StepPlan& plan) {
  std::map<std::string, int64_t> time;
  int64_t total = 0;
  for (const Step& step : plan.steps) {
    time[step.phase] += step.window.dur_ns();
    total += step.window.dur_ns();
  }
  for (const Step& step : plan.steps) {
    if (step.steady) time.erase(step.phase);
  }
  std::vector<std::string> phases;
  for (const auto& [phase, ns] : time) {
    if (!phase.empty() && ns >= kPhaseShare * total) phases.push_back(phase);
  }
  return phases;
}

// Savings are for each steady step, so another phase's saving is told in words.
void AddPhase(const Profile& profile, const std::string& phase, const Advisor& advisor, int threads,
              Advice& advice) {
  const Views views(profile, phase);
  for (Finding& finding : Advise(views, advisor, threads).findings) {
    if (!finding.saving_ns || finding.severity == Severity::kNote) continue;
    finding.message =
        fmt::format("In {0} steps: {1} A fix saves {2} {3} in each {0} step.", phase,
                    finding.message, finding.saving_is_bound ? "at most" : "about",
                    FormatDuration(finding.saving_alone_ns.value_or(*finding.saving_ns)));
    finding.subject = fmt::format("{} ({})", finding.subject, phase);
    finding.saving_ns.reset();
    finding.replayed_part = 0;
    finding.added_saving_ns = finding.saving_alone_ns = std::nullopt;
    finding.severity = finding.least_severity = finding.most_severity = Severity::kWarning;
    advice.findings.push_back(std::move(finding));
  }
}

// A snapshot is committed and compared, so it must not depend on where the profile lay.
std::string WithoutFolder(const std::string& message, const std::string& path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string::npos) return message;
  return absl::StrReplaceAll(message, {{path, path.substr(slash + 1)}});
}

}  // namespace

std::shared_ptr<const OpenRank> AdviseOn(Profile profile, const Advisor& advisor, int threads) {
  const auto rank = std::make_shared<OpenRank>(std::move(profile));
  const Views& views = rank->views;
  // The rules spend much of their time waiting for one view. A fork must be of a lone thread.
  const int at_once = advisor.forks() ? 1 : threads;
  ForEachInParallel(2, at_once, [&](size_t task) {
    if (task == 0) {
      rank->advice = Advise(views, advisor, threads);
      return;
    }
    // What they need next is built while they find the steps and their purposes.
    views.handovers();
    OperatorsOf(views);
    views.Find("steps");
    rank->summaries = Summarize(views, threads);
  });
  for (const std::string& phase : OtherPhases(rank->views.steps())) {
    AddPhase(rank->profile, phase, advisor, threads, rank->advice);
  }
  return rank;
}

MappedRank MapRank(const OpenRank& rank, const Advisor& advisor, bool with_slices) {
  const Profile& profile = rank.profile;
  const Views& views = rank.views;
  RankSummary summary{.rank = profile.rank.value_or(0),
                      .tables = rank.summaries,
                      .advice = WithoutEvents(rank, with_slices),
                      .rules = advisor.RankRules()};

  std::vector<Diagnostic>& diagnostics = summary.advice.diagnostics;
  for (const Diagnostic& each : profile.diagnostics) {
    diagnostics.push_back({each.severity, WithoutFolder(each.message, profile.source)});
  }
  for (const std::string& note : views.steps().notes) {
    diagnostics.push_back({Severity::kNote, note});
  }
  HideHome(summary);
  const Table& recording = *summary.tables.Find("recording");
  const int64_t stated_ns = recording.rows() > 0 ? recording["epoch_start_ns"].Int(0) : 0;
  return {.summary = std::move(summary),
          .rank_is_stated = profile.rank.has_value(),
          .stamp = {.recorded_ns = std::max<int64_t>(profile.epoch_ns.value_or(stated_ns), 0)}};
}

}  // namespace proflint
