#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// What profilers say through the names of their files. Names only group and order files.
namespace proflint {

std::string_view FolderOf(std::string_view path);
std::string_view BaseName(std::string_view path);
bool IsFromTensorBoard(std::string_view path);
bool IsNamedAsArchive(std::string_view path);
// Less a last `.gz`, `.xz` or the like, and the `.tmp` or `.part` of an unfinished file.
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
// The last date in `path`, with or without a time of day, as its midnight in epoch ns.
std::optional<int64_t> DateInName(std::string_view path);

struct NumberInName {
  int value = 0;
  std::string rest;  // The path with `#` in its place.
};
// The last number in `path` that follows one of `words`, as in `rank3`, `Rank_3` or `rank-3`.
std::optional<NumberInName> NumberAfterWord(std::string_view path,
                                            std::initializer_list<std::string_view> words);
// The 3 of `rank3`, `worker_3` or `TP-3`.
std::optional<NumberInName> RankInName(std::string_view path);
// The 20 of `step20` or `iteration_20`.
std::optional<NumberInName> StepInName(std::string_view path);

}  // namespace proflint
