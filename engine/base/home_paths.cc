#include "engine/base/home_paths.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace proflint {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSeparators = "/\\";
// Clusters keep homes a few folders down: /mnt/nfs/u/NAME.
constexpr size_t kMostFoldersAbove = 3;
constexpr size_t kMostFolders = kMostFoldersAbove + 4;
constexpr size_t kLongestNameWithSpaces = 64;

struct Surroundings {
  std::vector<std::string> homes;  // $HOME, and where it leads. With no slash at the end.
  std::string working_folder;      // With one.
};

const Surroundings& Here() {
  static const Surroundings here = [] {
    std::error_code error;
    Surroundings found{.working_folder = fs::current_path(error).string() + '/'};
    const char* variable = std::getenv("HOME");
    const fs::path home = variable != nullptr ? variable : "";
    for (std::string path : {home.lexically_normal(), fs::canonical(home, error)}) {
      if (path.ends_with('/')) path.pop_back();
      if (path.starts_with('/')) found.homes.push_back(std::move(path));
    }
    return found;
  }();
  return here;
}

bool IsSeparator(char byte) { return byte == '/' || byte == '\\'; }

bool IsInName(char byte) {
  constexpr std::string_view kPunctuation = "/\\:;,'\"`()[]{}<>|=";
  return static_cast<uint8_t>(byte) > ' ' && kPunctuation.find(byte) == std::string_view::npos;
}

// Where the name at `start` ends. A full stop after it belongs to the sentence.
size_t EndOfName(std::string_view text, size_t start) {
  size_t end = std::find_if_not(text.begin() + start, text.end(), IsInName) - text.begin();
  if (end < text.size() && IsSeparator(text[end])) return end;
  while (end > start && text[end - 1] == '.') --end;
  return end;
}

struct Part {
  std::string_view name;
  size_t end;      // In the path.
  bool is_folder;  // More follows.
};

// The first parts of a path that starts with a separator.
std::vector<Part> PartsOf(std::string_view path) {
  std::vector<Part> parts;
  for (size_t end = 0; parts.size() < kMostFolders && (end == 0 || parts.back().is_folder);) {
    const size_t start = std::min(path.find_first_not_of(kSeparators, end), path.size());
    end = EndOfName(path, start);
    if (end == start) break;
    parts.push_back(
        {path.substr(start, end - start), end, end < path.size() && IsSeparator(path[end])});
  }
  return parts;
}

// "home", "home2", "Users", "u".
bool HoldsHomes(std::string_view folder) {
  const std::string word = absl::AsciiStrToLower(
      std::string(folder.substr(0, folder.find_last_not_of("0123456789") + 1)));
  return word == "home" || word == "homes" || word == "users" || word == "u";
}

// Of a directory service: "CORP", "ad.corp.com". Users are named "alice.li", "AB1234",
// "al@corp.com".
bool IsDomain(std::string_view name) {
  constexpr std::array kEndings = {".com", ".org",   ".net",  ".edu",      ".gov",
                                   ".lan", ".local", ".corp", ".internal", ".ac.uk"};
  if (name.size() > 1 && std::ranges::all_of(name, absl::ascii_isupper)) return true;
  return name.find('@') == std::string_view::npos &&
         std::ranges::any_of(kEndings, [&](auto end) { return name.ends_with(end); });
}

// Large sites spread their users: /home/users/NAME, /home1/01234/NAME, /home/n/NAME,
// /home/DOMAIN/NAME.
bool SpreadsHomes(std::string_view path, const Part& folder, const Part& next) {
  const std::string_view name = folder.name;
  if (name == "users") return true;
  if (!next.is_folder) return false;
  if (name.size() == 1) return next.name.starts_with(name);
  if (std::ranges::all_of(name, absl::ascii_isdigit)) return !path.starts_with("/home/");
  return IsDomain(name) && path.substr(0, folder.end - name.size()).ends_with("/home/");
}

// Windows allows "C:\Users\First Last\", which WSL shows as "/mnt/c/Users/First Last/". With no
// drive to go by, only capitals tell the name from a sentence that goes on to another path.
size_t EndOfNameWithSpaces(std::string_view path, const Part& user, bool on_drive) {
  const std::string_view rest = path.substr(user.end, kLongestNameWithSpaces);
  const auto end = std::ranges::find_if_not(
      rest, [](char byte) { return byte == ' ' || byte == '\'' || IsInName(byte); });
  const bool goes_on =
      end != rest.end() && IsSeparator(*end) && end != rest.begin() && end[-1] != ' ';
  const auto starts_small = [](char a, char b) { return a == ' ' && absl::ascii_islower(b); };
  const bool is_name = on_drive || std::adjacent_find(rest.begin(), end, starts_small) == end;
  return user.end + (goes_on && is_name ? end - rest.begin() : 0);
}

