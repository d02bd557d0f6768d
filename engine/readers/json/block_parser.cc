#include "engine/readers/json/block_parser.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "engine/base/text.h"
#include "engine/readers/json/json_walker.h"

namespace proflint {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
using Quotes = ScannedTokens::Quotes;

// An index takes four times the size of its text, so an outsize event is scanned instead.
constexpr size_t kLargestIndexedText = size_t{8} << 20;
// About 146 years.
constexpr int64_t kLatestNs = int64_t{1} << 62;

std::optional<int64_t> TimeOf(JsonValue value, int64_t most) {
  if (value.absent()) return std::nullopt;
  const std::optional<int64_t> ns = value.MicrosAsNanos();
  return ns && *ns > -most && *ns < most ? ns : std::nullopt;
}

// The place of the last character before `at` that is not white space; 0 if there is none.
size_t Preceding(std::string_view text, size_t at) {
  while (at > 0 && IsJsonSpace(text[at - 1])) --at;
  return at > 0 ? at - 1 : 0;
}

bool OpensEvent(std::string_view text, size_t at) {
  return IsEventKeyAt(text, SkipJsonSpace(text, at + 1));
}

size_t FindEventStart(std::string_view text, size_t from) {
  for (size_t at = text.find('{', from); at != kNowhere; at = text.find('{', at + 1)) {
    if (OpensEvent(text, at) && text[Preceding(text, at)] != ':') return at;
  }
  return kNowhere;
}

size_t FindHeaderKey(std::string_view text, size_t from) {
  for (size_t at = text.find(',', from); at != kNowhere; at = text.find(',', at + 1)) {
    const size_t next = SkipJsonSpace(text, at + 1);
    if (next < text.size() && text[next] == '"') return next;
  }
  return kNowhere;
}

// simdjson's first stage, which finds the tokens with the widest instructions that this CPU has.
// Its second stage would round 19-digit times, and decode many values that nobody reads.
class TokenIndex {
 public:
  // Null if the text is not UTF-8, or its quotes do not pair up.
  const uint32_t* Build(std::string_view text) {
    if (text.size() > kLargestIndexedText) return nullptr;
    if (parser_ == nullptr || parser_->capacity() < text.size()) {
      const size_t capacity = text.size() + text.size() / 4;
      if (simdjson::get_active_implementation()->create_dom_parser_implementation(capacity, 1,
                                                                                  parser_)) {
        return nullptr;
      }
    }
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
    if (parser_->stage1(bytes, text.size(), simdjson::stage1_mode::regular)) return nullptr;
    parser_->structural_indexes[parser_->n_structural_indexes] = text.size();
    return parser_->structural_indexes.get();
  }

 private:
  std::unique_ptr<simdjson::internal::dom_parser_implementation> parser_;
};

}  // namespace

class BlockParser::State {
 public:
  State(TraceLayout layout, const Limits& limits, std::string_view phases)
      : layout_(layout), limits_(limits) {
    if (phases.empty()) wanted_.set();
    for (const char phase : phases) wanted_.set(static_cast<uint8_t>(phase));
  }

  const Block& Parse(std::string_view text, TraceSection section, bool ends_file) {
    block_.events.clear();
    block_.header.clear();
    block_.damage = {};
    block_.status = absl::OkStatus();
    block_.section = section;
    args_.clear();
    args_ends_.clear();
    text_ = text;
    ends_file_ = ends_file;
    at_ = next_event_ = 0;
    indexed_ = false;
    while (block_.status.ok() && Step()) {
    }
    block_.used = at_;
    for (size_t event = 0, first = 0; event < args_ends_.size(); first = args_ends_[event++]) {
      block_.events[event].args = std::span(args_).subspan(first, args_ends_[event] - first);
    }
    return block_;
  }

 private:
  // Passes one event, key or mark. False if that takes more text.
  bool Step() {
    if (block_.section == TraceSection::kStart) return Open();
    while (at_ < text_.size() && (IsJsonSpace(text_[at_]) || text_[at_] == ',')) ++at_;
    if (at_ == text_.size()) return false;
    if (block_.section != TraceSection::kEvents) return StepInHeader();
    if (text_[at_] == ']') return Enter(TraceSection::kFooter, at_ + 1);
    if (text_[at_] != '{') return RepairEvent(at_ + 1);
    if (std::exchange(indexed_, true)) return ScanEvent();
    WalkIndexedEvents();
    return true;
  }

  bool Enter(TraceSection section, size_t at) {
    block_.section = section;
    at_ = at;
    return true;
  }

