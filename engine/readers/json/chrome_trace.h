#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/io/input_file.h"
#include "engine/model/profile.h"
#include "engine/readers/json/json_value.h"

namespace proflint {

// About 104 days.
inline constexpr int64_t kLongestEventNs = int64_t{1} << 53;

// One event of a Chrome trace. It borrows from a buffer that is reused once the callback returns.
struct TraceEvent {
  char phase = 0;  // `ph`
  JsonValue category, name, pid, tid, id;
  // Empty if missing, or so far out that sums could overflow. A length can be negative.
  std::optional<int64_t> start_ns, dur_ns;
  std::span<const JsonMember> args;

  JsonValue Arg(std::string_view key) const;
};

struct ChromeTraceOptions {
  // Gets every event in the file's order, and last the ranges that were written as a begin and an
  // end; see RangePairs. Calls never overlap, but may come from any thread.
  std::function<void(const TraceEvent& event)> on_event;
  // Likewise gets the top-level keys other than `traceEvents`, before or after it. Optional.
  std::function<void(const JsonMember& member)> on_header;
  std::string_view phases;  // Only events with one of these letters as `ph`; all if empty.
  int threads = 1;
  size_t block_bytes = size_t{512} << 10;  // Like `threads`, it changes no result.
};

// What was wrong with a file that could be read all the same.
struct TraceDamage {
  int64_t repaired_events = 0;
  int64_t skipped_events = 0;
  int64_t skipped_header_keys = 0;
  int64_t unpaired_events = 0;
  bool cut_off = false;
  bool wrong_checksum = false;  // The text is whole, but its compressed form is not.

  // Adds diagnostics that name `profile.source`, and sets `profile.cut_off`.
  void ReportTo(Profile& profile) const;
  bool operator==(const TraceDamage&) const = default;
};

// Streams a bare array of events, an object with `traceEvents`, or JSON Lines. An event that is
// not valid JSON is repaired or skipped, and a file that ends early gives its whole events. Fails
// if there is no list of events or the file's limits are passed; the message names the file.
absl::StatusOr<TraceDamage> ReadChromeTrace(const InputFile& file,
                                            const ChromeTraceOptions& options);

// '{' or '[' if `head` starts as a JSON object or array does; else 0.
char JsonOpening(std::string_view head);

}  // namespace proflint
