#include "engine/readers/pytorch/pytorch_format.h"

#include "engine/base/status.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/json/chrome_trace.h"
#include "engine/readers/pytorch/trace_builder.h"

namespace proflint {
namespace {

bool HasMarkOfPyTorch(std::string_view text) {
  const bool has_list = Contains(text, "\"traceEvents\"");
  if (has_list && Contains(text, "\"schemaVersion\"")) return true;
  return (has_list || Contains(text, "\"ph\"")) &&
         ContainsAny(text, {"\"aten::", "\"External id\"", "\"external id\"", "\"cpu_op\"",
                            "\"cuda_runtime\"", "\"python_function\"", "\"user_annotation\"",
                            "\"CPU functions\"", "\"ProfilerStep#", "\"PyTorch Profiler",
                            "\"baseTimeNanoseconds\""});
}

// A user's own metadata can come first, and be large.
bool HasMarkAfterHeader(const InputFile& file) {
  constexpr size_t kStride = size_t{1} << 20, kOverlap = size_t{64} << 10, kMostStrides = 64;
  const absl::StatusOr<std::unique_ptr<ByteStream>> stream = file.Open();
  if (!stream.ok()) return false;
  std::string window(kOverlap + kStride, ' ');
  for (size_t stride = 0; stride < kMostStrides; ++stride) {
    const size_t read = (*stream)->Read(std::span(window).subspan(kOverlap)).value_or(0);
    const std::string_view text(window.data(), kOverlap + read);
    if (HasMarkOfPyTorch(text)) return true;
    if (read < kStride || Contains(text, "\"ph\"")) return false;
    window.replace(0, kOverlap, window, kStride, kOverlap);
  }
  return false;
}

// The head can end anywhere, so it is searched and not parsed.
JsonValue NumberIn(std::string_view head, std::string_view quoted_key, std::string_view after) {
  const size_t key = head.find(quoted_key, head.find(after));
  const size_t start = head.find_first_not_of(": \t\r\n", key + quoted_key.size());
  const size_t end = head.find_first_of(",} \t\r\n", start);
  if (key == std::string_view::npos || end == std::string_view::npos) return {};
  return JsonValue(head.substr(start, end - start));
}

// Some versions count from the machine's start, or put their base after the events.
std::optional<int64_t> RecordedNs(std::string_view head) {
  constexpr int64_t kYear2017Ns = 1'483'228'800'000'000'000, kLatestNs = int64_t{1} << 62;
  const int64_t base_ns = NumberIn(head, "\"baseTimeNanoseconds\"", "").Int().value_or(0);
  const int64_t first_ns = NumberIn(head, "\"ts\"", "\"ph\"").MicrosAsNanos().value_or(0);
  if (base_ns < 0 || first_ns <= 0 || std::max(base_ns, first_ns) >= kLatestNs) return std::nullopt;
  return base_ns + first_ns > kYear2017Ns ? std::optional(base_ns + first_ns) : std::nullopt;
}

// SGLang's merged trace keeps the header of rank 0, and labels each process with its rank.
bool IsMerged(std::string_view head) { return Contains(head, "\"[TP0"); }

Recognition Recognize(const InputFile& file, std::string_view head) {
  const char opening = JsonOpening(head);
  if (opening == '\0') return {};
  const bool events_come_later = opening == '{' && !Contains(head, "\"ph\"");
  if (!HasMarkOfPyTorch(head) && !(events_come_later && HasMarkAfterHeader(file))) return {};
  if (IsMerged(head)) {
    return {.match = Recognition::Match::kYes, .recorded_ns = RecordedNs(head), .is_merged = true};
  }
  return {.match = Recognition::Match::kYes,
          .rank = SmallCount(NumberIn(head, "\"rank\"", "\"distributedInfo\"")),
          .world_size = SmallCount(NumberIn(head, "\"world_size\"", "\"distributedInfo\"")),
          .recorded_ns = RecordedNs(head)};
}

absl::StatusOr<std::vector<Profile>> Read(std::span<const InputFile> files, int threads) {
  std::vector<Profile> profiles(1);
  Profile& profile = profiles.front();
  profile.format = profile.framework = "pytorch";
  profile.source = files.front().name();
  TraceBuilder builder(profile);
  const ChromeTraceOptions options = {
      .on_event = [&](const TraceEvent& event) { builder.AddEvent(event); },
      .on_header = [&](const JsonMember& member) { builder.AddHeader(member); },
      .phases = "XBEiIM",
      .threads = threads};
  ASSIGN_OR_RETURN(const TraceDamage damage, ReadChromeTrace(files.front(), options));
  builder.Finish(damage);
  if (IsMerged(files.front().Head().value_or(""))) profile.rank.reset();
  return profiles;
}

}  // namespace

const Format kPyTorchFormat = {.name = "pytorch", .recognize = Recognize, .read = Read};

}  // namespace proflint
