#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "engine/readers/json/chrome_trace.h"

namespace proflint {

enum class TraceSection : uint8_t { kStart, kHeader, kEvents, kFooter };

enum class TraceLayout : uint8_t {
  kDocument,
  kLines,  // One object after another. Those that are no events hold header keys.
};

TraceLayout LayoutOf(std::string_view head);

// What one stretch of a trace holds. It borrows from the text.
struct Block {
  std::vector<TraceEvent> events;
  std::vector<JsonMember> header;
  TraceDamage damage;
  absl::Status status;
  // The text from here on cannot be judged until more of it has come.
  size_t used = 0;
  TraceSection section = TraceSection::kStart;  // At `used`.
};

// Parses a trace a stretch at a time. No decision depends on where a stretch ends.
class BlockParser {
 public:
  BlockParser(TraceLayout layout, const Limits& limits, std::string_view phases);
  ~BlockParser();

  // `text` starts between two events or header keys, and a zero byte follows it. The result is
  // valid until the next call.
  const Block& Parse(std::string_view text, TraceSection section, bool ends_file);

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Where the last event of `text` seems to start; the size if none does. A guess, since the same
// characters can lie in a string or a nested list.
size_t GuessLastEventStart(std::string_view text);

// The error for a value that passes Limits::max_string_bytes.
absl::Status ValueTooLong(const Limits& limits);

}  // namespace proflint
