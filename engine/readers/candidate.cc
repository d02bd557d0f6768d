#include "engine/readers/candidate.h"

#include <new>
#include <utility>

#include "engine/io/archive.h"
#include "engine/model/text.h"
#include "engine/readers/file_names.h"
#include "engine/readers/json/chrome_trace.h"
#include "engine/readers/json/json_walker.h"

namespace proflint {
namespace {

constexpr int64_t kSecondNs = 1'000'000'000;
constexpr int64_t kOneCopyNs = 5 * kSecondNs;
// A date in a name is in an unknown time zone.
constexpr int64_t kDayNs = 86'400 * kSecondNs;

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

// As trace_20.json follows trace_10.json.
bool HasHigherNumber(const Candidate& a, const Candidate& b) {
  return a.rank() == b.rank() && WithoutNumbers(a.name()) == WithoutNumbers(b.name()) &&
         NaturalLess(b.name(), a.name());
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
  candidate.name_rank = RankInName(inner);
  if (!head.ok()) return candidate;
  candidate.head_hash = StableHash(*head);
  candidate.is_archive = IsArchive(*head);
  candidate.is_whole_json = IsWholeJson(*head);
  return candidate;
}

bool IsLater(const Candidate& a, const Candidate& b) {
  // Copying changes the file system's times, so a time in the name is the better one.
  if (a.name_time_ns && b.name_time_ns) {
    if (a.name_time_ns != b.name_time_ns) return a.name_time_ns > b.name_time_ns;
    // Ranks come before the file that was merged from them.
    if (a.rank().has_value() != b.rank().has_value()) return a.rank().has_value();
  } else if (a.name_time_ns && *a.name_time_ns + kDayNs < b.file.modified_ns()) {
    return false;
  }
  // An old file that was checked out or downloaded lately only looks new.
  const std::optional<int64_t>& recorded_ns = a.identity.recognition.recorded_ns;
  if (recorded_ns && recorded_ns < b.identity.recognition.recorded_ns) return false;
  const int64_t lead_ns = a.file.modified_ns() - b.file.modified_ns();
  const bool known = a.file.modified_ns() != 0 && b.file.modified_ns() != 0;
  return known && std::abs(lead_ns) > kOneCopyNs ? lead_ns > 0 : HasHigherNumber(a, b);
}

int64_t LeadNs(const Candidate& a, const Candidate& b) {
  return a.name_time_ns && b.name_time_ns ? *a.name_time_ns - *b.name_time_ns
                                          : a.file.modified_ns() - b.file.modified_ns();
}

}  // namespace proflint
