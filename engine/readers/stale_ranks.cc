#include "engine/readers/stale_ranks.h"

#include <fmt/core.h>

#include <algorithm>

namespace proflint {
namespace {

std::string HoursOrDays(int64_t ns) {
  const double hours = static_cast<double>(ns) / 3600e9;
  return hours < 48 ? fmt::format("{:.1f} hours", hours) : fmt::format("{:.0f} days", hours / 24);
}

std::string AndMore(const DatedFile& file, size_t count) {
  return count == 1 ? file.name : fmt::format("{} (and {} more)", file.name, count - 1);
}

}  // namespace

absl::Status RefuseStaleRanks(std::vector<DatedFile> files, int64_t longest_gap_ns,
                              std::string_view remedy) {
  std::erase_if(files, [](const DatedFile& file) { return file.time_ns <= 0; });
  std::ranges::stable_sort(files, {}, &DatedFile::time_ns);
  for (size_t older = 1; older < files.size(); ++older) {
    const int64_t gap_ns = files[older].time_ns - files[older - 1].time_ns;
    if (gap_ns <= longest_gap_ns) continue;
    return absl::FailedPreconditionError(fmt::format(
        "{} is {} older than {}, so they do not look like the ranks of one run\n"
        "  help: Remove the older files, or record all ranks again. If they are one run, {}.",
        AndMore(files[older - 1], older), HoursOrDays(gap_ns),
        AndMore(files[older], files.size() - older), remedy));
  }
  return absl::OkStatus();
}

}  // namespace proflint
