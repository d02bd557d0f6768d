#include "engine/readers/json/chrome_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "engine/base/status.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/json/block_parser.h"
#include "engine/readers/json/range_pairs.h"
#include "engine/readers/json/tokens.h"

namespace proflint {
namespace {

// Events are handed over by one thread at a time, which more than this many would only wait for.
constexpr int kMostThreads = 6;

// A stretch of the file that one thread reads, parses and hands over.
struct Chunk {
  std::string buffer;
  std::string_view text;
  int64_t number = 0;
  bool ends_file = false;
  absl::Status status;
};

// Cuts a stream into chunks, each where an event seems to start.
class ChunkSource {
 public:
  ChunkSource(ByteStream& stream, size_t block_bytes)
      : stream_(stream), block_bytes_(std::max<size_t>(block_bytes, 1)) {}

  // False when no chunk is left.
  bool Next(Chunk& chunk) {
    const std::scoped_lock lock(mutex_);
    if (ended_) return false;
    const size_t room = rest_.size() + block_bytes_;
    if (chunk.buffer.size() < room) chunk.buffer.resize(room + room / 16);
    rest_.copy(chunk.buffer.data(), rest_.size());
    const absl::StatusOr<size_t> read = stream_.Read({&chunk.buffer[rest_.size()], block_bytes_});
    const std::string_view text(chunk.buffer.data(), rest_.size() + read.value_or(0));
    chunk.number = chunks_++;
    chunk.status = read.status();
    chunk.ends_file = ended_ = text.size() < room;
    chunk.text = ended_ ? text : text.substr(0, GuessLastEventStart(text));
    rest_ = text.substr(chunk.text.size());
    chunk.buffer[chunk.text.size()] = '\0';
    return true;
  }

  void Stop() {
    const std::scoped_lock lock(mutex_);
    ended_ = true;
  }

 private:
  ByteStream& stream_;
  const size_t block_bytes_;
  std::mutex mutex_;
  std::string rest_;
  int64_t chunks_ = 0;
  bool ended_ = false;
};

// Threads parse chunks at once, each on the guess that its chunk starts at an event, and then take
// turns. If the chunk before left text over, the guess was wrong and the chunk is parsed again.
class TraceReading {
 public:
  TraceReading(ByteStream& stream, TraceLayout layout, const Limits& limits,
               const ChromeTraceOptions& options)
      : stream_(stream),
        source_(stream, options.block_bytes),
        layout_(layout),
        limits_(limits),
        options_(options) {}

  absl::StatusOr<TraceDamage> Run() {
    WorkOnAllThreads();
    // The callbacks' tables may be broken now, so it is still in flight when they are destroyed.
    if (failed_allocation_) std::rethrow_exception(failed_allocation_);
    RETURN_IF_ERROR(outcome_);
    if (section_ == TraceSection::kStart) return absl::InvalidArgumentError("it is not JSON");
    if (section_ == TraceSection::kHeader) {
      return absl::InvalidArgumentError(
          "it has no list of traceEvents; the file may be cut off or damaged");
    }
    damage_.cut_off = layout_ == TraceLayout::kLines ? !left_over_.empty() || stream_.cut_off()
                                                     : section_ == TraceSection::kEvents;
    damage_.wrong_checksum = !damage_.cut_off && stream_.cut_off();
    if (options_.on_event) damage_.unpaired_events = std::move(pairs_).Finish(options_.on_event);
    return damage_;
  }

 private:
  void WorkOnAllThreads() {
    std::vector<std::jthread> helpers;
    const auto help = [this] {
      StopOnFailure([this] {
        if (Chunk own; source_.Next(own)) Work(own);
      });
    };
    StopOnFailure([&] {
      Chunk chunk;
      source_.Next(chunk);
      const int threads = chunk.ends_file ? 1 : std::min(options_.threads, kMostThreads);
      for (int helper = 1; helper < threads; ++helper) helpers.emplace_back(help);
      Work(chunk);
    });
  }

  // A thread that runs out of memory never takes its turn, and the others must not wait for it.
  void StopOnFailure(auto work) {
    try {
      work();
    } catch (const std::exception& error) {
      source_.Stop();
      const std::scoped_lock lock(mutex_);
      if (dynamic_cast<const std::bad_alloc*>(&error))
        failed_allocation_ = std::current_exception();
      outcome_.Update(out_of_memory_);
      turn_passed_.notify_all();
    }
  }

