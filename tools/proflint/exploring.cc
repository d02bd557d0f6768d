#include "tools/proflint/exploring.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/rules/config.h"
#include "tools/proflint/json_failure.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {

void AddConfigOption(const Command& command, std::string& path) {
  command.Option("--config", path,
                 "Settings whose names to use (default: the nearest proflint.yaml)");
  command.RefuseEmptyLast();
}

absl::StatusOr<LoadedRun> LoadAndWarn(std::span<const std::string> paths, const InputOptions& input,
                                      const std::string& config, const Focus& focus) {
  ASSIGN_OR_RETURN(const Limits limits, input.limits());
  ASSIGN_OR_RETURN(const NamesInUse names, ReadTeamNames(config));
  ASSIGN_OR_RETURN(LoadedRun run, LoadRun(paths, names.matcher(), limits, input.jobs(), focus));
  PrintDiagnostics(run.diagnostics);
  // Rows have no place to say what they lack.
  if (StdoutIsJson() && ExitOf(run.diagnostics) == Exit::kFailed) {
    return absl::DataLossError(
        "a part of the run could not be read, so no JSON result is given\n"
        "  help: name only the files that can be read");
  }
  return run;
}

absl::Status CheckViewName(const std::string& name, std::span<const std::string> names) {
  if (std::find(names.begin(), names.end(), name) != names.end()) return absl::OkStatus();
  const std::string nearest = NearestName(name, names);
  return absl::InvalidArgumentError(fmt::format(
      "there is no view \"{}\"\n  help: {}The views are {}.", name,
      nearest.empty() ? "" : "did you mean \"" + nearest + "\"? ", absl::StrJoin(names, ", ")));
}

}  // namespace proflint::cli
