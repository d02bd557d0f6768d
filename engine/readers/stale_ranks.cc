#include "engine/readers/stale_ranks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "engine/base/status.h"
#include "engine/readers/file_names.h"

namespace proflint {
namespace {

// A download or a queue of map steps can take hours, but an earlier night is another run.
constexpr int64_t kOneNightNs = int64_t{12} * 3600 * 1'000'000'000;
constexpr std::string_view kTouch = "give them one time with `touch`";

// Each gives 0 where it does not know.
using Clock = int64_t (*)(const Candidate&);
int64_t Recorded(const Candidate& file) {
  return file.identity.recognition.recorded_ns.value_or(0);
}
int64_t Named(const Candidate& file) { return file.name_time_ns.value_or(0); }
int64_t Modified(const Candidate& file) { return file.file.modified_ns(); }

std::string InWords(int64_t ns) {
  const double hours = static_cast<double>(ns) / 3600e9;
  if (hours < 1) return fmt::format("{:.0f} minutes", hours * 60);
  return hours < 48 ? fmt::format("{:.1f} hours", hours) : fmt::format("{:.0f} days", hours / 24);
}

std::string AndMore(const Candidate& file, size_t count) {
  return count == 1 ? file.name() : fmt::format("{} (and {} more)", file.name(), count - 1);
}

// `remedy` is for files that are one run after all.
absl::Status RefuseGap(std::span<const Candidate> run, Clock clock, int64_t longest_gap_ns,
                       std::string_view remedy) {
  std::vector<const Candidate*> files;
  for (const Candidate& file : run) {
    if (clock(file) > 0) files.push_back(&file);
  }
  std::ranges::stable_sort(files, {}, [&](const Candidate* file) { return clock(*file); });
  for (size_t older = 1; older < files.size(); ++older) {
    const int64_t gap_ns = clock(*files[older]) - clock(*files[older - 1]);
    if (gap_ns <= longest_gap_ns) continue;
    return absl::FailedPreconditionError(fmt::format(
        "{} is {} older than {}, so they do not look like the ranks of one run\n"
        "  help: Remove the older files, or record all ranks again. If they are one run, {}.",
        AndMore(*files[older - 1], older), InWords(gap_ns),
        AndMore(*files[older], files.size() - older), remedy));
  }
  return absl::OkStatus();
}

// Whether `file` goes with the cycle `before` rather than with `last`, which are of another rank.
bool GoesWith(const Candidate& file, const Candidate& before, const Candidate& last) {
  const auto step = StepInName(file.name()), last_step = StepInName(last.name());
  if (step && last_step) return step->value != last_step->value;
  const int64_t lag_ns = LeadNs(last, file);
  return lag_ns > kOneMomentNs && lag_ns > std::abs(LeadNs(file, before));
}

}  // namespace

absl::Status RefuseStaleRanks(std::span<const Candidate> run) {
  const auto is_rank = [](const Candidate& file) {
    const Format& format = *file.identity.format;
    return format.files_are_hosts || (file.rank() && !format.joins_files);
  };
  if (!std::ranges::all_of(run, is_rank)) return absl::OkStatus();
  RETURN_IF_ERROR(RefuseGap(run, Named, kOneRecordingNs, "take the times out of their names"));
  const bool has_better_clock = std::ranges::all_of(
      run, [](const Candidate& file) { return Named(file) > 0 || Recorded(file) > 0; });
  return RefuseGap(run, Modified, has_better_clock ? kOneNightNs : kOneRecordingNs, kTouch);
}

absl::Status RefuseRanksRecordedApart(std::span<const Candidate> run) {
  return RefuseGap(run, Recorded, kOneRecordingNs, "name the files instead of their folder");
}

absl::Status RefuseMixedCycles(std::span<const Candidate* const> run,
                               std::span<const Candidate* const> earlier) {
  std::map<std::optional<int>, std::vector<const Candidate*>> cycles;
  for (const Candidate* file : earlier) cycles[file->rank()].push_back(file);
  const auto cycle_count = [&](const Candidate* file) { return cycles[file->rank()].size(); };
  const Candidate* last = std::ranges::max(run, {}, cycle_count);
  for (const Candidate* file : run) {
    // With as many cycles as the others, it is only its host's clock that lags.
    if (cycle_count(file) == cycle_count(last)) continue;
    for (const Candidate* before : cycles[last->rank()]) {
      if (!GoesWith(*file, *before, *last)) continue;
      return absl::FailedPreconditionError(fmt::format(
          "{} is of an earlier profiling cycle than {}, so its rank did not record the last one\n"
          "  help: Name the files of a cycle that all ranks finished, or record them again.",
          file->name(), last->name()));
    }
  }
  return absl::OkStatus();
}

absl::Status RefuseStaleSnapshots(std::span<const Candidate> snapshots) {
  return RefuseGap(snapshots, Modified, kOneNightNs, kTouch);
}

}  // namespace proflint
