#include "engine/io/folder.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <memory>
#include <set>
#include <utility>

#include "engine/base/status.h"
#include "engine/io/descriptor.h"

namespace proflint {
namespace {

absl::StatusOr<std::vector<std::string>> VisibleEntries(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing) return LastSystemError();
  const std::string prefix = folder.ends_with('/') ? folder : folder + "/";
  std::vector<std::string> paths;
  while (const dirent* entry = readdir(listing.get())) {
    if (entry->d_name[0] != '.') paths.push_back(prefix + entry->d_name);
  }
  std::ranges::sort(paths);
  return paths;
}

bool IsOwnOutput(const std::string& path) {
  struct stat file = {}, output = {};
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         file.st_size == 0 && file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

bool LiesIn(const std::string& path, const std::string& folder) {
  return path.starts_with(folder.ends_with('/') ? folder : folder + "/");
}

}  // namespace

bool IsFolder(const std::string& path) {
  struct stat facts = {};
  return path != "-" && stat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode);
}

absl::StatusOr<std::vector<std::string>> ListFiles(const std::string& folder) {
  struct stat facts = {};
  if (stat(folder.c_str(), &facts) != 0) return LastSystemError();
  std::set<std::pair<dev_t, ino_t>> seen = {{facts.st_dev, facts.st_ino}};
  std::vector<std::string> files;
  for (std::deque<std::string> pending = {folder}; !pending.empty(); pending.pop_front()) {
    const auto entries = VisibleEntries(pending.front());
    if (!entries.ok() && pending.front() == folder) return entries.status();
    if (!entries.ok()) continue;
    for (const std::string& path : *entries) {
      if (stat(path.c_str(), &facts) != 0) continue;
      if (S_ISREG(facts.st_mode)) files.push_back(path);
      if (S_ISDIR(facts.st_mode) && seen.emplace(facts.st_dev, facts.st_ino).second) {
        pending.push_back(path);
      }
    }
  }
  std::ranges::sort(files);
  return files;
}

absl::StatusOr<std::vector<std::string>> ListRunFiles(const std::string& folder,
                                                      std::span<const std::string> other_runs) {
  ASSIGN_OR_RETURN(std::vector<std::string> files, ListFiles(folder));
  std::erase_if(files, IsOwnOutput);
  const std::string top = ResolvedPath(folder);
  const size_t all = files.size();
  for (const std::string& other_run : other_runs) {
    const std::string other = ResolvedPath(other_run);
    if (!LiesIn(other, top)) continue;
    std::erase_if(files, [&](const std::string& file) {
      const std::string path = ResolvedPath(file);
      return path == other || LiesIn(path, other);
    });
  }
  if (!files.empty() || all == 0) return files;
  return absl::InvalidArgumentError(
      "holds only the run that it is to be compared with; pass another run");
}

std::string ResolvedPath(const std::string& path) {
  std::error_code error;
  const std::string resolved = std::filesystem::weakly_canonical(path, error);
  return error ? path : resolved;
}

}  // namespace proflint