  bool Open() {
    const char opening = JsonOpening(text_);
    if (opening == '\0') return false;
    if (layout_ == TraceLayout::kLines) return Enter(TraceSection::kEvents, 0);
    return Enter(opening == '[' ? TraceSection::kEvents : TraceSection::kHeader,
                 text_.find(opening) + 1);
  }

  // The fast path. It stops before the first event that it cannot read.
  [[gnu::flatten]] void WalkIndexedEvents() {
    const uint32_t* offsets = index_.Build(text_.substr(at_));
    if (offsets == nullptr) return;
    JsonWalker walker(IndexedTokens(&text_[at_], offsets), limits_.max_depth);
    walker.Advance();
    while (*walker.token() == '{' && TakeEvent(walker, false)) {
      do {
        walker.Advance();
      } while (*walker.token() == ',');
      at_ = walker.token() - text_.data();
    }
  }

  bool ScanEvent() {
    JsonWalker walker(ScannedTokens(text_, at_, Quotes::kTrusted), limits_.max_depth);
    walker.Advance();
    if (TakeEvent(walker, false)) return true;
    if (walker.too_deep()) return RefuseDepth();
    if (walker.tokens().ran_out()) return false;
    // All before the fault was grammatical, so no other event starts there.
    const size_t fault = walker.swallowed() != nullptr ? walker.swallowed() - text_.data()
                                                       : walker.tokens().before_last();
    return RepairEvent(std::max(at_ + 1, fault));
  }

  // Reads the text up to the next event as one event with stray quotes, or else skips it.
  bool RepairEvent(size_t fault) {
    if (next_event_ < fault) next_event_ = FindEventStart(text_, fault);
    if (next_event_ == kNowhere && !ends_file_) return false;
    const std::string_view region = text_.substr(0, next_event_);
    if (!Fits(region.size() - at_)) return false;
    JsonWalker walker(ScannedTokens(region, at_, Quotes::kDoubted), limits_.max_depth);
    if (text_[at_] == '{') {
      walker.Advance();
      if (TakeEvent(walker, true)) return true;
    }
    ++block_.damage.skipped_events;
    const char last = region[Preceding(region, region.size())];
    const bool closed = next_event_ == kNowhere && (last == '}' || last == ']');
    return Enter(closed ? TraceSection::kFooter : TraceSection::kEvents, region.size());
  }

  // From an event's `{` to its `}`, after which `at_` then stands.
  template <typename Tokens>
  bool TakeEvent(JsonWalker<Tokens>& walker, bool repaired) {
    const size_t first_arg = args_.size();
    const int64_t missing_before = walker.missing_values();
    TraceEvent& event = block_.events.emplace_back();
    JsonValue phase, start, length, other;
    walker.RefuseNestedEvents();
    const bool whole = walker.Object([&](std::string_view key) {
      walker.Advance(key == "name" ? Place::kEventName : Place::kMember);
      if (key == "args" && *walker.token() == '{') return TakeArgs(walker);
      return walker.Value(key == "ph"     ? phase
                          : key == "ts"   ? start
                          : key == "id"   ? event.id
                          : key == "pid"  ? event.pid
                          : key == "tid"  ? event.tid
                          : key == "cat"  ? event.category
                          : key == "dur"  ? length
                          : key == "name" ? event.name
                                          : other);
    });
    const bool taken = whole && Fits(walker.token() + 1 - &text_[at_]);
    const bool is_header = layout_ == TraceLayout::kLines && phase.absent();
    if (taken) {
      if (is_header) TakeHeaderLine(walker.token() + 1);
      at_ = walker.token() + 1 - text_.data();
      block_.damage.repaired_events += repaired || walker.missing_values() > missing_before;
      event.phase = phase.Unquoted().size() == 1 ? phase.Unquoted().front() : '\0';
    }
    if (taken && !is_header && wanted_[static_cast<uint8_t>(event.phase)]) {
      event.start_ns = TimeOf(start, kLatestNs);
      event.dur_ns = TimeOf(length, kLongestEventNs);
      args_ends_.push_back(args_.size());
    } else {
      block_.events.pop_back();
      args_.resize(first_arg);
    }
    return taken;
  }

  [[gnu::noinline]] void TakeHeaderLine(const char* end) {
    const JsonValue line(std::string_view(&text_[at_], end));
    for (const JsonMember& member : line.Members()) block_.header.push_back(member);
  }

  template <typename Tokens>
  bool TakeArgs(JsonWalker<Tokens>& walker) {
    const bool whole = walker.Object([&](std::string_view key) {
      walker.Advance(Place::kMember);
      return walker.Value(args_.emplace_back(JsonMember{key}).value);
    });
    if (whole) walker.Advance();
    return whole;
  }

