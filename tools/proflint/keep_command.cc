#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "engine/base/status.h"
#include "engine/io/folder.h"
#include "engine/job/kept_runs.h"
#include "engine/job/partial_run.h"
#include "engine/job/snapshot.h"
#include "engine/model/required.h"
#include "engine/readers/load.h"
#include "engine/report/outcome.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/checking.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/stamp_options.h"

namespace proflint::cli {
namespace {

using Use = Stamp::Use;

struct KeepOptions : CheckOptions {
  std::vector<std::string> paths;
  std::string accept;
  StampOptions stamp;
};

absl::StatusOr<std::vector<SnapshotHead>> ReadFolder(const KeepOptions& options) {
  std::error_code absent;
  if (options.baseline.size() != 1 ||
      (std::filesystem::exists(options.baseline[0], absent) && !IsFolder(options.baseline[0]))) {
    return absl::InvalidArgumentError(
        "keep needs one --baseline, which is a folder\n"
        "  help: for example proflint keep profile/ --baseline perf/");
  }
  ASSIGN_OR_RETURN(const Limits limits, options.input.limits());
  const std::string& folder = options.baseline[0];
  if (PlanRun(options.baseline, limits, options.paths).ok()) {
    return absl::FailedPreconditionError(
        folder + ": holds a profile\n  help: Give the baseline's snapshots a folder of their own.");
  }
  const std::vector<InputFile> snapshots = SnapshotsAt(folder, limits);
  if (snapshots.size() != SnapshotsAt(folder, limits, options.paths).size()) {
    return absl::FailedPreconditionError(
        folder +
        ": holds the run's own snapshot, which may count there whether or not it passes\n"
        "  help: Move it out of the folder, and keep it from there.");
  }
  return ReadHeads(snapshots, options.input.jobs());
}

// Sorts by time, and differs between branches, so that they merge.
std::string FreePath(const std::string& folder, const Stamp& stamp) {
  constexpr size_t kLongestCommit = 40;
  std::string name = absl::StrReplaceAll(stamp.IsoTime(), {{":", ""}});
  if (!stamp.commit.empty()) name += '-';
  for (const char each : stamp.ShortCommit().substr(0, kLongestCommit))
    name += absl::ascii_isalnum(each) ? each : '-';
  std::error_code absent;
  for (int copy = 1;; ++copy) {
    const std::filesystem::path path =
        std::filesystem::path(folder) /
        (copy == 1 ? name + ".snapshot" : fmt::format("{}.{}.snapshot", name, copy));
    if (!std::filesystem::exists(path, absent)) return path;
  }
}

// Under any commit: a profile that an earlier build left behind is no run of this one. Where there
// is no time, equal lengths may be chance.
const SnapshotHead* SameRecording(SnapshotHead own, std::span<const SnapshotHead> heads) {
  for (const SnapshotHead& each : heads) {
    if (IsDate(own.stamp.recorded_ns)) own.stamp.commit = each.stamp.commit;
    if (own.IsCopyOf(each)) return &each;
  }
  return nullptr;
}

// Writes the run into the folder, with `decision` in its stamp, and returns the file's path.
absl::StatusOr<std::string> Store(MappedRun run, const std::string& folder, const Stamp& decision) {
  for (MappedRank& rank : run.ranks) {
    Stamp stamp = decision;
    stamp.recorded_ns = rank.stamp.recorded_ns;
    stamp.commit = rank.stamp.commit;
    rank.stamp = std::move(stamp);
  }
  ASSIGN_OR_RETURN(const OutputFile file,
                   OutputFile::Claim(FreePath(folder, StampOf(run.ranks)), {}, {}));
  ASSIGN_OR_RETURN(const std::string bytes, EncodeSnapshot(run.ranks));
  RETURN_IF_ERROR(file.Write(bytes));
  return file.path();
}

// Sets what a run that passed is good for, and says so.
std::string Decide(const Analyst& analyst, const MappedRun& run, const Report& report,
                   std::span<const SnapshotRun> runs, Stamp& decision) {
  std::vector<Stamp> since;
  for (const SnapshotRun& each : runs) {
    const Stamp& stamp = each.first().stamp;
    if (stamp.use > Use::kStart && stamp.start_ns == decision.start_ns) since.push_back(stamp);
  }
  std::vector<MappedRun> start = analyst.baseline();
  std::erase_if(start, [](const auto& each) { return StampOf(each.ranks).use == Use::kCounts; });
  const Report alone = start.empty() ? report : analyst.ReduceAgainst(std::move(start), run, "");
  decision.use = UseOfPassingRun(report, alone, analyst.tolerance().threshold, since);
  if (decision.use == Use::kCounts) return "It is one of the baseline's runs.";
  if (decision.use != Use::kStart) return "It is for the history; the baseline stays as it is.";
  decision.accepted = "Three runs in a row were faster.";
  return "It is the third faster run in a row, so the baseline starts anew with it.";
}

// The report of a run that starts the baseline. Only what no baseline excuses can fail it.
Report AsStart(const Analyst& analyst, const MappedRun& run, std::string title) {
  Report report = analyst.ReduceAgainst({}, run, std::move(title));
  for (Finding& finding : report.advice.findings) {
    if (!report.budgets.contains(finding.rule) && finding.subject != kRequiredSubject)
      finding.novelty = Novelty::kKnown;
  }
  return report;
}

absl::StatusOr<Exit> Keep(KeepOptions& options) {
  RETURN_IF_ERROR(options.stamp.Check());
  // As a script's "$LABEL $TITLE" gives when neither is set.
  if (!options.accept.empty() && absl::StripAsciiWhitespace(options.accept).empty())
    return absl::InvalidArgumentError("--accept: the reason is blank");
  ASSIGN_OR_RETURN(const std::vector<SnapshotHead> heads, ReadFolder(options));
  const std::string& folder = options.baseline[0];
  ASSIGN_OR_RETURN(const Reports reports,
                   Reports::Claim(options, options.paths, Reports::Stream::kStdout));
  ASSIGN_OR_RETURN(
      const Analyst analyst,
      Analyst::Load(options.rules, options.input,
                    heads.empty() ? BaselineOptions() : BaselineOptions{{folder}, options.paths}));
  ASSIGN_OR_RETURN(MappedRun run, analyst.MapToStore(options.paths));
  options.stamp.ApplyTo(run);

  const std::string title = TitleOf(options.paths, run);
  const bool starts = heads.empty() || !options.accept.empty();
  Report report = starts ? AsStart(analyst, run, title) : analyst.Reduce(run, title);
  report.fail_on = ParseSeverity(options.fail_on);
  const auto finish = [&](Severity severity, std::string text) {
    // First, since a report may cut the list short.
    report.advice.diagnostics.insert(report.advice.diagnostics.begin(),
                                     {severity, std::move(text)});
    return reports.Deliver(std::move(report));
  };
  if (const std::string why = WhyPartial(run.ranks); !why.empty())
    return finish(Severity::kError, "Not kept, since the run is partial: " + why + ".");
  if (!Passes(report)) {
    return finish(Severity::kNote,
                  starts ? "Not kept, since the check failed."
                         : "Not kept, since the check failed. If the change is intended, add "
                           "--accept REASON.");
  }
  const SnapshotHead own(InputFile::FromBytes(title, ""), run.ranks);
  if (const SnapshotHead* same = starts ? nullptr : SameRecording(own, heads)) {
    const std::string& name = same->file.name();
    if (own.IsCopyOf(*same))
      return finish(Severity::kNote, "This run is already kept, as " + name + ".");
    return finish(Severity::kWarning, "Not kept, since this recording is already kept as " + name +
                                          ". If the code has changed since, record it again.");
  }

  const std::vector<SnapshotRun> runs = GroupIntoRuns(heads);
  const Stamp* start = StartFor(folder, runs);
  Stamp decision = {.use = Use::kStart,
                    .start_ns = start != nullptr ? start->kept_ns : 0,
                    .accepted = options.accept};
  // Later than the start even if that was kept by a clock that ran ahead.
  decision.kept_ns = std::max(absl::GetCurrentTimeNanos(), decision.start_ns + 1);
  const std::string meaning =
      heads.empty()
          ? "It is the first run, so it was compared with nothing and starts the baseline."
      : starts ? "The baseline starts anew with it, and this is accepted: " +
                     analyst.Reduce(run, title).comparison->verdict
               : Decide(analyst, run, report, runs, decision);
  ASSIGN_OR_RETURN(const std::string path, Store(std::move(run), folder, decision));
  // A baseline that was lost looks like a first run.
  return finish(heads.empty() ? Severity::kWarning : Severity::kNote,
                fmt::format("Kept as {}. {}", path, meaning));
}

}  // namespace

void AddKeepCommand(const Command& root) {
  const auto options = std::make_shared<KeepOptions>();
  const Command command =
      root.Add("keep", "Check a run, and add it to the baseline's folder if it passes");
  command.Required("PATH", options->paths, "A profile, a folder, an archive or a snapshot");
  command.Option("--accept", options->accept,
                 "Why the run may be slower; the baseline then starts anew with it");
  command.RefuseEmptyLast();
  options->stamp.AddTo(command);
  options->AddTo(command);
  command.Footer(
      "Examples:\n"
      "  proflint keep profile/ --baseline perf/ --commit \"$(git rev-parse HEAD)\"\n"
      "  proflint keep profile/ --baseline perf/ --accept \"Two more layers\"\n\n"
      "It never replaces or deletes a snapshot. The exit status is that of check.");
  command.Runs([options] { return Keep(*options); });
}

}  // namespace proflint::cli
