#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// What profilers say through the names of their files. Names only group and order files.
namespace proflint {

std::string_view FolderOf(std::string_view path);
std::string_view BaseName(std::string_view path);
bool IsFromTensorBoard(std::string_view path);
// Less a last `.gz`, `.xz` or the like.
std::string_view WithoutPacking(std::string_view path);
// `.json` of `trace.json.gz`, and `.xplane.pb` whole; or empty. The stem is the path before it.
std::string_view ExtensionOf(std::string_view path);
std::string_view StemOf(std::string_view path);

// Orders runs of digits by value: rank2 before rank10.
bool NaturalLess(std::string_view a, std::string_view b);
// With one `#` for each run of digits, so that a job's files come out alike.
std::string WithoutNumbers(std::string_view name);

// The last time written in `path`, as 2025_03_01_10_00_00 or as an epoch count, in epoch ns.
std::optional<int64_t> TimeInName(std::string_view path);
// What stands before the first such time, and after it and its fraction of a second. With no time,
// the name and nothing.
std::pair<std::string_view, std::string_view> AroundTime(std::string_view name);
// The 3 of `rank3`, `worker_3` or `TP-3`; the last such number in `path`.
std::optional<int> RankInName(std::string_view path);

}  // namespace proflint