// The length of the home that an absolute path starts with, judged by its layout; or 0.
size_t UsualHome(std::string_view path, bool on_drive) {
  const std::vector<Part> parts = PartsOf(path);
  if (!parts.empty() && parts.front().name == "root" && !on_drive) return parts.front().end;
  // A project may have a folder "users" of its own.
  const std::string& project = Here().working_folder;
  const size_t project_from = path.starts_with(project) ? project.size() : path.size();
  for (size_t at = 0; at + 1 < parts.size() && at <= kMostFoldersAbove; ++at) {
    // What follows a "~" lies inside a home that is hidden already.
    if (parts[at].end > project_from || parts[at].name == ".." || parts[at].name == "~") break;
    if (!HoldsHomes(parts[at].name)) continue;
    size_t user = at + 1;
    while (user + 1 < parts.size() && SpreadsHomes(path, parts[user], parts[user + 1])) ++user;
    const bool is_file = !parts[user].is_folder && parts[user].name.find('.') != std::string::npos;
    // ONNX names a node like a path, with its type last: "/attention/u/MatMul".
    const bool is_node = absl::ascii_isupper(parts[user].name.front()) &&
                         (parts[at].name == "u" || parts[at].name == "users") && !on_drive;
    if ((at > 0 && is_file) || is_node) return 0;
    const bool allows_spaces = on_drive || parts[at].name == "Users";
    return allows_spaces ? EndOfNameWithSpaces(path, parts[user], on_drive) : parts[user].end;
  }
  return 0;
}

// A home of two folders or more is told even inside another path, as in an archive or after -I.
size_t OwnHome(std::string_view text, bool starts_path) {
  size_t length = 0;
  for (const std::string& home : Here().homes) {
    if (!starts_path && home.rfind('/') == 0) continue;
    const size_t same = std::ranges::mismatch(text, home).in1 - text.begin();
    const bool whole = same == home.size() && EndOfName(text, same) == same;
    const bool shortened = text.substr(same).starts_with("…") && same > home.rfind('/') + 1;
    if (whole || shortened) length = std::max(length, same);
  }
  return length;
}

// Whether a path can start after this text, and so is not the tail of another, of a URL, or
// of a scope such as "jit(step)/root".
bool PathCanFollow(std::string_view before) {
  if (before.empty()) return true;
  for (const std::string_view end : {"..", "\\n", "\\t"}) {
    if (before.ends_with(end)) return true;
  }
  return !absl::ascii_isalnum(before.back()) && !before.ends_with(":/") &&
         std::string_view(".~*)]").find(before.back()) == std::string_view::npos;
}

// "C:"
bool EndsWithDrive(std::string_view before) {
  return before.size() >= 2 && before.back() == ':' && absl::ascii_isalpha(before.end()[-2]) &&
         PathCanFollow(before.substr(0, before.size() - 2));
}

// Some tools name a temporary folder after the user.
std::string WithoutUserInTemporaryFolders(std::string text) {
  for (const std::string_view prefix : {"/torchinductor_", "/pytest-of-"}) {
    for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) {
      at += prefix.size();
      const std::string name = text.substr(at, EndOfName(text, at) - at);
      const bool is_folder = text[at + name.size()] == '/' || name.find('.') == std::string::npos;
      // "torchinductor_cache" is the usual choice of those who set the folder themselves.
      if (is_folder && !name.empty() && !name.starts_with("cache"))
        text.replace(at, name.size(), "USER");
    }
  }
  return text;
}

}  // namespace

std::string WithoutHome(std::string_view text) {
  std::string hidden;
  for (size_t at = 0; (at = text.find_first_of(kSeparators)) != std::string_view::npos;) {
    hidden += text.substr(0, at);
    text.remove_prefix(at);
    const bool on_drive = EndsWithDrive(hidden);
    // Of several separators, as in "file:///home", the last starts the path.
    const bool starts_path =
        on_drive || (PathCanFollow(hidden) && text.size() > 1 && !IsSeparator(text[1]));
    const size_t length =
        std::max(OwnHome(text, starts_path), starts_path ? UsualHome(text, on_drive) : 0);
    if (length > 0 && on_drive) hidden.resize(hidden.size() - 2);
    if (length > 0 && hidden.ends_with("..")) hidden += '/';
    hidden += length > 0 ? '~' : text.front();
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return WithoutUserInTemporaryFolders(std::move(hidden.append(text)));
}

bool MatchesInAnyHome(const std::string& glob, const std::string& text) {
  const auto matches = [](const std::string& pattern, const std::string& subject) {
    return pattern == subject || fnmatch(pattern.c_str(), subject.c_str(), 0) == 0;
  };
  if (matches(glob, text) || matches(WithoutHome(glob), text)) return true;
  // A glob may name a part of the home, as "alice/src/*" and "/home/*" do.
  const auto matches_in = [&](const std::string& home) {
    return matches(glob, absl::StrReplaceAll(text, {{"~", home}}));
  };
  return matches_in("/home/~") || std::ranges::any_of(Here().homes, matches_in);
}

}  // namespace proflint
