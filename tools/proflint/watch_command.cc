#include <ctime>
#include <set>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/arrivals.h"
#include "engine/io/folder.h"
#include "engine/readers/load.h"
#include "engine/report/formats.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/rule_options.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

constexpr int kQuietPolls = 4;

struct WatchOptions {
  std::string folder;
  std::string format = "text";
  std::string settle = "2s";
  std::vector<std::string> baseline;
  AdvisorOptions rules;
  InputOptions input;
};

using Paths = std::vector<std::string>;

// The runs among files that arrived together in one folder. The folder's newest run also takes
// what came earlier, such as a graph or the other hosts.
std::vector<Paths> NewRuns(const Paths& arrived, const Limits& limits) {
  const std::string folder = arrived.front().substr(0, arrived.front().rfind('/'));
  const absl::StatusOr<RunPlan> newest = PlanRun({&folder, 1}, limits);
  std::set<std::string> rest(arrived.begin(), arrived.end());
  Paths together;
  for (const RunPart& part : newest.ok() ? newest->parts : std::vector<RunPart>()) {
    size_t fresh = 0;
    for (const InputFile& file : part.files) fresh += rest.erase(file.name());
    if (fresh == 0) continue;
    for (const InputFile& file : part.files) together.push_back(file.name());
    if (part.format->files_are_hosts) return {{folder}};
  }
  std::vector<Paths> runs = RunsAmong(Paths(rest.begin(), rest.end()), limits);
  if (!together.empty()) runs.push_back(std::move(together));
  return runs;
}

// Fails only if stdout does: a bad profile must not end the watch.
absl::Status Advise(const Analyst& analyst, const Paths& run, const ReportFormat& format) {
  const absl::StatusOr<Report> report = analyst.Analyse(run);
  if (!report.ok()) {
    PrintError(std::string(report.status().message()));
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const std::string content, format.Render(*report, Stdout()));
  return WriteStdout(content + "\n");
}

absl::StatusOr<Exit> Watch(const WatchOptions& options) {
  const std::optional<int64_t> settle_ns = ParseDuration(options.settle);
  if (!settle_ns || *settle_ns == 0) {
    return absl::InvalidArgumentError("--settle " + options.settle + ": expected a time, like 5s");
  }
  if (!IsFolder(options.folder)) return absl::NotFoundError(options.folder + ": is no folder");
  ASSIGN_OR_RETURN(const Limits limits, options.input.limits());
  ASSIGN_OR_RETURN(const Analyst analyst,
                   Analyst::Load(options.rules, options.input, {options.baseline}));
  const ReportFormat& format = *FindReportFormat(options.format);

  Arrivals arrivals(options.folder,
                    [&](const std::string& path) { return PlanRun({&path, 1}, limits).ok(); });
  PrintDiagnostics({{{Severity::kNote, "waiting for new profiles in " + options.folder}}});
  const int64_t pause_ns = *settle_ns / kQuietPolls;
  const timespec pause{pause_ns / 1'000'000'000, pause_ns % 1'000'000'000};
  for (;;) {
    nanosleep(&pause, nullptr);
    for (const Paths& arrived : arrivals.Poll(kQuietPolls)) {
      for (const Paths& run : NewRuns(arrived, limits)) {
        RETURN_IF_ERROR(Advise(analyst, run, format));
      }
    }
  }
}

}  // namespace

void AddWatchCommand(const Command& root) {
  const auto options = std::make_shared<WatchOptions>();
  const Command command = root.Add("watch", "Advise on each profile that appears in a folder");
  command.Required("FOLDER", options->folder, "The folder, which is watched with its subfolders");
  command.Choice("--format", options->format, {"text", "json", "markdown"},
                 "What to print (default: text)");
  command.Option("--settle", options->settle,
                 "How long files must stay unchanged to count as complete (default: 2s)");
  command.Option("--baseline", options->baseline, "An earlier run to compare each with");
  AddRuleOptions(command, options->rules);
  options->input.AddTo(command);
  command.Runs([options] { return Watch(*options); });
}

}  // namespace proflint::cli
