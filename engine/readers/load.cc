#include "engine/readers/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <new>
#include <set>
#include <utility>

#include "engine/analysis/timeline.h"
#include "engine/base/status.h"
#include "engine/io/archive.h"
#include "engine/io/folder.h"
#include "engine/names/roles.h"
#include "engine/names/tagging.h"
#include "engine/readers/common/categories.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/exported_reports.h"
#include "engine/readers/file_names.h"
#include "engine/readers/memory_snapshots.h"
#include "engine/readers/missing_ranks.h"
#include "engine/readers/run_choice.h"
#include "engine/readers/stale_ranks.h"
#include "engine/readers/torch_memory/torch_memory_format.h"
#include "engine/readers/unread_recordings.h"

namespace proflint {
namespace {

using Match = Recognition::Match;

std::string Lost(std::string_view path) { return fmt::format("{} cannot be read", BaseName(path)); }

absl::Status NothingFound(const std::string& root, const std::vector<Candidate>& files) {
  if (files.empty()) return FileError(root, "is empty, so it holds no profile");
  const auto telling = std::ranges::max_element(files, {}, [](const Candidate& file) {
    return std::pair(file.identity.recognition.match, file.file.stored_bytes() == 0);
  });
  const std::string& advice = telling->identity.recognition.advice;
  if (telling->name() == root) return FileError(root, advice);
  return FileError(root, fmt::format("holds no profile. {}: {}", telling->name(), advice));
}

std::string DescribeChoice(const std::string& root, const ChosenRun& run) {
  const size_t more = run.files.size() - 1;
  return fmt::format(
      "{} holds several runs or profiling cycles; took the newest, {}{}, and passed over {} {}. "
      "Name the files to take others.",
      root, run.files.front().name(), more > 0 ? fmt::format(" and {} more", more) : "",
      run.passed_over, run.passed_over == 1 ? "file" : "files");
}

// The folder that was packed, which may itself be hidden.
std::string_view SharedFolder(const std::vector<InputFile>& files) {
  std::string_view folder = files.empty() ? "" : FolderOf(files.front().name());
  for (const InputFile& file : files) {
    while (!folder.empty() && !file.name().starts_with(std::string(folder) + '/')) {
      folder = FolderOf(folder);
    }
  }
  return folder;
}

Candidate ExaminePath(const std::string& path, const Limits& limits, std::string_view root) {
  const absl::StatusOr<InputFile> file = InputFile::FromPath(path, limits);
  return file.ok() ? Examine(*file, file->Head(), root)
                   : Examine(InputFile::FromBytes(path, ""), file.status(), root);
}

class Planner {
 public:
  Planner(const Limits& limits, std::span<const std::string> other_runs)
      : limits_(limits), other_runs_(other_runs) {}

  absl::Status Add(const std::string& path) {
    if (!paths_.insert(path).second) return absl::OkStatus();
    if (IsFolder(path)) return AddFolder(path);
    const absl::StatusOr<InputFile> file = InputFile::FromPath(path, limits_);
    if (!file.ok()) return FileError(path == "-" ? "standard input" : path, file.status());
    const absl::StatusOr<std::string> head = file->Head();
    if (head.ok() && IsArchive(*head)) return AddArchive(*file);
    files_.push_back(Examine(*file, head, ""));
    return absl::OkStatus();
  }

  absl::StatusOr<RunPlan> Finish() {
    std::ranges::move(SetAsideMemorySnapshots(files_), std::back_inserter(memory_snapshots_));
    FindMergedFiles(files_);
    DropDerivedFiles();
    DropReportsOrExports(files_);
    SettleNameRanks(files_);
    RETURN_IF_ERROR(SetAsideLostRanks());
    if (files_.empty()) return absl::InvalidArgumentError("no profile was given");
    const Format* format = files_.front().identity.format;
    for (const Candidate& file : files_) {
      if (file.identity.format == format) continue;
      return FileError(
          file.name(),
          fmt::format("is in the format {}, but {} is in the format {}; pass one run at "
                      "a time",
                      file.identity.format->name, files_.front().name(), format->name));
    }
    KeepNewestCycles(files_, plan_.diagnostics);
    RETURN_IF_ERROR(RefuseStaleRanks(files_));
    if (plan_.is_set || files_.size() > 1) plan_.missing_ranks = RanksMissingAmong(files_);
    const auto snapshots = PairMemorySnapshots(files_, memory_snapshots_, plan_.diagnostics);
    for (Candidate& file : files_) {
      if (plan_.parts.empty() || !format->joins_files) plan_.parts.push_back({format});
      if (format == &kTorchMemoryFormat) plan_.parts.back().rank = file.rank();
      plan_.stored_bytes += file.file.stored_bytes();
      plan_.parts.back().files.push_back(std::move(file.file));
      if (const Candidate* snapshot = snapshots[&file - files_.data()]) AddToLastPart(*snapshot);
    }
    return std::move(plan_);
  }

