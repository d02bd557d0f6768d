#include "engine/readers/candidate.h"

#include <algorithm>
#include <bit>
#include <map>
#include <new>
#include <set>
#include <utility>

#include "engine/base/text.h"
#include "engine/io/archive.h"
#include "engine/model/marked_trace.h"
#include "engine/readers/file_names.h"
#include "engine/readers/json/chrome_trace.h"
#include "engine/readers/json/json_walker.h"

namespace proflint {
namespace {

// A date in a name is in an unknown time zone.
constexpr int64_t kDayNs = int64_t{86'400} * 1'000'000'000;

Identity Unreadable(std::string_view advice, bool is_recording) {
  return {.recognition = {.match = Recognition::Match::kUnreadable,
                          .advice = std::string(advice),
                          .is_recording = is_recording}};
}

Identity IdentityOf(const InputFile& file, const absl::StatusOr<std::string>& head) {
  if (!head.ok()) return Unreadable(std::string(head.status().message()), false);
  if (IsArchive(*head)) return Unreadable("is an archive; to read it, pass it by itself", false);
  try {
    return Identify(file, *head);
  } catch (const std::bad_alloc&) {
    return Unreadable("there is not enough memory to read it", true);
  }
}

bool IsWholeJson(std::string_view head) {
  if (JsonOpening(head) == '\0') return false;
  if (head.size() == InputFile::kHeadBytes) return true;
  // The walker takes a value only if something follows it.
  const std::string text = std::string(head) + ",";
  JsonWalker walker(ScannedTokens(text, 0, ScannedTokens::Quotes::kTrusted), Limits().max_depth);
  JsonValue value;
  walker.Advance();
  return walker.Value(value) || !walker.tokens().ran_out();
}

// As in a sweep over `lora_rank8` and `lora_rank16`.
bool AreSizes(const std::set<int>& numbers) {
  const auto is_power_of_two = [](unsigned number) { return std::has_single_bit(number); };
  return *numbers.rbegin() > 2 && std::ranges::all_of(numbers, is_power_of_two);
}

// One may be only the start of its file, as are those that are fetched to plan a remote run.
bool AgreeAsFarAsBothGo(const InputFile& a, const InputFile& b) {
  const auto first = a.Open(), second = b.Open();
  if (!first.ok() || !second.ok()) return false;
  std::string one(InputFile::kHeadBytes, '\0'), other = one;
  while (true) {
    const size_t size =
        std::min((*first)->Read(one).value_or(0), (*second)->Read(other).value_or(0));
    if (one.compare(0, size, other, 0, size) != 0) return false;
    if (size < one.size()) return true;
  }
}

bool CountsOn(const std::optional<NumberInName>& a, const std::optional<NumberInName>& b) {
  return a && b && a->rest == b->rest && a->value > b->value;
}

// Most numbers in names are sizes, devices or process ids, and tell no order.
bool IsLaterCycle(const Candidate& a, const Candidate& b) {
  if (a.rank() != b.rank()) return false;
  if (CountsOn(StepInName(a.name()), StepInName(b.name()))) return true;
  // PyTorch's tutorial writes trace_10.json and trace_20.json, at least a step apart.
  constexpr int64_t kShortestCycleNs = 10'000'000;
  return a.file.modified_ns() - b.file.modified_ns() > kShortestCycleNs &&
         CountsOn(NumberAfterWord(a.name(), {"trace", "profile"}),
                  NumberAfterWord(b.name(), {"trace", "profile"}));
}

}  // namespace

std::optional<int> Candidate::rank() const {
  return identity.recognition.rank ? identity.recognition.rank : name_rank;
}

Candidate Examine(InputFile file, const absl::StatusOr<std::string>& head, std::string_view root) {
  Identity identity = IdentityOf(file, head);
  Candidate candidate = {std::move(file), std::move(identity)};
  const std::string_view name = candidate.name();
  const std::string_view inner = root.empty() ? BaseName(name) : name.substr(root.size());
  candidate.name_time_ns = TimeInName(inner);
  candidate.name_date_ns = DateInName(inner);
  if (const auto rank = RankInName(inner)) candidate.name_rank = rank->value;
  if (!head.ok()) return candidate;
  candidate.head_hash = StableHash(*head);
  candidate.is_archive = IsArchive(*head);
  candidate.is_snapshot = head->starts_with(kSnapshotMagic);
  candidate.is_marked_trace = head->starts_with(kMarkedTraceStart);
  candidate.is_whole_json = IsWholeJson(*head);
  return candidate;
}

void SettleNameRanks(std::span<Candidate> files) {
  const auto pattern = [](const Candidate& file) {
    return WithoutNumbers(WithoutPacking(file.name()));
  };
  std::map<std::string, std::set<int>> numbers;
  for (const Candidate& file : files) {
    if (file.name_rank) numbers[pattern(file)].insert(*file.name_rank);
  }
  std::erase_if(numbers,
                [](const auto& like) { return like.second.size() == 1 || AreSizes(like.second); });
  for (Candidate& file : files) {
    if (!numbers.contains(pattern(file))) file.name_rank.reset();
  }
}

void FindMergedFiles(std::span<Candidate> files) {
  std::map<std::string_view, std::map<int, std::vector<Candidate*>>> folders;
  for (Candidate& file : files) {
    const std::optional<int> rank = file.identity.recognition.rank;
    if (rank && file.identity.format != nullptr)
      folders[FolderOf(file.name())][*rank].push_back(&file);
  }
  const auto count = [](const auto& rank) { return rank.second.size(); };
  for (const auto& [folder, ranks] : folders) {
    const auto [fewest, most] = std::ranges::minmax_element(ranks, {}, count);
    if (count(*most) == count(*fewest)) continue;
    Candidate& largest = *std::ranges::max(
        most->second, {}, [](const Candidate* each) { return each->file.stored_bytes(); });
    try {
      const auto profiles = largest.identity.format->read({&largest.file, 1}, 1);
      if (!profiles.ok() || profiles->size() < 2) continue;
    } catch (const std::bad_alloc&) {
      continue;  // Reading it in earnest says so.
    }
    Recognition& found = largest.identity.recognition;
    found = {.match = found.match, .recorded_ns = found.recorded_ns, .is_merged = true};
  }
}

bool IsCopy(const Candidate& a, const Candidate& b) {
  const std::optional<uint64_t>& fingerprint = a.identity.recognition.fingerprint;
  if (fingerprint) return fingerprint == b.identity.recognition.fingerprint;
  return a.head_hash == b.head_hash && AgreeAsFarAsBothGo(a.file, b.file);
}

// Copying changes the file system's times, so the content is asked first, and then the names.
bool IsLater(const Candidate& a, const Candidate& b) {
  const std::optional<int64_t>& recorded_a = a.identity.recognition.recorded_ns;
  const std::optional<int64_t>& recorded_b = b.identity.recognition.recorded_ns;
  if (recorded_a && recorded_b && std::abs(*recorded_a - *recorded_b) > kOneMomentNs) {
    return recorded_a > recorded_b;
  }
  if (a.name_time_ns && b.name_time_ns) {
    if (a.name_time_ns != b.name_time_ns) return a.name_time_ns > b.name_time_ns;
  } else if (a.name_time_ns && *a.name_time_ns + kDayNs < b.file.modified_ns()) {
    return false;
  }
  // A bare date may be a model's version, so it does not overrule the file system.
  const bool dates_differ = a.name_date_ns && b.name_date_ns && a.name_date_ns != b.name_date_ns;
  if (dates_differ && a.name_date_ns < b.name_date_ns) return false;
  const int64_t lead_ns = a.file.modified_ns() - b.file.modified_ns();
  const bool known = a.file.modified_ns() != 0 && b.file.modified_ns() != 0;
  if (known && std::abs(lead_ns) > kOneMomentNs) return lead_ns > 0;
  return dates_differ || IsLaterCycle(a, b);
}

int64_t LeadNs(const Candidate& a, const Candidate& b) {
  return a.name_time_ns && b.name_time_ns ? *a.name_time_ns - *b.name_time_ns
                                          : a.file.modified_ns() - b.file.modified_ns();
}

}  // namespace proflint
