#include "engine/io/source_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/base/home_paths.h"
#include "engine/io/encoding.h"
#include "engine/io/file_state.h"

namespace proflint {
namespace {

namespace fs = std::filesystem;

// With forward slashes; empty if it cannot be a source file's.
fs::path SourcePath(const std::string& recorded) {
  constexpr size_t kLongestPath = 4096;
  if (!recorded.ends_with(".py") || recorded.size() > kLongestPath) return {};
  return fs::path(absl::StrReplaceAll(recorded, {{"\\", "/"}})).lexically_normal();
}

bool IsFromElsewhere(const fs::path& recorded) {
  return recorded.is_absolute() || *recorded.begin() == "~" || *recorded.begin() == ".." ||
         recorded.begin()->string().ends_with(':');
}

// Hidden folders hold settings with passwords, as .jupyter does, and all files lie inside `/`.
bool IsOfProject(const fs::path& inside, const fs::path& here) {
  const auto is_hidden = [](const fs::path& part) { return part.native().starts_with('.'); };
  return !inside.empty() && std::none_of(inside.begin(), inside.end(), is_hidden) &&
         (here != "/" || !inside.has_parent_path());
}

std::optional<SourceFile> ReadInside(const fs::path& path, const fs::path& recorded) {
  constexpr off_t kLargestFile = off_t{8} << 20;
  std::error_code error;
  const fs::path here = fs::canonical(".", error), real = fs::canonical(path, error);
  const fs::path inside = real.lexically_relative(here);
  struct stat status{};
  if (error || !IsOfProject(inside, here) || real.extension() != ".py" ||
      stat(real.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > kLargestFile)
    return std::nullopt;
  std::ostringstream bytes;
  bytes << std::ifstream(real, std::ios::binary).rdbuf();
  const std::string text =
      absl::StrReplaceAll(DecodeText(bytes.view()), {{"\r\n", "\n"}, {"\r", "\n"}});
  if (text.find('\0') != std::string::npos) return std::nullopt;
  const auto folder = [](const fs::path& file) {
    return fs::path(WithoutHome(file.string())).parent_path().filename();
  };
  SourceFile file{.path = inside,
                  .lines = absl::StrSplit(text, '\n'),
                  .modified_ns = EpochNanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec),
                  .is_named = fs::equivalent(recorded, real, error) ||
                              (!folder(recorded).empty() && folder(recorded) == folder(real))};
  if (file.lines.back().empty()) file.lines.pop_back();
  return file;
}

// The working folder may hold a data set, so only the start of a large folder is looked at.
std::multimap<std::string, std::string> ListSourceFiles() {
  constexpr int kDeepest = 3, kMostFolders = 500, kMostEntries = 300;
  std::multimap<std::string, std::string> paths;
  std::deque<std::pair<fs::path, int>> folders = {{".", 0}};
  for (int listed = 0; !folders.empty() && listed < kMostFolders; ++listed, folders.pop_front()) {
    const auto& [folder, depth] = folders.front();
    std::error_code error;
    fs::directory_iterator entry(folder, error);
    for (int count = 0; entry != end(entry) && count < kMostEntries; entry.increment(error)) {
      ++count;
      const std::string name = entry->path().filename();
      if (name.starts_with('.') || entry->is_symlink(error)) continue;
      if (depth > 0 && name.ends_with(".py")) paths.emplace(name, entry->path());
      if (depth < kDeepest && entry->is_directory(error)) folders.emplace_back(*entry, depth + 1);
    }
  }
  return paths;
}

}  // namespace

std::optional<SourceFile> SourceFiles::At(const std::string& recorded) {
  const fs::path whole = SourcePath(recorded);
  if (whole.empty()) return std::nullopt;
  const std::string path = "/" + whole.string();
  for (size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (auto file = ReadInside("./" + path.substr(slash + 1), whole)) return file;
  }
  return std::nullopt;
}

std::vector<SourceFile> SourceFiles::Below(const std::string& recorded) {
  constexpr size_t kMostFiles = 50;
  const fs::path whole = SourcePath(recorded);
  if (whole.empty()) return {};
  if (!paths_) paths_ = ListSourceFiles();
  const std::string ending = "/" + (IsFromElsewhere(whole) ? whole.filename() : whole).string();
  std::vector<SourceFile> files;
  const auto [first, last] = paths_->equal_range(whole.filename());
  for (const auto& [name, path] : std::ranges::subrange(first, last)) {
    if (!path.ends_with(ending)) continue;
    if (auto file = ReadInside(path, whole)) files.push_back(*std::move(file));
    if (files.size() > kMostFiles) return {};
  }
  return files;
}

}  // namespace proflint
