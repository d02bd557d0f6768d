#include "tools/proflint/against.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/time/clock.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/compare/turns.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/recorded_job.h"
#include "tools/proflint/signal_relay.h"
#include "tools/proflint/terminal.h"
#include "tools/proflint/turn_taking.h"

namespace proflint::cli {
namespace {

constexpr absl::Duration kDefaultTimeLimit = absl::Minutes(15);
constexpr double kLeastInputShare = 0.01;

bool WaitsForInput(const JobFacts& job) {
  const auto input = std::ranges::find(job.steady_breakdown, "input", &CauseTime::cause);
  return input != job.steady_breakdown.end() &&
         input->ns > kLeastInputShare * job.steady_step_ns.value_or(0);
}

// Two jobs may not fit on an accelerator, and ranks would meet the other job's at their port.
bool CanShareTheMachine(const JobFacts& job) { return job.devices == 0 && job.ranks == 1; }

// By default, glibc gives memory back whenever the top of its heap happens to be free, and the next
// step faults it in again. That luck lasts for a process's life, and can be a fifth of its step.
void MakeJobsKeepFreedMemory() {
  for (const char* own : {"GLIBC_TUNABLES", "MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"}) {
    if (std::getenv(own) != nullptr) return;
  }
  setenv("MALLOC_MMAP_THRESHOLD_", "33554432", 1);  // The most that glibc would choose by itself.
  setenv("MALLOC_TRIM_THRESHOLD_", "4294967296", 1);
}

absl::StatusOr<TimedChange> TakeTurns(TurnTaker& taker, double threshold, absl::Time deadline) {
  std::vector<Turn> turns;
  while (true) {
    const bool was_side_by_side = taker.is_side_by_side();
    ASSIGN_OR_RETURN(const Turn turn, taker.Take());
    if (was_side_by_side && !taker.is_side_by_side()) {
      Say("the two cannot be timed side by side, so the turns begin again with one at a time");
      turns.clear();
    }
    turns.push_back(turn);
    Say(fmt::format("turn {}: old {}, new {} ({:+.1f}%)", turns.size(),
                    FormatDuration(turn.base_ns), FormatDuration(turn.now_ns),
                    100 * (turn.now_ns / turn.base_ns - 1)));
    if (turns.size() < kFewestTurns) continue;
    TimedChange timed = EstimateChange(turns);
    if (OutcomeOf(timed, threshold) != Comparison::Outcome::kUnsure || absl::Now() > deadline)
      return timed;
  }
}

}  // namespace

void AgainstOptions::AddTo(const Command& to) {
  to.Option("--against", command,
            "A shell command that starts the old program; gate on the change from it");
  to.RefuseEmptyLast();
  to.Option("--time-limit", time_limit,
            "With --against: take no more turns after this long (default: 15m)");
  to.RefuseEmptyLast();
  to.Flag("--one-at-a-time", one_at_a_time, "With --against: never let both programs live at once");
}

absl::StatusOr<ComparedRuns> CompareInTurns(
    const AgainstOptions& against, const std::vector<std::string>& command,
    const CheckOptions& options,
    const std::function<absl::Status(const Recording&, const std::string&)>& on_recorded) {
  if (against.command.empty())
    return absl::InvalidArgumentError("--time-limit and --one-at-a-time need --against");
  if (!options.baseline.empty()) {
    return absl::InvalidArgumentError(
        "--against records its own baseline, so leave out --baseline");
  }
  absl::Duration limit = kDefaultTimeLimit;
  if (!against.time_limit.empty() &&
      (!absl::ParseDuration(against.time_limit, &limit) || limit < absl::ZeroDuration())) {
    return absl::InvalidArgumentError(fmt::format(
        "--time-limit {}: expected a duration, such as 90s, 15m or 1h", against.time_limit));
  }
  const absl::Time deadline = absl::Now() + limit;
  AdvisorOptions rules = options.rules;
  rules.has_baseline = true;
  ASSIGN_OR_RETURN(const Analyst analyst, Analyst::Load(rules, options.input));
  const double threshold = analyst.tolerance().against_threshold;
  if (threshold <= 0) {
    return absl::InvalidArgumentError(
        "--against needs steps/regression's against_threshold to be above 0%");
  }

  MakeJobsKeepFreedMemory();
  ASSIGN_OR_RETURN(const auto logs, ScratchFolder::Create());
  std::array programs = {
      Program{{"/bin/sh", "-c", against.command}, "the old program", logs->path() + "/old"},
      Program{command, "the new program", logs->path() + "/new"}};
  std::array<MappedRun, 2> runs;
  std::string title;
  std::vector<std::string> profiles;
  std::vector<RecorderFolder> folders;
  bool may_share = !against.one_at_a_time, waits_for_input = false;
  for (const size_t side : {1, 0}) {
    Program& program = programs[side];
    program.patience = std::max(limit, kDefaultTimeLimit);
    Say("recording " + program.name);
    ASSIGN_OR_RETURN(RecordedJob job,
                     RecordJob(program.command,
                               {.stops = true, .log = program.log, .patience = program.patience}));
    if (!job.failure.ok() || SignalRelay::interrupted()) return FailureOf(program, job.failure);
    RETURN_IF_ERROR(on_recorded(job.recording, side == 0 ? "old" : "new"));
    ASSIGN_OR_RETURN(runs[side], analyst.Map(job.recording.profiles));
    profiles.insert(profiles.end(), runs[side].files.begin(), runs[side].files.end());
    folders.push_back(std::move(job.folder));
    program.level = job.recording.level;
    if (side == 1) title = job.recording.title;
    const JobFacts facts = analyst.Reduce(runs[side], "").job;
    may_share &= CanShareTheMachine(facts);
    waits_for_input |= WaitsForInput(facts);
  }
  if (programs[0].level != programs[1].level) {
    return absl::FailedPreconditionError(
        "the two programs do not take the same kind of step, as when only one of them trains");
  }

  const SignalRelay relay;
  Say("finding where their steps settle");
  ASSIGN_OR_RETURN(TurnTaker taker, TurnTaker::Create(programs));
  if (may_share) taker.AllowSideBySide(waits_for_input);
  Say(taker.is_side_by_side() ? "timing them side by side" : "timing them one at a time");
  ASSIGN_OR_RETURN(TimedChange timed, TakeTurns(taker, threshold, deadline));
  Report report =
      analyst.Reduce(std::move(runs[1]), std::move(title), std::move(runs[0]), std::move(timed));
  if (std::string caveat = taker.Caveat(); !caveat.empty() && report.comparison)
    report.comparison->caveats.push_back(std::move(caveat));
  DropFolders(profiles, report);
  return ComparedRuns{std::move(report), std::move(folders)};
}

}  // namespace proflint::cli
