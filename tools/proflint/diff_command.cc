#include "engine/base/status.h"
#include "engine/model/hide_home.h"
#include "engine/report/comparison.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/rule_options.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

struct DiffOptions {
  std::string base;
  std::string now;
  std::string format = "text";
  AdvisorOptions rules;
  InputOptions input;
};

std::string Render(const Report& report, std::string_view format) {
  if (format == "json") return ComparisonJson(*report.comparison, report.advice.diagnostics);
  if (format == "markdown") return ComparisonMarkdown(*report.comparison);
  return ComparisonText(*report.comparison, Stdout());
}

absl::StatusOr<Exit> Diff(const DiffOptions& options) {
  ASSIGN_OR_RETURN(const Analyst analyst,
                   Analyst::Load(options.rules, options.input,
                                 {.paths = {options.base}, .new_run = {options.now}}));
  ASSIGN_OR_RETURN(const Report report, analyst.Analyse({&options.now, 1}));
  RETURN_IF_ERROR(WriteStdout(Render(WithHomeHidden(report), options.format)));
  PrintDiagnostics(report.advice.diagnostics);
  return ExitOf(report.advice.diagnostics);
}

}  // namespace

void AddDiffCommand(const Command& root) {
  const auto options = std::make_shared<DiffOptions>();
  const Command command = root.Add("diff", "Say what changed between two runs");
  command.Required("BASE", options->base, "The earlier profile, folder or snapshot");
  command.Required("NEW", options->now, "The later one");
  command.Choice("--format", options->format, {"text", "markdown", "json"},
                 "What to print (default: text)");
  AddRuleOptions(command, options->rules);
  options->input.AddTo(command);
  command.Footer("A change does not affect the exit status; for a gate, use check --baseline.");
  command.Runs([options] { return Diff(*options); });
}

}  // namespace proflint::cli