 private:
  absl::Status AddFolder(const std::string& folder) {
    const auto paths = ListRunFiles(folder, other_runs_);
    if (!paths.ok()) return FileError(folder, paths.status());
    std::vector<Candidate> found;
    for (const std::string& path : *paths) found.push_back(ExaminePath(path, limits_, folder));
    return AddNewestRun(folder, found);
  }

  absl::Status AddArchive(const InputFile& archive) {
    const std::string& root = archive.name();
    const absl::StatusOr<Unpacked> unpacked = Unpack(archive);
    if (!unpacked.ok()) return FileError(root, unpacked.status());
    std::vector<Candidate> found;
    const size_t top = SharedFolder(unpacked->files).size();
    for (const InputFile& file : unpacked->files) {
      const bool hidden = file.name() != root && file.name().find("/.", top) != std::string::npos;
      if (!hidden) found.push_back(Examine(file, file.Head(), root));
    }
    if (unpacked->damage.empty()) return AddNewestRun(root, found);
    const std::string damage = fmt::format("cannot be unpacked to its end ({})", unpacked->damage);
    plan_.diagnostics.push_back({Severity::kWarning, AboutFile(root, damage)});
    plan_.loss = fmt::format("{} is cut short", BaseName(root));
    const absl::Status added = AddNewestRun(root, found);
    return added.ok() || absl::IsFailedPrecondition(added) ? added : FileError(root, damage);
  }

  absl::Status AddNewestRun(const std::string& root, std::vector<Candidate>& found) {
    AddMemorySnapshotsBeside(root, found);
    FindMergedFiles(found);
    DropReportsOrExports(found);
    SettleNameRanks(found);
    ASSIGN_OR_RETURN(const ChosenRun chosen, ChooseRun(root, found));
    const std::vector<Candidate>& run = chosen.files;
    if (run.empty()) return NothingFound(root, found);
    RETURN_IF_ERROR(RefuseIfSuperseded(run, found));
    RETURN_IF_ERROR(RefuseRanksRecordedApart(run));
    if (chosen.passed_over > 0) {
      plan_.diagnostics.push_back({Severity::kNote, DescribeChoice(root, chosen)});
      plan_.is_one_of_several = true;
    }
    for (const Candidate& file : found) {
      if (IsLostRank(file, run)) AddLostRank(file);
    }
    // It is no reason to stop, since a snapshot is often taken of the run and kept beside it.
    const auto snapshot = std::ranges::find_if(found, [&](const Candidate& file) {
      return file.is_snapshot && IsLater(file, run.front());
    });
    if (snapshot != found.end()) {
      plan_.diagnostics.push_back(
          {Severity::kNote,
           fmt::format("Took {}, and not the newer snapshot {}. Name the snapshot to take it.",
                       run.front().name(), snapshot->name())});
    }
    files_.insert(files_.end(), run.begin(), run.end());
    // One file that is merely compressed goes by the archive's own name.
    plan_.is_set |= run.front().name() != root;
    return absl::OkStatus();
  }

  void DropReportsOrExports(std::vector<Candidate>& files) {
    std::ranges::move(KeepReportOrExport(files), std::back_inserter(plan_.diagnostics));
  }

  // No trouble with them keeps the trace from being checked.
  void AddMemorySnapshotsBeside(const std::string& root, std::vector<Candidate>& found) {
    std::vector<Candidate> snapshots = SetAsideMemorySnapshots(found);
    SettleNameRanks(snapshots);
    const absl::StatusOr<ChosenRun> newest = ChooseRun(root, snapshots);
    const std::vector<Candidate>& taken = newest.ok() ? newest->files : snapshots;
    memory_snapshots_.insert(memory_snapshots_.end(), taken.begin(), taken.end());
  }

  void AddToLastPart(const Candidate& snapshot) {
    RunPart& part = plan_.parts.back();
    part.files.push_back(snapshot.file);
    part.memory_snapshot = paths_.contains(snapshot.name()) ? Severity::kError : Severity::kWarning;
    plan_.stored_bytes += snapshot.file.stored_bytes();
  }

  void AddLostRank(const Candidate& file) {
    constexpr int kMostNamed = 20;
    plan_.loss = Lost(file.name());
    if (++lost_ranks_ <= kMostNamed) {
      plan_.diagnostics.push_back(
          {Severity::kError, AboutFile(file.name(), file.identity.recognition.advice)});
    } else if (lost_ranks_ == kMostNamed + 1) {
      plan_.diagnostics.push_back({Severity::kWarning, "More files than these cannot be read."});
    }
  }

