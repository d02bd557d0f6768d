#include "engine/job/map.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "engine/base/parallel.h"
#include "engine/base/status.h"
#include "engine/io/folder.h"
#include "engine/io/progress.h"
#include "engine/job/map_rank.h"
#include "engine/job/partial_run.h"
#include "engine/job/snapshot.h"
#include "engine/job/snapshot_runs.h"
#include "engine/readers/file_names.h"
#include "engine/readers/load.h"
#include "engine/readers/missing_ranks.h"
#include "engine/readers/stale_ranks.h"

namespace proflint {
namespace {

// Snapshots that state no rank are a job's if they are numbered, as a scheduler's tasks are.
absl::Status RefuseUnrelated(std::span<const Candidate> snapshots) {
  const Candidate& first = snapshots.front();
  for (const Candidate& other : snapshots) {
    if (WithoutNumbers(other.name()) == WithoutNumbers(first.name()) &&
        other.name_date_ns == first.name_date_ns) {
      continue;
    }
    return absl::FailedPreconditionError(
        fmt::format("{} and {} state no rank and are not named as the ranks of one run\n"
                    "  help: Pass the one that you mean. If they are one run, name all its "
                    "snapshots instead of their folder.",
                    first.name(), other.name()));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<MappedRank>> MapPart(const RunPart& part, const Advisor& advisor,
                                                int threads, bool to_store, bool keeps_open) {
  ASSIGN_OR_RETURN(std::vector<Profile> profiles, LoadPart(part, advisor.names(), threads));
  const auto shared_part = std::make_shared<const RunPart>(part);
  std::vector<MappedRank> ranks;
  ranks.reserve(profiles.size());
  for (Profile& profile : profiles) {
    const std::shared_ptr<const OpenRank> open = AdviseOn(std::move(profile), advisor, threads);
    MappedRank& rank = ranks.emplace_back(MapRank(*open, advisor, to_store));
    rank.source = {shared_part, ranks.size() - 1, keeps_open ? open : nullptr};
  }
  return ranks;
}

absl::StatusOr<MappedRun> MapProfiles(RunPlan plan, const Advisor& advisor,
                                      const MapOptions& options) {
  const Progress progress(plan.stored_bytes);
  const size_t parts = plan.parts.size();
  // A process may fork safely only while it has one thread.
  const size_t at_once = advisor.forks() ? 1 : std::min<size_t>(parts, options.jobs);
  std::vector<absl::StatusOr<std::vector<MappedRank>>> mapped(parts);
  ForEachInParallel(parts, static_cast<int>(at_once), [&](size_t part) {
    mapped[part] = MapPart(plan.parts[part], advisor, ThreadsForEach(at_once, options.jobs),
                           options.to_store, options.keeps_open && parts == 1);
  });

  MappedRun run;
  for (size_t part = 0; part < parts; ++part) {
    for (const InputFile& file : plan.parts[part].files) run.files.insert(file.name());
    if (mapped[part].ok()) {
      std::ranges::move(*mapped[part], std::back_inserter(run.ranks));
    } else {
      NoteLostPart(part, mapped[part].status(), plan);
    }
  }
  if (run.ranks.empty()) return mapped.front().status();
  run.diagnostics = plan.diagnostics;
  run.is_one_of_several = plan.is_one_of_several;
  MarkIfPartial(plan, run.ranks);
  NumberAndSort(run.ranks);
  return run;
}

absl::StatusOr<MappedRun> MergeNewest(const std::string& folder, std::span<const InputFile> all,
                                      int threads) {
  ASSIGN_OR_RETURN(const std::vector<InputFile> newest, NewestRun(folder, all, threads));
  ASSIGN_OR_RETURN(MappedRun run, MergeSnapshots(newest, /*from_folder=*/true));
  if (newest.size() == all.size()) return run;
  run.is_one_of_several = true;
  run.diagnostics.push_back(
      {Severity::kNote,
       fmt::format("{} holds snapshots that were recorded apart; took the newest run, {}, and "
                   "passed over {}. `proflint history` shows all.",
                   folder, newest.front().name(), all.size() - newest.size())});
  return run;
}

absl::StatusOr<MappedRun> MapPaths(std::span<const std::string> paths, const Advisor& advisor,
                                   const MapOptions& options) {
  const absl::StatusOr<RunPlan> plan = PlanRun(paths, options.limits, options.other_runs);
  if (plan.ok()) return MapProfiles(*plan, advisor, options);
  if (absl::IsFailedPrecondition(plan.status())) return plan.status();

  std::vector<InputFile> snapshots;
  const std::string* other = nullptr;
  for (const std::string& path : paths) {
    const std::vector<InputFile> found = SnapshotsAt(path, options.limits, options.other_runs);
    // A folder stands for its snapshots only if it holds no profile. A lone one was planned above.
    if (found.empty() || (paths.size() > 1 && IsFolder(path) &&
                          PlanRun({&path, 1}, options.limits, options.other_runs).ok())) {
      other = &path;
    } else {
      snapshots.insert(snapshots.end(), found.begin(), found.end());
    }
  }
  if (snapshots.empty()) return plan.status();
  if (paths.size() == 1 && IsFolder(paths[0]))
    return MergeNewest(paths[0], snapshots, options.jobs);
  if (other == nullptr) return MergeSnapshots(snapshots, std::ranges::any_of(paths, IsFolder));
  return absl::InvalidArgumentError(
      fmt::format("{} is a snapshot and {} is not, so they are not one run\n"
                  "  help: to compare them, pass one with --baseline",
                  snapshots.front().name(), *other));
}

}  // namespace

absl::StatusOr<MappedRun> MapRun(std::span<const std::string> paths, const Advisor& advisor,
                                 const MapOptions& options) {
  ASSIGN_OR_RETURN(MappedRun run, MapPaths(paths, advisor, options));
  run.paths.assign(paths.begin(), paths.end());
  return run;
}

RankOpener OpenerOf(const MappedRun& run, std::shared_ptr<const Advisor> advisor, int threads) {
  std::map<int, RankSource> sources;
  for (const MappedRank& rank : run.ranks) {
    if (rank.source.part == nullptr) return nullptr;
    sources.emplace(rank.summary.rank, rank.source);
  }
  return [sources = std::move(sources), advisor = std::move(advisor),
          threads](int rank) -> absl::StatusOr<std::shared_ptr<const OpenRank>> {
    const auto found = sources.find(rank);
    if (found == sources.end())
      return absl::NotFoundError(fmt::format("there is no rank {}", rank));
    const auto& [part, place, kept] = found->second;
    if (kept != nullptr) return kept;
    ASSIGN_OR_RETURN(std::vector<Profile> profiles, LoadPart(*part, advisor->names(), threads));
    if (place >= profiles.size()) {
      return absl::DataLossError(part->files.front().name() + " changed while it was read");
    }
    return AdviseOn(std::move(profiles[place]), *advisor, threads);
  };
}

absl::StatusOr<MappedRun> MergeSnapshots(std::span<const InputFile> files, bool from_folder) {
  MappedRun run;
  std::set<int> stated;
  std::vector<Candidate> snapshots;
  for (const InputFile& file : files) {
    ASSIGN_OR_RETURN(std::vector<MappedRank> ranks, ReadSnapshot(file));
    for (MappedRank& rank : ranks) {
      if (rank.rank_is_stated && !stated.insert(rank.summary.rank).second) {
        return absl::InvalidArgumentError(
            fmt::format("{}: another of the snapshots holds rank {} too, so they are not one run\n"
                        "  help: pass the snapshots of one run, and other runs with --baseline",
                        file.name(), rank.summary.rank));
      }
      run.ranks.push_back(std::move(rank));
    }
    run.files.insert(file.name());
    snapshots.push_back(Examine(file, file.Head(), ""));
  }
  RETURN_IF_ERROR(RefuseStaleSnapshots(snapshots));
  if (stated.empty() && from_folder) RETURN_IF_ERROR(RefuseUnrelated(snapshots));
  MarkMergedIfPartial(run.ranks, files.size(), from_folder);
  if (stated.empty() && files.size() > 1 && files.size() == run.ranks.size()) {
    SettleNameRanks(snapshots);
    MarkAsPartial(RanksMissingAmong(snapshots), run.ranks);
  }
  NumberAndSort(run.ranks);
  return run;
}

}  // namespace proflint
