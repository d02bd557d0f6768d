#include "tools/proflint/outputs.h"

#include <filesystem>

#include "engine/base/status.h"
#include "engine/io/folder.h"
#include "engine/job/snapshot.h"
#include "engine/readers/load.h"
#include "engine/report/earlier_report.h"
#include "engine/rules/config.h"
#include "engine/sql/export.h"

namespace proflint::cli {

std::vector<std::string> InputsOf(std::span<const std::string> profiles,
                                  const AdvisorOptions& rules) {
  std::vector<std::string> inputs = {rules.config_path, DiscoverConfig().value_or("")};
  for (const std::span<const std::string> paths :
       {profiles, std::span(rules.rule_paths), std::span(rules.plugin_paths)}) {
    inputs.insert(inputs.end(), paths.begin(), paths.end());
  }
  return inputs;
}

std::vector<InputFile> SnapshotsMeantBy(const std::string& path) {
  std::error_code absent;
  if (!IsFolder(path) && !std::filesystem::is_regular_file(path, absent)) return {};
  const std::vector<InputFile> snapshots = SnapshotsAt(path, {});
  return snapshots.empty() || PlanRun({&path, 1}, {}).ok() ? std::vector<InputFile>() : snapshots;
}

absl::StatusOr<OutputFile> ClaimReport(const std::string& path,
                                       std::span<const std::string> inputs) {
  return OutputFile::Claim(path, {"an earlier report", IsEarlierReport, kLongestMessageBytes},
                           inputs);
}

absl::StatusOr<OutputFile> ClaimSnapshot(const std::string& path,
                                         std::span<const std::string> inputs) {
  std::vector<std::string> read(inputs.begin(), inputs.end());
  for (const std::string& input : inputs) {
    for (const InputFile& snapshot : SnapshotsMeantBy(input)) read.push_back(snapshot.name());
  }
  const auto is_earlier = [](std::string_view content) {
    return IsSnapshot(content) || IsEarlierReport(content);
  };
  return OutputFile::Claim(path == "-" ? "/dev/stdout" : path,
                           {"an earlier snapshot or report", is_earlier, kLongestMessageBytes},
                           read);
}

absl::StatusOr<OutputFile> ClaimExport(const std::string& path,
                                       std::span<const std::string> inputs) {
  ASSIGN_OR_RETURN(OutputFile file,
                   OutputFile::Claim(path, {"an earlier export", IsExport}, inputs));
  if (!file.is_stream()) return file;
  return absl::InvalidArgumentError(
      path + ": SQLite cannot write to a pipe or a device\n  help: export to a file");
}

}  // namespace proflint::cli