  // A shell pattern such as `run/*` also names what tools derived from the hosts' or ranks' files.
  void DropDerivedFiles() {
    std::set<std::string> of_hosts, of_ranks;
    for (const Candidate& file : files_) {
      const Format* format = file.identity.format;
      if (format != nullptr && format->files_are_hosts) of_hosts.emplace(FolderOf(file.name()));
      if (file.identity.recognition.rank) of_ranks.emplace(FolderOf(file.name()));
    }
    std::erase_if(files_, [&](const Candidate& file) {
      const std::string& name = file.name();
      const std::string folder(FolderOf(name));
      if (file.identity.recognition.is_merged) return of_ranks.contains(folder);
      const bool derived = name.ends_with(".trace.json.gz") || name.ends_with("_trace.json.gz") ||
                           (name.ends_with(".pb") && !name.ends_with(".xplane.pb"));
      return derived && file.identity.recognition.match != Match::kYes && of_hosts.contains(folder);
    });
  }

  // A named file that cannot be read ends the job, unless it is one of many ranks.
  absl::Status SetAsideLostRanks() {
    const auto unreadable = [](const Candidate& file) { return file.identity.format == nullptr; };
    std::set<std::string> patterns;
    for (const Candidate& file : files_) {
      if (!unreadable(file) && !file.identity.format->joins_files) {
        patterns.insert(WithoutNumbers(file.name()));
      }
    }
    for (const Candidate& file : files_) {
      if (!unreadable(file)) continue;
      const std::string& name = file.name();
      if (!patterns.contains(WithoutNumbers(name))) {
        return FileError(name, file.identity.recognition.advice);
      }
      AddLostRank(file);
    }
    std::erase_if(files_, unreadable);
    return absl::OkStatus();
  }

  Limits limits_;
  std::span<const std::string> other_runs_;
  std::set<std::string> paths_;
  std::vector<Candidate> files_, memory_snapshots_;
  int lost_ranks_ = 0;
  RunPlan plan_;
};

bool HoldsNothing(const Profile& profile) {
  return profile.events.size() == 0 && profile.nodes.empty() && profile.memory.empty();
}

absl::StatusOr<std::vector<Profile>> ReadPart(const RunPart& part, const NameMatcher& matcher,
                                              int threads) {
  const std::string& name = part.files.front().name();
  const auto own = std::span(part.files).first(part.files.size() - (part.memory_snapshot ? 1 : 0));
  ASSIGN_OR_RETURN(std::vector<Profile> profiles, part.format->read(own, threads));
  if (std::ranges::all_of(profiles, HoldsNothing)) {
    if (profiles.empty() || profiles.front().diagnostics.empty()) {
      return FileError(name, "holds no events; the profiler recorded nothing");
    }
    std::string_view cause = profiles.front().diagnostics.front().message;
    if (cause.starts_with(name + ": ")) cause.remove_prefix(name.size() + 2);
    const char* subject = cause.starts_with("is ") || cause.starts_with("has ") ? "it " : "";
    return FileError(name, fmt::format("holds no events: {}{}", subject, cause));
  }
  std::erase_if(profiles, HoldsNothing);
  for (Profile& profile : profiles) {
    if (profile.source.empty()) profile.source = name;
    if (part.rank) profile.rank = part.rank;
    KnownNames names(matcher, profile);
    GiveRoles(names, profile);
    TagNames(names, profile);
    FinishTimeline(profile, Times::kRecorded, threads);
    Categorize(names, profile);
  }
  if (part.memory_snapshot) {
    auto memory = kTorchMemoryFormat.read({&part.files.back(), 1}, threads);
    if (memory.ok()) {
      JoinMemorySnapshot(std::move(memory->front()), part.memory_snapshot == Severity::kError,
                         profiles.front());
    } else {
      profiles.front().diagnostics.push_back(
          {*part.memory_snapshot, std::string(memory.status().message())});
    }
  }
  return profiles;
}

}  // namespace

absl::StatusOr<RunPlan> PlanRun(std::span<const std::string> paths, const Limits& limits,
                                std::span<const std::string> other_runs) {
  Planner planner(limits, other_runs);
  for (const std::string& path : paths) RETURN_IF_ERROR(planner.Add(path));
  return planner.Finish();
}

std::vector<std::vector<std::string>> RunsAmong(std::span<const std::string> paths,
                                                const Limits& limits) {
  std::vector<Candidate> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back(ExaminePath(path, limits, ""));
  KeepReportOrExport(files);
  SettleNameRanks(files);
  return SplitIntoRuns(files);
}

void NoteLostPart(size_t part, const absl::Status& cause, RunPlan& plan) {
  plan.diagnostics.push_back({Severity::kError, std::string(cause.message())});
  plan.loss = Lost(plan.parts[part].files.front().name());
}

absl::StatusOr<std::vector<Profile>> LoadPart(const RunPart& part, const NameMatcher& names,
                                              int threads) {
  try {
    return ReadPart(part, names, threads);
  } catch (const std::bad_alloc&) {
    return FileError(part.files.front().name(), "there is not enough memory to read it");
  }
}

}  // namespace proflint