  void Work(Chunk& chunk) {
    BlockParser parser(layout_, limits_, options_.phases);
    do {
      const TraceSection guess = chunk.number == 0 ? TraceSection::kStart : TraceSection::kEvents;
      const Block& block = parser.Parse(chunk.text, guess, chunk.ends_file);
      std::unique_lock lock(mutex_);
      turn_passed_.wait(lock, [&] { return turn_ == chunk.number || !outcome_.ok(); });
      if (outcome_.ok()) outcome_ = chunk.status;
      if (outcome_.ok()) {
        const bool guessed_right = left_over_.empty() && section_ == guess;
        outcome_ = guessed_right ? HandOver(block, chunk.text) : ParseAgain(chunk, parser);
      }
      if (!outcome_.ok()) source_.Stop();
      ++turn_;
      lock.unlock();
      turn_passed_.notify_all();
    } while (source_.Next(chunk));
  }

  absl::Status ParseAgain(const Chunk& chunk, BlockParser& parser) {
    left_over_ += chunk.text;
    // Waiting for twice the text keeps the time linear in the length of an event.
    const bool may_wait = std::cmp_less_equal(left_over_.size(), limits_.max_string_bytes);
    if (!chunk.ends_file && may_wait && left_over_.size() < 2 * undecided_bytes_) return {};
    const std::string text = std::exchange(left_over_, {});
    return HandOver(parser.Parse(text, section_, chunk.ends_file), text);
  }

  absl::Status HandOver(const Block& block, std::string_view text) {
    RETURN_IF_ERROR(block.status);
    if (options_.on_header) std::ranges::for_each(block.header, std::ref(options_.on_header));
    if (options_.on_event) {
      for (const TraceEvent& event : block.events) {
        RangePairs::IsHalf(event.phase) ? pairs_.Add(event) : options_.on_event(event);
      }
    }
    damage_.repaired_events += block.damage.repaired_events;
    damage_.skipped_events += block.damage.skipped_events;
    damage_.skipped_header_keys += block.damage.skipped_header_keys;
    section_ = block.section;
    undecided_bytes_ = text.size() - block.used;
    if (std::cmp_greater(undecided_bytes_, limits_.max_string_bytes)) return ValueTooLong(limits_);
    left_over_ = text.substr(block.used);
    return {};
  }

  const ByteStream& stream_;
  ChunkSource source_;
  const TraceLayout layout_;
  const Limits& limits_;
  const ChromeTraceOptions& options_;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable turn_passed_;
  int64_t turn_ = 0;
  TraceSection section_ = TraceSection::kStart;
  std::string left_over_;
  size_t undecided_bytes_ = 0;
  RangePairs pairs_;
  TraceDamage damage_;
  absl::Status outcome_;
  std::exception_ptr failed_allocation_;
  // Made ahead, since making it takes memory.
  const absl::Status out_of_memory_ =
      absl::ResourceExhaustedError("there is not enough memory to read it");
};

absl::StatusOr<TraceDamage> Read(const InputFile& file, const ChromeTraceOptions& options) {
  ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> stream, file.Open());
  ASSIGN_OR_RETURN(const std::string head, file.Head());
  return TraceReading(*stream, LayoutOf(head), file.limits(), options).Run();
}

}  // namespace

JsonValue TraceEvent::Arg(std::string_view key) const {
  for (const JsonMember& arg : args) {
    if (arg.key == key) return arg.value;
  }
  return {};
}

void TraceDamage::ReportTo(Profile& profile) const {
  if (repaired_events > 0) {
    Diagnose(profile, Severity::kNote,
             fmt::format("repaired {} event(s) that were not valid JSON", repaired_events));
  }
  if (skipped_events > 0) {
    Diagnose(profile, Severity::kWarning,
             fmt::format("skipped {} damaged event(s)", skipped_events));
  }
  if (skipped_header_keys > 0) {
    Diagnose(
        profile, Severity::kNote,
        fmt::format("skipped {} header value(s) that were not valid JSON", skipped_header_keys));
  }
  if (unpaired_events > 0) {
    Diagnose(profile, Severity::kWarning,
             fmt::format("left out {} event(s) that begin a range that never ends, or end one that "
                         "never began",
                         unpaired_events));
  }
  if (wrong_checksum) {
    Diagnose(profile, Severity::kWarning,
             "its compressed data is damaged, so events may be wrong; copy the file again");
  }
  if (cut_off) {
    Diagnose(profile, Severity::kWarning,
             "the file is cut off; the events before the cut were read");
    profile.cut_off = true;
  }
}

absl::StatusOr<TraceDamage> ReadChromeTrace(const InputFile& file,
                                            const ChromeTraceOptions& options) {
  const absl::StatusOr<TraceDamage> damage = Read(file, options);
  return damage.ok() ? damage : FileError(file.name(), damage.status());
}

char JsonOpening(std::string_view head) {
  const size_t at = SkipJsonSpace(head, 0);
  return at < head.size() && (head[at] == '{' || head[at] == '[') ? head[at] : '\0';
}

}  // namespace proflint
