#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/model/bound.h"
#include "engine/model/finding.h"
#include "engine/model/stamp.h"
#include "engine/model/table.h"

namespace proflint {

// One thing that differs from the baseline. Times and counts are for each step.
struct Change {
  std::string what;  // "cause", "range", "op", "kernel", "scope", "code" or "count".
  std::string name;
  double base = 0;  // Nanoseconds; a number of events for "count".
  double now = 0;
  double base_calls = 0;
  double now_calls = 0;
  bool beyond_noise = false;
  std::string short_name;  // Of a kernel; otherwise empty.

  const std::string& label() const { return short_name.empty() ? name : short_name; }
};

// The baseline's findings that this run no longer has, and what they were to save in a step.
struct GoneFindings {
  std::vector<std::string> rules;
  std::vector<std::string> unpriced_rules;  // Of warnings that went too, and had no saving.
  double predicted_ns = 0;
  bool is_bound = false;
  double measured_ns = 0;  // All that the step lost, whatever else changed. Negative if it grew.
};

// The mean step of an old and a new program, each in a fresh process, over the same steps.
struct Turn {
  double base_ns = 0;
  double now_ns = 0;
};

// What turns show of the step's time, as shares of the old step.
struct TimedChange {
  std::vector<Turn> turns;
  double change = 0;
  double low = 0, high = 0;  // Its 95% interval.
};

struct Comparison {
  enum class Outcome : uint8_t { kSame, kSlower, kFaster, kMachineSlower, kUnsure };

  Outcome outcome = Outcome::kSame;
  std::string verdict;
  std::string rule;  // The one that fails a build on it.
  int base_runs = 1;
  std::vector<Stamp> bases;  // Of those runs, the oldest first.
  double base_step_ns = 0;
  double step_ns = 0;
  double noise_ns = 0;
  std::vector<std::string> caveats;  // Stalls, other work, another CPU.
  std::vector<Change> changes;       // By `what`; within each, the largest first.
  std::vector<Finding> new_findings;
  std::vector<Finding> fixed_findings;
  std::optional<GoneFindings> gone;
  std::optional<TimedChange> timed;  // With `run --against`.
};

inline std::string_view NameOf(Comparison::Outcome outcome) {
  constexpr std::array kNames = {"same", "slower", "faster", "machine_slower", "unsure"};
  return kNames[static_cast<size_t>(outcome)];
}

// Mean time of one cause in a step.
struct CauseTime {
  std::string cause;  // As the columns of `steps`, without "_ns".
  double ns = 0;
};

// Steps of one phase, such as "decode".
struct PhaseTime {
  std::string phase;
  int steps = 0;
  double p50_ns = 0;
  double p99_ns = 0;
};

struct JobFacts {
  std::string source;  // The path as the user gave it.
  std::string format;
  std::string framework;
  std::string product;  // The server, the framework or else the format, as people spell it.
  std::string guide;    // The address of the framework's page on performance, or empty.
  std::string device;   // The accelerator's name; empty with none.
  int devices = 0;      // Over all ranks.
  int ranks = 0;
  int steps = 0;  // Of the rank that has most.
  int steady_steps = 0;
  std::optional<double> step_ns;  // Means over all ranks.
  std::optional<double> steady_step_ns;
  std::vector<CauseTime> breakdown;         // Of all steps; sums to step_ns.
  std::vector<CauseTime> steady_breakdown;  // Sums to steady_step_ns.
  std::vector<PhaseTime> phases;
  Workload workload = Workload::kUnset;
  Bound bound;
  Stamp stamp;
};

struct OpenRank;
// Gives a rank's events, which may mean reading its profile again. Empty for snapshots.
using RankOpener = std::function<absl::StatusOr<std::shared_ptr<const OpenRank>>(int rank)>;

// What every output format is written from.
struct Report {
  JobFacts job;
  Advice advice;
  std::vector<RuleStamp> rules;   // All that were selected.
  std::set<std::string> budgets;  // Ids of the rules that check budgets.
  TableSet tables;                // The summary views, with the rows of all ranks.
  std::optional<Comparison> comparison;
  std::optional<Severity> fail_on;  // Empty for "never".
  RankOpener open_rank;
  RankOpener open_base_rank;  // Of the last run of the baseline.
};

// Whether this finding fails the build.
inline bool Fails(const Report& report, const Finding& finding) {
  return report.fail_on && finding.severity >= *report.fail_on &&
         finding.novelty != Novelty::kKnown;
}

}  // namespace proflint
