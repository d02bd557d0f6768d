#include "tools/proflint/checking.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "engine/base/status.h"
#include "engine/io/descriptor.h"
#include "engine/report/outcome.h"
#include "engine/report/trace.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/json_failure.h"
#include "tools/proflint/outputs.h"
#include "tools/proflint/rule_options.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

std::vector<std::string> FormatNames() {
  std::vector<std::string> names;
  for (const ReportFormat& format : ReportFormats()) names.emplace_back(format.name);
  return names;
}

}  // namespace

void CheckOptions::AddTo(const Command& command) {
  command.Choice("--format", format, FormatNames(), "What to print (default: text)");
  command.Option("--output", outputs, "FORMAT=FILE: also write this report");
  command.Option("--baseline", baseline,
                 "An earlier run to compare with; give several to learn their noise");
  command.Choice("--fail-on", fail_on, {"error", "warning", "note", "never"},
                 "Exit with 1 on a finding of this severity or more (default: error)");
  AddRuleOptions(command, rules);
  input.AddTo(command);
}

absl::StatusOr<Reports> Reports::Claim(const CheckOptions& options,
                                       std::span<const std::string> profiles, Stream stream) {
  std::vector<std::string> inputs = InputsOf(profiles, options.rules);
  inputs.insert(inputs.end(), options.baseline.begin(), options.baseline.end());
  Reports reports;
  reports.stream_ = stream;
  reports.fail_on_ = ParseSeverity(options.fail_on);
  std::vector<Output>& outputs = reports.outputs_;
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
  // JSON comes late, to tell of the outputs that could not be written.
  std::ranges::stable_partition(outputs,
                                [](const Output& each) { return each.format->name != "json"; });
  outputs.push_back({FindReportFormat(options.format)});
  for (const std::string& path : profiles) {
    if (reports.HasTrace() && !SnapshotsMeantBy(path).empty()) return NoEventsToTrace(path);
  }
  return reports;
}

absl::Status Reports::Write(const Report& report, const Output& output) const {
  const auto write_to = [&](int descriptor, const Destination& destination) {
    return output.format->Write(report, destination,
                                [=](std::string_view text) { return WriteAll(descriptor, text); });
  };
  if (output.file) {
    return output.file->WriteWith(
        [&](int descriptor) { return write_to(descriptor, {.path = output.file->path()}); });
  }
  return stream_ == Stream::kStdout ? output.format->Write(report, Stdout(), WriteStdout)
                                    : write_to(STDERR_FILENO, Stderr());
}

bool Reports::HasTrace() const {
  return std::ranges::any_of(outputs_,
                             [](const Output& each) { return each.format->name == "trace"; });
}

Exit Reports::Deliver(Report report) const {
  report.fail_on = fail_on_;
  // One output that cannot be written must not cost the others.
  std::vector<Diagnostic>& diagnostics = report.advice.diagnostics;
  if (HasTrace()) {
    if (const auto note = NoteOnTracedRanks(report)) diagnostics.insert(diagnostics.begin(), *note);
  }
  for (const Output& output : outputs_) {
    const absl::Status written = Write(report, output);
    if (!written.ok()) diagnostics.push_back({Severity::kError, std::string(written.message())});
  }
  // The reports hold the milder ones.
  for (const Diagnostic& each : diagnostics) {
    if (each.severity == Severity::kError) PrintError(each.message);
  }
  const Exit exit = Passes(report) ? Exit::kPassed : std::max(Exit::kFindings, ExitOf(diagnostics));
  NoteDelivered(std::move(report));
  return exit;
}

}  // namespace proflint::cli
