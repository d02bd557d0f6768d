#include "engine/readers/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <set>
#include <utility>

#include "engine/io/archive.h"
#include "engine/io/folder.h"
#include "engine/model/status.h"
#include "engine/model/timeline.h"
#include "engine/readers/common/categories.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/file_names.h"
#include "engine/readers/registry.h"
#include "engine/readers/run_choice.h"

namespace proflint {
namespace {

using Match = Recognition::Match;

constexpr const char* kNoMemory = "there is not enough memory to read it";

Identity Unreadable(std::string advice) {
  return {.recognition = {.match = Match::kUnreadable, .advice = std::move(advice)}};
}

// Archives among the files stay closed: a training folder's checkpoints are large zip files.
Identity Examine(const InputFile& file, const absl::StatusOr<std::string>& head) {
  if (!head.ok()) return Unreadable(std::string(head.status().message()));
  if (IsArchive(*head)) return Unreadable("is an archive; to read it, pass it by itself");
  try {
    return Identify(file, *head);
  } catch (const std::bad_alloc&) {
    return Unreadable(kNoMemory);
  }
}

std::string Lost(std::string_view path) { return fmt::format("{} cannot be read", BaseName(path)); }

Candidate FoundIn(std::string_view root, const InputFile& file) {
  return MakeCandidate(file, Examine(file, file.Head()), root);
}

absl::Status NothingFound(const std::string& root, const std::vector<Candidate>& files) {
  if (files.empty()) return FileError(root, "is empty, so it holds no profile");
  const auto telling = std::ranges::max_element(files, {}, [](const Candidate& file) {
    return std::pair(file.identity.recognition.match, file.file.stored_bytes() == 0);
  });
  const std::string& advice = telling->identity.recognition.advice;
  if (telling->file.name() == root) return FileError(root, advice);
  return FileError(root, fmt::format("holds no profile. {}: {}", telling->file.name(), advice));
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

class Planner {
 public:
  explicit Planner(const Limits& limits) : limits_(limits) {}

  absl::Status Add(const std::string& path) {
    if (!paths_.insert(path).second) return absl::OkStatus();
    if (IsFolder(path)) return AddFolder(path);
    const absl::StatusOr<InputFile> file = InputFile::FromPath(path, limits_);
    if (!file.ok()) return FileError(path == "-" ? "standard input" : path, file.status());
    const absl::StatusOr<std::string> head = file->Head();
    if (head.ok() && IsArchive(*head)) return AddArchive(*file);
    files_.push_back(MakeCandidate(*file, Examine(*file, head), ""));
    return absl::OkStatus();
  }

  absl::StatusOr<RunPlan> Finish() {
    DropDerivedFiles();
    RETURN_IF_ERROR(SetAsideLostRanks());
    if (files_.empty()) return absl::InvalidArgumentError("no profile was given");
    const Format* format = files_.front().identity.format;
    for (const Candidate& file : files_) {
      if (file.identity.format == format) continue;
      return FileError(
          file.file.name(),
          fmt::format("is in the format {}, but {} is in the format {}; pass one run at "
                      "a time",
                      file.identity.format->name, files_.front().file.name(), format->name));
    }
    KeepNewestCycles(files_, plan_.diagnostics);
    for (Candidate& file : files_) {
      if (plan_.parts.empty() || !format->joins_files) plan_.parts.push_back({format});
      plan_.stored_bytes += file.file.stored_bytes();
      plan_.parts.back().files.push_back(std::move(file.file));
    }
    return std::move(plan_);
  }

 private:
  absl::Status AddFolder(const std::string& folder) {
    const auto paths = ListFiles(folder);
    if (!paths.ok()) return FileError(folder, paths.status());
    std::vector<Candidate> found;
    for (const std::string& path : *paths) {
      if (const absl::StatusOr<InputFile> file = InputFile::FromPath(path, limits_); file.ok()) {
        found.push_back(FoundIn(folder, *file));
      } else {
        found.push_back(MakeCandidate(InputFile::FromBytes(path, ""),
                                      Unreadable(std::string(file.status().message())), folder));
      }
    }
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
      if (!hidden) found.push_back(FoundIn(root, file));
    }
    if (unpacked->damage.empty()) return AddNewestRun(root, found);
    const std::string damage = fmt::format("cannot be unpacked to its end ({})", unpacked->damage);
    plan_.diagnostics.push_back({Severity::kWarning, AboutFile(root, damage)});
    plan_.loss = fmt::format("{} is cut short", BaseName(root));
    return AddNewestRun(root, found).ok() ? absl::OkStatus() : FileError(root, damage);
  }

  absl::Status AddNewestRun(const std::string& root, const std::vector<Candidate>& found) {
    const std::vector<Candidate> run = ChooseRun(root, found, plan_.diagnostics);
    if (run.empty()) return NothingFound(root, found);
    files_.insert(files_.end(), run.begin(), run.end());
    // One file that is merely compressed goes by the archive's own name.
    plan_.is_set |= run.front().file.name() != root;
    return absl::OkStatus();
  }

  // A shell pattern such as `run/*` also names what viewers derived from a host's file.
  void DropDerivedFiles() {
    std::set<std::string> folders;
    for (const Candidate& file : files_) {
      const Format* format = file.identity.format;
      if (format != nullptr && format->files_are_hosts) folders.emplace(FolderOf(file.file.name()));
    }
    std::erase_if(files_, [&](const Candidate& file) {
      const std::string& name = file.file.name();
      const bool derived = name.ends_with(".trace.json.gz") || name.ends_with("_trace.json.gz") ||
                           (name.ends_with(".pb") && !name.ends_with(".xplane.pb"));
      return derived && file.identity.recognition.match != Match::kYes &&
             folders.contains(std::string(FolderOf(name)));
    });
  }

  // A named file that cannot be read ends the job, unless it is one of many ranks.
  absl::Status SetAsideLostRanks() {
    const auto unreadable = [](const Candidate& file) { return file.identity.format == nullptr; };
    std::set<std::string> patterns;
    for (const Candidate& file : files_) {
      if (!unreadable(file) && !file.identity.format->joins_files) {
        patterns.insert(WithoutNumbers(file.file.name()));
      }
    }
    for (const Candidate& file : files_) {
      if (!unreadable(file)) continue;
      const std::string& name = file.file.name();
      const std::string& cause = file.identity.recognition.advice;
      if (!patterns.contains(WithoutNumbers(name))) return FileError(name, cause);
      plan_.diagnostics.push_back({Severity::kError, AboutFile(name, cause)});
      plan_.loss = Lost(name);
    }
    std::erase_if(files_, unreadable);
    return absl::OkStatus();
  }

  Limits limits_;
  std::set<std::string> paths_;
  std::vector<Candidate> files_;
  RunPlan plan_;
};

bool HoldsNothing(const Profile& profile) {
  return profile.events.size() == 0 && profile.nodes.empty() && profile.memory.empty();
}

absl::StatusOr<std::vector<Profile>> ReadPart(const RunPart& part, int threads) {
  const std::string& name = part.files.front().name();
  ASSIGN_OR_RETURN(std::vector<Profile> profiles, part.format->read(part.files, threads));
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
    FinishTimeline(profile);
    Categorize(profile);
  }
  return profiles;
}

}  // namespace

absl::StatusOr<RunPlan> PlanRun(std::span<const std::string> paths, const Limits& limits) {
  Planner planner(limits);
  for (const std::string& path : paths) RETURN_IF_ERROR(planner.Add(path));
  return planner.Finish();
}

void NoteLostPart(size_t part, const absl::Status& cause, RunPlan& plan) {
  plan.diagnostics.push_back({Severity::kError, std::string(cause.message())});
  plan.loss = Lost(plan.parts[part].files.front().name());
}

absl::StatusOr<std::vector<Profile>> LoadPart(const RunPart& part, int threads) {
  try {
    return ReadPart(part, threads);
  } catch (const std::bad_alloc&) {
    return FileError(part.files.front().name(), kNoMemory);
  }
}

}  // namespace proflint
