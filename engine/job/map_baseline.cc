#include "engine/job/map_baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/status.h"
#include "engine/io/folder.h"
#include "engine/job/snapshot.h"
#include "engine/readers/file_names.h"
#include "engine/readers/load.h"
#include "engine/readers/run_choice.h"

namespace proflint {
namespace {

// Snapshots are the ranks of one run if each states ranks that no other does.
absl::StatusOr<bool> AreOneRun(std::span<const InputFile> snapshots) {
  std::set<int> stated;
  for (const InputFile& snapshot : snapshots) {
    ASSIGN_OR_RETURN(const std::vector<MappedRank> ranks, ReadSnapshot(snapshot));
    for (const MappedRank& rank : ranks) {
      if (!rank.rank_is_stated || !stated.insert(rank.summary.rank).second) return false;
    }
  }
  return true;
}

// All of them are one run; or else those of each subfolder are; or else each is.
absl::StatusOr<std::vector<std::vector<InputFile>>> GroupIntoRuns(
    const std::vector<InputFile>& snapshots) {
  ASSIGN_OR_RETURN(const bool all_are_one, AreOneRun(snapshots));
  if (all_are_one) return std::vector<std::vector<InputFile>>{snapshots};
  std::map<std::string_view, std::vector<InputFile>> by_folder;
  for (const InputFile& snapshot : snapshots)
    by_folder[FolderOf(snapshot.name())].push_back(snapshot);
  std::vector<std::vector<InputFile>> runs;
  for (const auto& [folder, files] : by_folder) {
    ASSIGN_OR_RETURN(const bool are_one, AreOneRun(files));
    if (are_one) {
      runs.push_back(files);
      continue;
    }
    for (const InputFile& file : files) runs.push_back({file});
  }
  return runs;
}

absl::StatusOr<std::vector<MappedRun>> RunsOfSnapshots(const std::string& path,
                                                       const std::vector<InputFile>& snapshots) {
  ASSIGN_OR_RETURN(const auto groups, GroupIntoRuns(snapshots));
  std::vector<MappedRun> runs;
  std::set<int> first_ranks;
  std::vector<std::string> names;
  for (const std::vector<InputFile>& group : groups) {
    ASSIGN_OR_RETURN(MappedRun run, MergeSnapshots(group, /*from_folder=*/false));
    run.paths = {groups.size() == 1 ? path : group.front().name()};
    first_ranks.insert(run.ranks.front().summary.rank);
    names.push_back(group.front().name());
    runs.push_back(std::move(run));
  }
  if (first_ranks.size() == 1) return runs;
  return Ambiguous(path, "holds snapshots of different ranks that do not add up to one run", names);
}

absl::StatusOr<std::vector<MappedRun>> RunsAt(const std::string& path, const Advisor& advisor,
                                              const MapOptions& options) {
  const std::vector<InputFile> snapshots = SnapshotsAt(path, options.limits, options.other_runs);
  if (snapshots.empty()) {
    ASSIGN_OR_RETURN(MappedRun run, MapRun({&path, 1}, advisor, options));
    return std::vector{std::move(run)};
  }
  const absl::StatusOr<RunPlan> plan = PlanRun({&path, 1}, options.limits, options.other_runs);
  if (absl::IsFailedPrecondition(plan.status())) return plan.status();
  if (!plan.ok()) return RunsOfSnapshots(path, snapshots);
  std::vector<std::string> names = {plan->parts.front().files.front().name()};
  for (const InputFile& snapshot : snapshots) names.push_back(snapshot.name());
  return Ambiguous(path, "holds both snapshots and a profile, and either could be the baseline",
                   names);
}

bool Takes(const RunPlan& plan, const std::string& resolved) {
  return std::ranges::any_of(plan.parts, [&](const RunPart& part) {
    return std::ranges::any_of(
        part.files, [&](const InputFile& file) { return ResolvedPath(file.name()) == resolved; });
  });
}

}  // namespace

absl::StatusOr<std::vector<MappedRun>> MapBaseline(std::span<const std::string> paths,
                                                   const Advisor& advisor,
                                                   const MapOptions& options) {
  std::vector<MappedRun> runs;
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(std::vector<MappedRun> found, RunsAt(path, advisor, options));
    std::ranges::move(found, std::back_inserter(runs));
  }
  for (const MappedRun& run : runs) {
    for (const Diagnostic& each : run.diagnostics) {
      if (each.severity == Severity::kError) return absl::InvalidArgumentError(each.message);
    }
  }
  return runs;
}

absl::Status RefuseSelfComparison(const MappedRun& run, std::span<const MappedRun> baseline) {
  if (baseline.empty()) return absl::OkStatus();
  std::set<std::string> own;
  for (const std::string& file : run.files) own.insert(ResolvedPath(file));
  for (const MappedRun& earlier : baseline) {
    const bool is_meant = run.paths.size() == 1 && !run.is_one_of_several &&
                          ResolvedPath(run.paths.front()) == ResolvedPath(earlier.paths.front());
    for (const std::string& file : earlier.files) {
      if (is_meant || !own.contains(ResolvedPath(file))) continue;
      return absl::FailedPreconditionError(
          fmt::format("{}: is both in the run and in its baseline, so it would be compared with "
                      "itself\n  help: Name the new run and the baseline by paths of their own.",
                      file));
    }
  }
  return absl::OkStatus();
}

absl::Status RefuseOtherBaseline(std::span<const std::string> paths,
                                 const std::set<std::string>& files,
                                 std::span<const std::string> baseline, const Limits& limits) {
  if (paths.size() != 1 || !IsFolder(paths.front())) return absl::OkStatus();
  const std::string& taken = *files.begin();
  const std::string beside(FolderOf(ResolvedPath(taken)));
  for (const std::string& path : baseline) {
    const std::string base = ResolvedPath(path);
    if (FolderOf(base) != beside || IsFolder(base) || !PlanRun({&base, 1}, limits).ok()) continue;
    if (const auto all = PlanRun(paths, limits); all.ok() && Takes(*all, base)) {
      return absl::FailedPreconditionError(
          fmt::format("{}: its newest run is the baseline, {}\n"
                      "  help: Record a new run. To check the older {}, name it.",
                      paths.front(), path, taken));
    }
    if (beside == ResolvedPath(paths.front())) continue;
    if (const auto outside = PlanRun(paths, limits, {&beside, 1}); outside.ok()) {
      return Ambiguous(paths.front(), "its newest run lies beside the baseline, and may be another",
                       std::vector{outside->parts.front().files.front().name(), taken});
    }
  }
  return absl::OkStatus();
}

}  // namespace proflint
