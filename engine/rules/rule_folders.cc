#include "engine/rules/rule_folders.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "absl/strings/ascii.h"
#include "engine/io/encoding.h"
#include "engine/io/folder.h"
#include "engine/rules/config.h"

namespace proflint {

namespace fs = std::filesystem;

absl::StatusOr<std::vector<FoundYaml>> FindRuleFiles(const std::string& path) {
  if (!IsFolder(path)) return std::vector<FoundYaml>{{path}};
  std::vector<FoundYaml> files;
  std::error_code error;
  std::set<fs::path> folders = {fs::canonical(path, error)};
  fs::path last = path;
  for (fs::recursive_directory_iterator entry(path, fs::directory_options::follow_directory_symlink,
                                              error);
       !error && entry != fs::end(entry); entry.increment(error)) {
    last = entry->path();
    const bool hidden = last.filename().string().starts_with('.');
    const std::string ending = absl::AsciiStrToLower(last.extension().string());
    if (IsFolder(last)) {
      if (hidden || !folders.insert(fs::canonical(last, error)).second) {
        entry.disable_recursion_pending();
      }
    } else if (!hidden && !IsConfigFileName(last.string()) &&
               (ending == ".yaml" || ending == ".yml")) {
      files.push_back({last, entry.depth() > 0});
    }
  }
  if (error) return ErrorWithHelp(fmt::format("{}: {}", last.string(), error.message()), "");
  std::ranges::sort(files, {}, &FoundYaml::path);
  return files;
}

bool LooksLikeRules(const YamlFile& file) {
  return std::ranges::any_of(file.documents, [](auto* map) { return map->Find("rules"); }) ||
         std::ranges::any_of(file.nodes, [](auto& map) { return map.Find("checker"); });
}

bool MentionsRules(std::string_view bytes) {
  const std::string text = "\n" + DecodeText(bytes);
  return std::ranges::any_of(
      std::array{"\nrules", "\"rules\"", "checker:", "\"checker\""},
      [&](const char* sign) { return text.find(sign) != std::string::npos; });
}

}  // namespace proflint
