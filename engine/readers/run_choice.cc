#include "engine/readers/run_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <map>
#include <set>
#include <utility>

#include "engine/base/status.h"
#include "engine/io/folder.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/file_names.h"
#include "engine/readers/stale_ranks.h"

namespace proflint {
namespace {

using Files = std::vector<const Candidate*>;

std::string_view FolderAround(const Candidate& file) { return FolderOf(file.name()); }

bool Newer(const Candidate* a, const Candidate* b) {
  if (a->time_ns() != b->time_ns()) return a->time_ns() > b->time_ns();
  return NaturalLess(b->name(), a->name());
}

// Only files of the highest standing compete by their times. The others are often written beside a
// profile, and after it.
enum class Standing : uint8_t {
  kModel,
  kDoubtful,  // Such as a Chrome trace or merged ranks, which may be derived from a profile.
  kEventLog,
  kDoubtfulFromTensorBoard,
  kRecording,
};

Standing StandingOf(const Candidate& file) {
  if (file.identity.recognition.is_merged) return Standing::kDoubtful;
  if (file.identity.recognition.match == Recognition::Match::kYes) {
    return Contains(BaseName(file.name()), "tfevents") ? Standing::kEventLog : Standing::kRecording;
  }
  if (file.identity.format->joins_files) return Standing::kModel;
  return IsFromTensorBoard(file.name()) ? Standing::kDoubtfulFromTensorBoard : Standing::kDoubtful;
}

const Candidate* Newest(const Files& newest_first) {
  const Candidate* newest = newest_first.front();
  for (const Candidate* file : newest_first) {
    const auto order = StandingOf(*file) <=> StandingOf(*newest);
    if (order > 0 || (order == 0 && IsLater(*file, *newest))) newest = file;
  }
  return newest;
}

bool LiesUnder(const Candidate& file, const Candidate& outer) {
  return file.name().starts_with(std::string(FolderAround(outer)) + "/");
}

// A model is saved in a subfolder of the run that it belongs to, so the run is the outer one.
const Candidate* Outermost(const Candidate* newest, const Files& files) {
  for (const Candidate* file : files) {
    if (file->identity.format == newest->identity.format &&
        StandingOf(*file) == StandingOf(*newest) && LiesUnder(*newest, *file)) {
      newest = file;
    }
  }
  return newest;
}

bool SameJob(const Candidate& a, const Candidate& b) {
  const Recognition& first = a.identity.recognition;
  const Recognition& second = b.identity.recognition;
  if (first.rank.has_value() != second.rank.has_value() || !a.rank() || !b.rank()) return false;
  if (first.rank) return first.world_size == second.world_size;
  return WithoutNumbers(a.name()) == WithoutNumbers(b.name());
}

// The newest file of each rank. Another folder belongs to the job if it repeats no rank.
Files RanksOf(const Candidate& newest, const Files& newest_first) {
  std::vector<std::string_view> folders = {FolderAround(newest)};
  std::map<std::string_view, std::map<int, const Candidate*>> by_folder = {{folders[0], {}}};
  for (const Candidate* file : newest_first) {
    if (file->identity.format != newest.identity.format || !SameJob(*file, newest)) continue;
    if (!by_folder.contains(FolderAround(*file))) folders.push_back(FolderAround(*file));
    const Candidate*& taken = by_folder[FolderAround(*file)][*file->rank()];
    if (taken == nullptr || IsLater(*file, *taken)) taken = file;
  }
  std::map<int, const Candidate*> ranks;
  for (const std::string_view folder : folders) {
    auto& found = by_folder[folder];
    const auto repeats = [&](const auto& entry) { return ranks.contains(entry.first); };
    if (std::ranges::none_of(found, repeats)) ranks.merge(found);
  }
  Files run;
  for (const auto& [rank, file] : ranks) run.push_back(file);
  return run;
}

// People gather the files of several runs in one folder. The hosts of one run record together.
void KeepLatestSession(Files& hosts) {
  constexpr int64_t kClockSkewNs = int64_t{300} * 1'000'000'000;
  std::map<const Candidate*, Session> sessions;
  Session latest;
  for (const Candidate* file : hosts) {
    const std::optional<Session> session = file->identity.format->session(file->file);
    if (!session) continue;
    if (session->start_ns > latest.start_ns) latest = *session;
    sessions[file] = *session;
  }
  std::erase_if(hosts, [&](const Candidate* file) {
    const auto found = sessions.find(file);
    if (found == sessions.end()) return false;
    const Session& session = found->second;
    const bool one_clock = !session.host.empty() && session.host == latest.host;
    return latest.start_ns - session.stop_ns > (one_clock ? 0 : kClockSkewNs);
  });
}

Files RunOf(const Candidate* newest, const Files& newest_first) {
  const Format* format = newest->identity.format;
  if (!format->joins_files && !format->files_are_hosts) {
    return newest->rank() ? RanksOf(*newest, newest_first) : Files{newest};
  }
  if (format->joins_files) newest = Outermost(newest, newest_first);
  Files run;
  for (const Candidate* file : newest_first) {
    if (file->identity.format == format && FolderAround(*file) == FolderAround(*newest)) {
      run.push_back(file);
    }
  }
  std::ranges::sort(run, NaturalLess, [](const Candidate* file) { return file->name(); });
  if (format->session != nullptr && run.size() > 1 && !IsFromTensorBoard(newest->name())) {
    KeepLatestSession(run);
  }
  return run;
}

// Whether a tool made the doubtful `file` from the recording that `taken` is part of.
bool IsDerived(const Candidate& file, const Candidate& taken) {
  constexpr int64_t kHourNs = int64_t{3600} * 1'000'000'000;
  if (FolderAround(file) != FolderAround(taken) || StandingOf(file) >= StandingOf(taken))
    return false;
  const Format& format = *taken.identity.format;
  // TensorBoard and `proflint tfprof` write their timelines at any time.
  if (format.joins_files || (format.files_are_hosts && IsFromTensorBoard(file.name()))) return true;
  const bool is_merged = file.identity.recognition.is_merged && taken.rank() &&
                         file.name_time_ns == taken.name_time_ns;
  return (format.files_are_hosts || is_merged) && LeadNs(file, taken) <= kHourNs;
}

// Whether `file`, which is not of `run`, may be what the user means.
bool IsRival(const Candidate& file, const Files& run) {
  const auto same_rank = std::ranges::find(run, file.rank(), &Candidate::rank);
  const Candidate& taken = file.rank() && same_rank != run.end() ? **same_rank : *Newest(run);
  const Format& format = *taken.identity.format;
  const bool beside = FolderAround(file) == FolderAround(taken);
  // These were weighed when the run's files were gathered.
  if (format.files_are_hosts && beside && file.identity.format == &format) return false;
  if (format.joins_files && file.identity.format == &format && LiesUnder(file, taken)) return false;

  const Standing standing = StandingOf(file);
  if (standing == Standing::kRecording || standing == StandingOf(taken)) {
    return !IsLater(taken, file) && !IsCopy(file, taken);
  }
  return !file.identity.format->joins_files && !IsDerived(file, taken) && IsLater(file, taken);
}

Files ReadableNewestFirst(const std::vector<Candidate>& files) {
  Files readable;
  for (const Candidate& file : files) {
    if (file.identity.format != nullptr) readable.push_back(&file);
  }
  std::ranges::sort(readable, Newer);
  return readable;
}

// One line for each run, since one file of a job would be judged as that rank alone.
std::vector<std::string> NameRuns(const Files& files) {
  std::vector<std::string> names;
  std::set<std::string> jobs;
  for (const Candidate* file : files) {
    const std::string job =
        fmt::format("{}/{}/{}", FolderAround(*file), WithoutNumbers(BaseName(file->name())),
                    file->identity.recognition.world_size.value_or(0));
    if (!file->rank()) {
      names.push_back(file->name());
    } else if (jobs.insert(job).second) {
      names.push_back(file->name() + " and any other ranks of its job");
    }
  }
  return names;
}

// Equal for files that are not two ranks, but two recordings of one. A profiler that is left to
// name them adds the time.
struct Process {
  std::string name;
  std::string after_time;  // As in TIME_gpu1. It tells ranks apart only within one moment.
};

Process ProcessOf(const Candidate& file) {
  const Format& format = *file.identity.format;
  if (!format.has_ranks) return {};
  if (const auto rank = file.identity.recognition.rank) return {fmt::format("rank {}", *rank)};
  const bool by_time = !format.joins_files && !format.files_are_hosts && !file.name_rank;
  const std::string_view name = BaseName(file.name());
  if (!by_time || !TimeInName(name)) return {"file " + file.name()};
  auto [before, after] = AroundTime(name);
  // A recording may have been compressed since.
  after = WithoutPacking(after);
  const bool counts_cycles = ContainsAny(after, {"step", "iter", "epoch"});
  return {fmt::format("timed {}/{}", FolderAround(file), before),
          std::string(counts_cycles ? "" : after)};
}

}  // namespace

absl::StatusOr<ChosenRun> ChooseRun(const std::string& root, const std::vector<Candidate>& files) {
  const Files readable = ReadableNewestFirst(files);
  if (readable.empty()) return ChosenRun();
  const Candidate* newest = Newest(readable);
  const Files run = RunOf(newest, readable);

  ChosenRun chosen;
  const std::set<const Candidate*> members(run.begin(), run.end());
  Files rivals = {run.front()};
  Files earlier_cycles;
  for (const Candidate* file : readable) {
    if (members.contains(file)) continue;
    chosen.passed_over += StandingOf(*file) == StandingOf(*newest);
    if (IsRival(*file, run)) rivals.push_back(file);
    if (SameJob(*file, *newest)) earlier_cycles.push_back(file);
  }
  if (rivals.size() > 1) {
    return Ambiguous(root, "holds several runs, and their times do not tell which is meant",
                     NameRuns(rivals));
  }
  RETURN_IF_ERROR(RefuseMixedCycles(run, earlier_cycles));
  for (const Candidate* file : run) chosen.files.push_back(*file);
  return chosen;
}

std::vector<std::vector<std::string>> SplitIntoRuns(const std::vector<Candidate>& files) {
  std::vector<std::vector<std::string>> runs;
  for (Files rest = ReadableNewestFirst(files); !rest.empty();) {
    const Candidate* newest = Newest(rest);
    const Files run = RunOf(newest, rest);
    std::vector<std::string>& names = *runs.emplace(runs.begin());
    for (const Candidate* file : run) names.push_back(file->name());
    std::erase_if(rest, [&](const Candidate* file) {
      return std::ranges::count(run, file) > 0 || IsDerived(*file, *newest);
    });
  }
  return runs;
}

absl::Status Ambiguous(const std::string& root, std::string_view why,
                       std::span<const std::string> names) {
  constexpr size_t kMostListed = 8;
  std::string message = fmt::format("{}\n  help: {} the one that you mean:", why,
                                    IsFolder(root) ? "Pass" : "Unpack the archive, and pass");
  for (const std::string& name : names.first(std::min(names.size(), kMostListed))) {
    message += "\n    " + name;
  }
  if (names.size() > kMostListed) {
    message += fmt::format("\n    and {} more", names.size() - kMostListed);
  }
  return absl::FailedPreconditionError(AboutFile(root, message));
}

void KeepNewestCycles(std::vector<Candidate>& files, std::vector<Diagnostic>& diagnostics) {
  constexpr int64_t kMinuteNs = int64_t{60} * 1'000'000'000;
  std::map<std::string, Files> by_process;
  for (const Candidate& file : files) by_process[ProcessOf(file).name].push_back(&file);
  std::set<const Candidate*> newest;
  for (auto& [name, recordings] : by_process) {
    std::ranges::stable_sort(recordings, Newer);
    const auto latest = std::ranges::find(recordings, Newest(recordings));
    std::rotate(recordings.begin(), latest, latest + 1);
    std::set<std::string> seen;
    for (const Candidate* file : recordings) {
      if (file->time_ns() < recordings.front()->time_ns() - kMinuteNs) break;
      if (seen.insert(ProcessOf(*file).after_time).second) newest.insert(file);
    }
  }
  std::vector<Candidate> kept;
  for (const Candidate& file : files) {
    if (newest.contains(&file)) kept.push_back(file);
  }
  std::ranges::stable_sort(kept, {}, [](const Candidate& file) {
    return file.identity.recognition.rank.value_or(INT_MAX);
  });
  if (kept.size() < files.size()) {
    diagnostics.push_back(
        {Severity::kNote,
         fmt::format("Several files are recordings of one process; took the newest, {}{}, and "
                     "passed over {}.",
                     kept.front().name(), kept.size() > 1 ? " and those of the others" : "",
                     files.size() - kept.size())});
  }
  files = std::move(kept);
}

}  // namespace proflint
