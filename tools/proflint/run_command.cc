#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "engine/base/status.h"
#include "engine/io/descriptor.h"
#include "tools/proflint/against.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/checking.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/memory_snapshots.h"
#include "tools/proflint/recorded_job.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

namespace fs = std::filesystem;

struct RunOptions : CheckOptions {
  std::vector<std::string> command;
  bool stops = false;
  std::string keep;
  AgainstOptions against;
};

absl::Status KeepError(const std::string& folder, std::string_view cause) {
  return absl::InvalidArgumentError(fmt::format("--keep {}: {}", folder, cause));
}

absl::Status CheckCanKeep(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return KeepError(folder, error.message());
  if (access(folder.c_str(), W_OK) == 0) return absl::OkStatus();
  return KeepError(folder, std::string(LastSystemError().message()));
}

// Each run gets a new subfolder, so nothing is ever replaced.
absl::Status Keep(const Recording& recording, const std::string& folder) {
  const fs::path run =
      fs::path(folder) / absl::FormatTime("%Y-%m-%d_%H-%M-%S", absl::Now(), absl::LocalTimeZone());
  std::error_code error;
  fs::create_directories(run, error);
  for (const fs::path profile : recording.profiles) {
    if (!error) fs::copy_file(profile, run / profile.filename(), error);
  }
  if (error) return KeepError(folder, error.message());
  Say("the profile is kept in " + run.string());
  return absl::OkStatus();
}

absl::StatusOr<Report> AnalyseRecording(const Analyst& analyst, const Recording& recording) {
  ASSIGN_OR_RETURN(MappedRun run, analyst.Map(recording.profiles));
  Report report = analyst.Reduce(std::move(run), recording.title);
  DropFolders(recording.profiles, report);
  return report;
}

// `failure` is the job's.
Exit AdviseOnRecording(const Analyst& analyst, const Reports& reports, const RunOptions& options,
                       const Recording& recording, const absl::Status& failure) {
  const absl::Status kept = options.keep.empty() ? absl::OkStatus() : Keep(recording, options.keep);
  absl::StatusOr<Report> report = AnalyseRecording(analyst, recording);
  std::vector<Diagnostic> errors;
  for (const absl::Status& status : {report.status(), kept, failure}) {
    if (!status.ok()) errors.push_back({Severity::kError, std::string(status.message())});
  }
  if (!report.ok()) {
    PrintDiagnostics(errors);
    return Exit::kFailed;
  }
  std::vector<Diagnostic>& diagnostics = report->advice.diagnostics;
  diagnostics.insert(diagnostics.begin(), errors.begin(), errors.end());
  // Apart from the job's output, which may end in the middle of a line.
  if (options.format == "text") std::fputs("\n", stderr);
  return reports.Deliver(*std::move(report));
}

absl::StatusOr<Exit> RunAndAdvise(const RunOptions& options) {
  ASSIGN_OR_RETURN(const Reports reports, Reports::Claim(options, {}, Reports::Stream::kStderr));
  ASSIGN_OR_RETURN(const Analyst analyst,
                   Analyst::Load(options.rules, options.input, {options.baseline}));
  if (!options.keep.empty()) RETURN_IF_ERROR(CheckCanKeep(options.keep));

  std::vector<std::string> advised;
  Exit exit = Exit::kPassed;
  const auto advise = [&](const Recording& recording, const absl::Status& failure) {
    if (!advised.empty())
      Say("the job has gone on to other steps, so this report replaces the first");
    advised = recording.profiles;
    exit = AdviseOnRecording(analyst, reports, options, recording, failure);
  };
  const auto advise_early = [&](const Recording& recording) {
    advise(recording, absl::OkStatus());
    Say("the job goes on; --stop would end it here");
  };
  ASSIGN_OR_RETURN(
      const RecordedJob job,
      RecordJob(options.command, {.stops = options.stops, .on_recorded = advise_early}));
  if (const std::optional<Recording> with_memory = WithMemorySnapshots(job)) {
    // The failure may have taken hours to come, so its snapshot is always kept.
    RunOptions keeping = options;
    if (keeping.keep.empty()) keeping.keep = "proflint-out-of-memory";
    return AdviseOnRecording(analyst, reports, keeping, *with_memory, job.failure);
  }
  if (job.recording.profiles != advised) {
    advise(job.recording, job.failure);
    return exit;
  }
  RETURN_IF_ERROR(job.failure);
  Say(fmt::format("the job has ended, and its report is further up{}",
                  exit == Exit::kFindings ? ", with a finding that fails the check" : ""));
  return exit;
}

absl::StatusOr<Exit> RunAgainst(const RunOptions& options) {
  ASSIGN_OR_RETURN(const Reports reports, Reports::Claim(options, {}, Reports::Stream::kStderr));
  if (!options.keep.empty()) RETURN_IF_ERROR(CheckCanKeep(options.keep));
  const auto keep = [&](const Recording& recording, const std::string& side) {
    return options.keep.empty() ? absl::OkStatus() : Keep(recording, options.keep + "/" + side);
  };
  ASSIGN_OR_RETURN(ComparedRuns runs,
                   CompareInTurns(options.against, options.command, options, keep));
  if (options.format == "text") std::fputs("\n", stderr);
  return reports.Deliver(std::move(runs.report));
}

}  // namespace

void AddRunCommand(const Command& root) {
  const auto options = std::make_shared<RunOptions>();
  const Command command =
      root.Add("run", "Run a Python job as it is, record some steps and check them");
  command.Required("COMMAND", options->command, "After --, the command that starts the job");
  command.Flag("--stop", options->stops, "End the job once its steps are recorded");
  command.Option("--keep", options->keep, "Keep the profile in this folder");
  command.RefuseEmptyLast();
  options->against.AddTo(command);
  options->AddTo(command);
  command.Footer(
      "Examples:\n"
      "  proflint run -- python train.py --epochs 3\n"
      "  proflint run --stop --keep profiles -- torchrun --nproc-per-node=2 train.py\n"
      "  proflint run --against 'cd ../main && python train.py' -- python train.py\n\n"
      "The job owns stdout, so the report goes to stderr.\n"
      "Exit status: 0 passed, 1 a finding fails the check, 2 the job failed or had no steps.");
  command.Runs([options] {
    return options->against.IsAsked() ? RunAgainst(*options) : RunAndAdvise(*options);
  });
}

}  // namespace proflint::cli
