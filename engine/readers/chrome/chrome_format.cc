#include "engine/readers/chrome/chrome_format.h"

#include "engine/base/status.h"
#include "engine/readers/chrome/trace_collector.h"
#include "engine/readers/common/messages.h"

namespace proflint {
namespace {

using Match = Recognition::Match;

// Files that people take for a trace because a profiler wrote them.
std::string_view WhatElseItIs(std::string_view head) {
  const auto has = [&](std::string_view text) { return Contains(head, text); };
  if (JsonOpening(head) == '{' && has("\"schema\"") && has("\"nodes\"")) {
    return "is a PyTorch execution trace, which has no times; pass the file that "
           "export_chrome_trace() writes";
  }
  if (JsonOpening(head) == '{' && has("speedscope")) {
    return "is a speedscope profile; record a Chrome trace instead, as with `py-spy record "
           "--format chrometrace`";
  }
  if (head.starts_with('\n') && ContainsAny(head, {"track_event", "perfetto"})) {
    return "is a Perfetto trace; convert it with `traceconv json`, or pass the file that your "
           "framework's profiler wrote";
  }
  return {};
}

// Never sure, so that any format that knows the producer comes first.
Recognition Recognize(const InputFile& /*file*/, std::string_view head) {
  const bool has_events = Contains(head, "\"ph\"") && Contains(head, "\"ts\"");
  if (JsonOpening(head) != '\0' && (has_events || Contains(head, "\"traceEvents\""))) {
    return {Match::kMaybe};
  }
  const std::string_view advice = WhatElseItIs(head);
  return {advice.empty() ? Match::kNo : Match::kUnreadable, std::string(advice)};
}

absl::StatusOr<std::vector<Profile>> Read(std::span<const InputFile> files, int threads) {
  std::vector<Profile> profiles(1);
  Profile& profile = profiles.front();
  profile.format = "chrome";
  profile.source = files.front().name();
  TraceCollector collector(profile);
  const ChromeTraceOptions options = {
      .on_event = [&](const TraceEvent& event) { collector.AddEvent(event); },
      .phases = TraceCollector::kPhases,
      .threads = threads};
  ASSIGN_OR_RETURN(const TraceDamage damage, ReadChromeTrace(files.front(), options));
  collector.Finish();
  if (profile.events.size() == 0) {
    return FileError(profile.source,
                     std::string("is a Chrome trace with no event that has a start and an end") +
                         (damage.cut_off ? "; it is cut off" : ""));
  }
  damage.ReportTo(profile);
  return profiles;
}

}  // namespace

const Format kChromeFormat = {.name = "chrome", .recognize = Recognize, .read = Read};

}  // namespace proflint
