#include "engine/report/anchors.h"

#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <numeric>

#include "absl/strings/str_replace.h"
#include "engine/base/home_paths.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

bool IsAbsolute(std::string_view path) { return path.starts_with('/') || path.starts_with('~'); }

// Of a path whose home is hidden.
std::string Relative(std::string_view path) {
  std::array<char, PATH_MAX> buffer{};
  if (getcwd(buffer.data(), buffer.size()) != nullptr) {
    const std::string folder = WithoutHome(std::string(buffer.data()) + "/");
    if (path.starts_with(folder)) path.remove_prefix(folder.size());
  }
  while (path.starts_with("./")) path.remove_prefix(2);
  return path.empty() ? "." : Printable(path);
}

// PyTorch records a script's path from its own folder, which a CI system cannot place. So a file
// that is not here is looked for a few folders down, and taken if it is the only one.
std::string InCheckout(const std::string& path) {
  constexpr int kDeepest = 3;
  if (IsAbsolute(path) || path.find_first_of("*?[\\") != std::string::npos ||
      access(path.c_str(), F_OK) == 0)
    return path;
  std::string pattern = path;
  for (int depth = 0; depth < kDeepest; ++depth) {
    pattern.insert(0, "*/");
    glob_t matches{};
    const size_t count =
        glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches) == 0 ? matches.gl_pathc : 0;
    std::string found = count == 1 ? Printable(matches.gl_pathv[0]) : path;
    globfree(&matches);
    if (count > 0) return found;
  }
  return path;
}

// Runners check out to different folders, and a subject may name its file.
std::string SubjectInCheckout(const Finding& finding) {
  const std::string file = finding.location ? finding.location->file : "";
  return IsAbsolute(file) ? absl::StrReplaceAll(finding.subject, {{file, Relative(file)}})
                          : finding.subject;
}

// "train.py:42" and "train.py(42): main" change with every edit above them.
std::string WithoutLine(const std::string& subject, int line) {
  return absl::StrReplaceAll(subject,
                             {{fmt::format(":{}", line), ""}, {fmt::format("({})", line), ""}});
}

// Findings that would share a hash are numbered down their file, since their ranking changes.
void AddLineHashes(std::span<const Finding> findings, std::vector<Anchor>& anchors) {
  std::vector<size_t> order(anchors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t at) { return anchors[at].line; });
  std::map<uint64_t, int> seen;
  for (const size_t at : order) {
    const Finding& finding = findings[at];
    const int line = finding.location ? finding.location->line : 0;
    const std::string subject = SubjectInCheckout(finding);
    const uint64_t hash =
        StableHash(finding.rule + '\n' + (line > 0 ? WithoutLine(subject, line) : subject));
    anchors[at].line_hash = fmt::format("{:016x}:{}", hash, ++seen[hash]);
  }
}

}  // namespace

std::vector<Anchor> AnchorsOf(const Report& report) {
  std::vector<Anchor> anchors;
  std::map<uint64_t, int> seen;
  std::map<std::string, std::string> paths;
  for (const Finding& finding : report.advice.findings) {
    const bool in_source = finding.location && !finding.location->file.empty();
    std::string& path = paths[in_source ? finding.location->file : ""];
    if (path.empty())
      path = in_source ? InCheckout(Relative(finding.location->file)) : Relative(report.job.source);
    const uint64_t hash = StableHash(finding.rule + '\n' + SubjectInCheckout(finding));
    const int earlier = seen[hash]++;
    anchors.push_back({
        .path = path,
        .line = in_source ? std::max(finding.location->line, 1) : 1,
        .in_source = in_source,
        .fingerprint =
            fmt::format("{:016x}{}", hash, earlier > 0 ? fmt::format(":{}", earlier) : ""),
    });
  }
  AddLineHashes(report.advice.findings, anchors);
  return anchors;
}

}  // namespace proflint