  // After a fault, braces no longer pair up, so none of them ends the header.
  bool StepInHeader() {
    const char first = text_[at_];
    if (first == '}' || first == ']') return Enter(block_.section, at_ + 1);
    if (first != '{') return ScanHeaderKey();
    JsonWalker walker(ScannedTokens(text_, at_ + 1, Quotes::kTrusted), limits_.max_depth);
    std::string_view key;
    walker.Advance();
    const bool has_key = walker.Key(key);
    if (walker.tokens().ran_out() && !ends_file_) return false;
    // A stray bracket can seem to end the events.
    const bool resumes =
        has_key && block_.section == TraceSection::kFooter && OpensEvent(text_, at_);
    block_.damage.skipped_events += resumes;
    return resumes ? Enter(TraceSection::kEvents, at_) : Enter(block_.section, at_ + 1);
  }

  bool ScanHeaderKey() {
    JsonWalker walker(ScannedTokens(text_, at_, Quotes::kTrusted), limits_.max_depth);
    JsonMember member;
    walker.Advance();
    if (walker.Key(member.key)) {
      walker.Advance();
      if (member.key == "traceEvents" && *walker.token() == '[') {
        return Enter(TraceSection::kEvents, walker.token() + 1 - text_.data());
      }
      if (walker.Value(member.value)) {
        const size_t end = walker.token() - text_.data();
        if (!Fits(end - at_)) return false;
        block_.header.push_back(member);
        return Enter(block_.section, end);
      }
    }
    if (walker.too_deep()) return RefuseDepth();
    const size_t next = walker.tokens().ran_out()
                            ? kNowhere
                            : FindHeaderKey(text_, std::max(at_, walker.tokens().before_last()));
    if (next == kNowhere && !ends_file_) return false;
    ++block_.damage.skipped_header_keys;
    return Enter(block_.section, std::min(next, text_.size()));
  }

  bool Fits(size_t bytes) {
    if (std::cmp_less_equal(bytes, limits_.max_string_bytes)) return true;
    block_.status = ValueTooLong(limits_);
    return false;
  }

  bool RefuseDepth() {
    block_.status = absl::ResourceExhaustedError(
        fmt::format("JSON values are nested more than {} deep; if the file is sound, raise "
                    "--limit depth=N",
                    limits_.max_depth));
    return false;
  }

  const TraceLayout layout_;
  const Limits limits_;
  std::bitset<256> wanted_;
  TokenIndex index_;
  Block block_;
  std::vector<JsonMember> args_;
  std::vector<size_t> args_ends_;  // For each event.

  std::string_view text_;
  bool ends_file_ = false;
  bool indexed_ = false;  // The fast path has had its turn.
  size_t at_ = 0;
  size_t next_event_ = 0;  // Remembered, so that many faults in a row cost one search.
};

TraceLayout LayoutOf(std::string_view head) {
  if (JsonOpening(head) != '{' || head.find("\"traceEvents\"") != kNowhere) {
    return TraceLayout::kDocument;
  }
  const size_t next_line = head.find("\n{", head.find('{'));
  if (next_line == kNowhere) return TraceLayout::kDocument;
  size_t before = Preceding(head, next_line);
  // Lines that were cut out of a list of events keep their commas.
  if (head[before] == ',' && head.find("\"ph\"") < before) before = Preceding(head, before);
  return head[before] == '}' ? TraceLayout::kLines : TraceLayout::kDocument;
}

BlockParser::BlockParser(TraceLayout layout, const Limits& limits, std::string_view phases)
    : state_(std::make_unique<State>(layout, limits, phases)) {}

BlockParser::~BlockParser() = default;

const Block& BlockParser::Parse(std::string_view text, TraceSection section, bool ends_file) {
  return state_->Parse(text, section, ends_file);
}

size_t GuessLastEventStart(std::string_view text) {
  // What follows the guess is copied to the next block, so it must stay a small part.
  for (size_t at = text.rfind('{'); at != kNowhere && at > text.size() / 2;
       at = text.rfind('{', at - 1)) {
    size_t before = Preceding(text, at);
    if (text[before] == ',') before = Preceding(text, before);
    if (text[before] == '}' && OpensEvent(text, at)) return at;
  }
  return text.size();
}

absl::Status ValueTooLong(const Limits& limits) {
  return absl::ResourceExhaustedError(
      fmt::format("one event or header value is longer than {}; if the file is sound, raise "
                  "--limit string=SIZE",
                  FormatBytes(static_cast<double>(limits.max_string_bytes))));
}

}  // namespace proflint
