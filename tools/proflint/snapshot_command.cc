#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "engine/base/status.h"
#include "engine/job/diagnostics.h"
#include "engine/job/map_baseline.h"
#include "engine/job/partial_run.h"
#include "engine/job/snapshot.h"
#include "engine/print/json_writer.h"
#include "engine/readers/load.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/outputs.h"
#include "tools/proflint/rule_options.h"
#include "tools/proflint/stamp_options.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

struct SnapshotOptions {
  std::vector<std::string> paths;
  std::string output;
  bool plan = false;
  std::vector<std::string> baseline;  // From the Python package, for --plan to leave out.
  StampOptions stamp;
  AdvisorOptions rules;
  InputOptions input;
};

// An archive's members have no paths of their own, so an archive is one part.
absl::StatusOr<Exit> PrintPlan(const SnapshotOptions& options) {
  ASSIGN_OR_RETURN(const Limits limits, options.input.limits());
  ASSIGN_OR_RETURN(RunPlan plan, PlanRun(options.paths, limits, options.baseline));
  std::vector<std::vector<std::string>> parts;
  std::set<std::string> files;
  bool are_paths = true;
  for (const RunPart& part : plan.parts) {
    parts.emplace_back();
    for (const InputFile& file : part.files) {
      parts.back().push_back(file.name());
      files.insert(file.name());
      are_paths = are_paths && access(file.name().c_str(), F_OK) == 0;
    }
  }
  RETURN_IF_ERROR(RefuseOtherBaseline(options.paths, files, options.baseline, limits));
  JsonWriter json(2);
  json.Object().Set("parts", are_paths ? parts : decltype(parts){options.paths});
  if (const std::string why = WhyPartial(plan); !why.empty()) json.Set("partial", why);
  json.Array("diagnostics");
  for (const Diagnostic& each : plan.diagnostics) {
    json.Object().Set("severity", NameOf(each.severity)).Set("message", each.message).End();
  }
  RETURN_IF_ERROR(WriteStdout(json.End().End().Take()));
  return Exit::kPassed;
}

// A baseline that is replaced by part of a run is lost.
absl::Status KeepFullerSnapshot(const std::string& output, const MappedRun& run) {
  std::error_code absent;
  if (output == "-" || !std::filesystem::is_regular_file(output, absent)) return absl::OkStatus();
  for (const InputFile& file : SnapshotsAt(output, {})) {
    const absl::StatusOr<MappedRun> stored = MergeSnapshots({&file, 1}, /*from_folder=*/false);
    const std::string why = stored.ok() ? WhyLessThan(run.ranks, stored->ranks) : "";
    if (why.empty()) continue;
    return absl::FailedPreconditionError(
        fmt::format("{}: was not replaced, because {}\n"
                    "  help: Pass the whole run, or write to another file. To replace it all the "
                    "same, delete it first.",
                    output, why));
  }
  return absl::OkStatus();
}

absl::StatusOr<Exit> WriteSnapshot(SnapshotOptions& options) {
  RETURN_IF_ERROR(options.stamp.Check());
  if (options.output.empty()) return absl::InvalidArgumentError("-o FILE is required");
  ASSIGN_OR_RETURN(const OutputFile file,
                   ClaimSnapshot(options.output, InputsOf(options.paths, options.rules)));
  ASSIGN_OR_RETURN(const Analyst analyst, Analyst::Load(options.rules, options.input));
  ASSIGN_OR_RETURN(MappedRun run, analyst.MapToStore(options.paths));
  options.stamp.ApplyTo(run);

  const std::vector<Diagnostic> diagnostics = Condense(DiagnosticsOf(run));
  PrintDiagnostics(diagnostics);
  // Half a run must not take the place of a good baseline.
  if (ExitOf(diagnostics) == Exit::kFailed) {
    return absl::FailedPreconditionError(options.output + ": not written, for the errors above");
  }
  RETURN_IF_ERROR(KeepFullerSnapshot(options.output, run));
  if (const std::string why = WhyPartial(run.ranks); !why.empty()) {
    PrintDiagnostics({{{Severity::kWarning, "The run is partial: " + why + "."}}});
  }
  ASSIGN_OR_RETURN(const std::string bytes, EncodeSnapshot(run.ranks));
  RETURN_IF_ERROR(file.Write(bytes));
  return Exit::kPassed;
}

}  // namespace

void AddSnapshotCommand(const Command& root) {
  const auto options = std::make_shared<SnapshotOptions>();
  const Command command =
      root.Add("snapshot", "Write a small file that check, diff and --baseline take for a profile");
  command.Required("PATH", options->paths, "A run's profiles, or snapshots of its ranks to merge");
  command.Option("-o,--output", options->output, "The file to write, or - for stdout");
  options->stamp.AddTo(command);
  command.Flag("--plan", options->plan, "Only list, as JSON, the files that can be read apart");
  command.Option("--mapped-baseline", options->baseline, "");
  command.HideLast();
  AddRuleOptions(command, options->rules);
  options->input.AddTo(command);
  command.Footer("Example:\n  proflint snapshot trace.json.gz -o main.snapshot");
  command.Runs([options] { return options->plan ? PrintPlan(*options) : WriteSnapshot(*options); });
}

}  // namespace proflint::cli
