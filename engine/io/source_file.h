#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace proflint {

struct SourceFile {
  std::string path;  // From the working folder.
  std::vector<std::string> lines;
  int64_t modified_ns = 0;  // Since the epoch.
  // The recorded path leads to it, or has its folder's name too. Otherwise only its own name fits.
  bool is_named = false;
};

// Finds the Python file that a profile calls `recorded`, which may be its path on another machine.
// A profile can name any file, so none outside the working folder is read, nor a hidden one.
class SourceFiles {
 public:
  // The one whose path from the working folder is the longest end of `recorded`.
  static std::optional<SourceFile> At(const std::string& recorded);
  // Those a few folders down, as PyTorch records a path from the script's own folder.
  std::vector<SourceFile> Below(const std::string& recorded);

 private:
  std::optional<std::multimap<std::string, std::string>> paths_;  // By name; listed on first use.
};

}  // namespace proflint
