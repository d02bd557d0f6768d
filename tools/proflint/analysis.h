#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/advisor/advisor.h"
#include "engine/compare/compare.h"
#include "engine/job/map.h"
#include "engine/model/report.h"
#include "engine/report/formats.h"
#include "tools/proflint/input_options.h"

namespace proflint::cli {

struct BaselineOptions {
  std::vector<std::string> paths;
  std::vector<std::string> new_run;  // Its paths, which may lie in a folder of the baseline.
};

// Rules, limits and a baseline, loaded once and before any profile, so that a fault in them shows
// before a long load.
class Analyst {
 public:
  static absl::StatusOr<Analyst> Load(const AdvisorOptions& rules, const InputOptions& input,
                                      const BaselineOptions& baseline = {});

  absl::StatusOr<MappedRun> Map(std::span<const std::string> paths) const;
  absl::StatusOr<MappedRun> MapToStore(std::span<const std::string> paths) const;
  Report Reduce(MappedRun run, std::string title) const;
  // Against a run whose program was timed in turns with this one's.
  Report Reduce(MappedRun run, std::string title, MappedRun base, TimedChange timed) const;
  Tolerance tolerance() const;
  Report ReduceAgainst(std::vector<MappedRun> baseline, MappedRun run, std::string title,
                       std::optional<TimedChange> timed = std::nullopt) const;
  const std::vector<MappedRun>& baseline() const { return baseline_; }
  // The whole way from paths to a report, against the baseline if there is one.
  absl::StatusOr<Report> Analyse(std::span<const std::string> paths) const;

 private:
  absl::StatusOr<MappedRun> MapWith(std::span<const std::string> paths,
                                    const MapOptions& options) const;

  std::shared_ptr<const Advisor> advisor_;
  MapOptions options_;
  std::vector<MappedRun> baseline_;
};

// What a report calls the run: its paths, less those of older runs, which were passed over.
std::string TitleOf(std::span<const std::string> paths, const MappedRun& run);

// Leaves only the names of files whose temporary folder means nothing to the reader.
void DropFolders(std::span<const std::string> paths, Report& report);

// Null if there is none of that name.
const ReportFormat* FindReportFormat(std::string_view name);

}  // namespace proflint::cli
