#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "engine/model/intervals.h"
#include "engine/report/formats.h"

namespace proflint {

// Text as a JSON string, with home folders hidden.
std::string TraceText(std::string_view text);

// Streams Chrome's trace event format, within what Perfetto's importer accepts.
class TraceWriter {
 public:
  // Perfetto knows a thread by its number alone, so no two have the same.
  struct Thread {
    int pid = 0, tid = 0;
  };

  explicit TraceWriter(const Sink& sink);

  // It is added to all later times.
  void SetOffset(int64_t ns) { offset_ns_ = ns; }
  // Processes are shown in the order in which they are added, and threads by `order`.
  int AddProcess(std::string_view name);
  Thread AddThread(int pid, std::string_view name, int order);
  // `name` is from TraceText, and `arguments` are the members of a JSON object.
  void Slice(Thread thread, Interval time, std::string_view name, std::string_view category,
             std::string_view arguments);
  // Between the innermost slices at those times, which must have been written already.
  void Arrow(Thread from, int64_t from_ns, Thread to, int64_t to_ns);
  void Counter(int pid, std::string_view name, int64_t time_ns, std::string_view arguments);

  // After a failure, the rest is dropped.
  const absl::Status& status() const { return status_; }
  absl::Status Finish();

 private:
  void Begin(char phase, Thread thread, std::string_view name);
  void Time(std::string_view key, int64_t ns);
  void End(std::string_view arguments);
  void Describe(std::string_view what, Thread thread, std::string_view name, int order);

  const Sink& sink_;
  absl::Status status_;
  std::string buffer_;
  std::string_view separator_ = "\n";
  int64_t offset_ns_ = 0;
  int64_t arrows_ = 0;
  int last_number_ = 0;
};

// One row of slices. Perfetto drops a slice that overlaps another without nesting in it, or lies
// too deep, so such a slice goes to a further thread.
class TraceRow {
 public:
  TraceRow(TraceWriter& writer, int pid, std::string name, int order)
      : writer_(writer), pid_(pid), name_(std::move(name)), order_(order) {}

  // The thread for a slice. Slices come by start; `around` is the thread of its parent, if any.
  TraceWriter::Thread Place(Interval time, TraceWriter::Thread around = {});

 private:
  template <typename T>
  using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;
  struct Lane {
    TraceWriter::Thread thread;
    std::vector<int64_t> open_ends;  // Of its slices that are open, the outermost first.
  };

  TraceWriter& writer_;
  int pid_;
  std::string name_;
  int order_;
  std::vector<Lane> lanes_;  // By thread number.
  LeastFirst<std::pair<int64_t, size_t>> busy_until_;
  LeastFirst<size_t> free_;
};

}  // namespace proflint
