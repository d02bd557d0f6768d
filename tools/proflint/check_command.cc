#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "absl/strings/str_join.h"
#include "engine/base/status.h"
#include "engine/job/partial_run.h"
#include "engine/report/formats.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/outputs.h"
#include "tools/proflint/rule_options.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

struct CheckOptions {
  std::vector<std::string> paths;
  std::vector<std::string> baseline;
  std::string format = "text";
  std::vector<std::string> outputs;
  std::string fail_on = "error";
  AdvisorOptions rules;
  InputOptions input;
  // From the Python package, whose PATH is a passing snapshot of the ranks that Ray mapped.
  std::vector<std::string> mapped_paths;
  std::vector<std::string> mapped_diagnostics;  // SEVERITY=MESSAGE
  std::string mapped_partial;
  bool only_claims_outputs = false;  // So that Ray need not run for a report that is refused.
};

struct Output {
  const ReportFormat* format = nullptr;
  std::optional<OutputFile> file;  // Empty for stdout.
};

std::vector<std::string> FormatNames() {
  std::vector<std::string> names;
  for (const ReportFormat& format : ReportFormats()) names.emplace_back(format.name);
  return names;
}

absl::StatusOr<std::vector<Output>> ClaimOutputs(const CheckOptions& options) {
  std::vector<std::string> inputs = InputsOf(options.paths, options.rules);
  for (const auto* paths : {&options.baseline, &options.mapped_paths}) {
    inputs.insert(inputs.end(), paths->begin(), paths->end());
  }
  std::vector<Output> outputs;
  for (const std::string& text : options.outputs) {
    const size_t equals = text.find('=');
    const ReportFormat* format = FindReportFormat(text.substr(0, equals));
    if (format == nullptr || equals == std::string::npos || equals + 1 == text.size()) {
      return absl::InvalidArgumentError(
          fmt::format("--output {}: expected FORMAT=FILE\n  help: FORMAT is one of {}", text,
                      absl::StrJoin(FormatNames(), ", ")));
    }
    const std::string path = text.substr(equals + 1);
    if (path == "-") {
      return absl::InvalidArgumentError(
          fmt::format("--output {}: for stdout, use --format {}", text, format->name));
    }
    ASSIGN_OR_RETURN(OutputFile file, ClaimReport(path, inputs));
    RETURN_IF_ERROR(file.CheckApartFrom("/dev/stdout"));
    for (const Output& other : outputs) RETURN_IF_ERROR(file.CheckApartFrom(other.file->path()));
    outputs.push_back({format, std::move(file)});
  }
  return outputs;
}

absl::Status Write(const Report& report, const Output& output) {
  const Destination destination = output.file ? Destination{.path = output.file->path()} : Stdout();
  ASSIGN_OR_RETURN(const std::string content, output.format->Render(report, destination));
  return output.file ? output.file->Write(content) : WriteStdout(content);
}

absl::StatusOr<Report> Analyse(const CheckOptions& options) {
  const auto& given = options.mapped_paths.empty() ? options.paths : options.mapped_paths;
  ASSIGN_OR_RETURN(const Analyst analyst,
                   Analyst::Load(options.rules, options.input, {options.baseline, given}));
  if (options.mapped_paths.empty()) return analyst.Analyse(options.paths);
  ASSIGN_OR_RETURN(MappedRun run, analyst.Map(options.paths));
  if (!options.mapped_partial.empty()) MarkAsPartial(options.mapped_partial, run.ranks);
  for (const std::string& text : options.mapped_diagnostics) {
    const size_t equals = text.find('=');
    run.diagnostics.push_back({ParseSeverity(text.substr(0, equals)).value_or(Severity::kError),
                               text.substr(equals + 1)});
  }
  std::string title = TitleOf(options.mapped_paths, run);
  return analyst.Reduce(std::move(run), std::move(title));
}

absl::StatusOr<Exit> Check(const CheckOptions& options) {
  ASSIGN_OR_RETURN(std::vector<Output> outputs, ClaimOutputs(options));
  if (options.only_claims_outputs) return Exit::kPassed;
  outputs.push_back({FindReportFormat(options.format)});
  ASSIGN_OR_RETURN(Report report, Analyse(options));
  report.fail_on = ParseSeverity(options.fail_on);

  // One output that cannot be written must not cost the others.
  std::vector<Diagnostic> problems = report.advice.diagnostics;
  for (const Output& output : outputs) {
    const absl::Status written = Write(report, output);
    if (!written.ok()) problems.push_back({Severity::kError, std::string(written.message())});
  }
  // The reports hold the milder ones.
  std::erase_if(problems, [](const Diagnostic& each) { return each.severity != Severity::kError; });
  PrintDiagnostics(problems);
  if (!problems.empty()) return Exit::kFailed;
  const std::vector<Finding>& findings = report.advice.findings;
  const bool fails = std::any_of(findings.begin(), findings.end(),
                                 [&](const Finding& finding) { return Fails(report, finding); });
  return fails ? Exit::kFindings : Exit::kPassed;
}

}  // namespace

void AddCheckCommand(const Command& root) {
  const auto options = std::make_shared<CheckOptions>();
  const Command command = root.Add("check", "Say what wastes time, and how to fix it");
  command.Required("PATH", options->paths, "A profile, a folder, an archive, a snapshot, or -");
  command.Choice("--format", options->format, FormatNames(), "What to print (default: text)");
  command.Option("--output", options->outputs, "FORMAT=FILE: also write this report");
  command.Option("--baseline", options->baseline,
                 "An earlier run to compare with; give several to learn their noise");
  command.Choice("--fail-on", options->fail_on, {"error", "warning", "note", "never"},
                 "Exit with 1 on a finding of this severity or more (default: error)");
  AddRuleOptions(command, options->rules);
  options->input.AddTo(command);
  command.Option("--mapped-path", options->mapped_paths, "");
  command.HideLast();
  command.Option("--mapped-diagnostic", options->mapped_diagnostics, "");
  command.HideLast();
  command.Option("--mapped-partial", options->mapped_partial, "");
  command.HideLast();
  command.Flag("--only-claim-outputs", options->only_claims_outputs, "");
  command.HideLast();
  command.Footer(
      "Examples:\n"
      "  proflint check trace.json.gz\n"
      "  proflint check logs/ --output html=report.html\n"
      "  proflint check trace.json --baseline main.snapshot --format github\n\n"
      "Exit status: 0 passed, 1 a finding fails the check, 2 the job could not be done.");
  command.Runs([options] { return Check(*options); });
}

}  // namespace proflint::cli
