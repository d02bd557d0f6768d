#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/model/report.h"
#include "tools/proflint/checking.h"
#include "tools/proflint/recorder_folder.h"

namespace proflint::cli {

struct AgainstOptions {
  void AddTo(const Command& to);
  bool IsAsked() const { return !command.empty() || !time_limit.empty() || one_at_a_time; }

  std::string command;  // The old program, for a shell.
  std::string time_limit;
  bool one_at_a_time = false;
};

struct ComparedRuns {
  Report report;
  std::vector<RecorderFolder> folders;  // The report's timeline reads the profiles in them again.
};

// Records both programs, and times them in turns until the change is clear or the time is up.
// `on_recorded` gets the profiles of each, with "old" or "new".
absl::StatusOr<ComparedRuns> CompareInTurns(
    const AgainstOptions& against, const std::vector<std::string>& command,
    const CheckOptions& options,
    const std::function<absl::Status(const Recording&, const std::string&)>& on_recorded);

}  // namespace proflint::cli
