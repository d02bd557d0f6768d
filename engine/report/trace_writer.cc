#include "engine/report/trace_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/home_paths.h"
#include "engine/model/marked_trace.h"
#include "engine/print/json_writer.h"

namespace proflint {

std::string TraceText(std::string_view text) { return JsonWriter().Add(WithoutHome(text)).Take(); }

TraceWriter::TraceWriter(const Sink& sink) : sink_(sink), buffer_(kMarkedTraceStart) {
  buffer_ += R"(,"version":")" PROFLINT_VERSION R"("},"traceEvents":[)";
}

void TraceWriter::Begin(char phase, Thread thread, std::string_view name) {
  buffer_.append(std::exchange(separator_, ",\n")).append(R"({"ph":")").append(1, phase);
  buffer_.append(R"(","name":)").append(name);
  buffer_.append(R"(,"pid":)").append(fmt::format_int(thread.pid).c_str());
  buffer_.append(R"(,"tid":)").append(fmt::format_int(thread.tid).c_str());
}

// In microseconds, and exact.
void TraceWriter::Time(std::string_view key, int64_t ns) {
  ns = std::max<int64_t>(ns, 0);
  buffer_.append(key).append(fmt::format_int(ns / 1000).c_str());
  if (ns % 1000 != 0) buffer_.append(".").append(fmt::format_int(1000 + ns % 1000).c_str() + 1);
}

void TraceWriter::End(std::string_view arguments) {
  constexpr size_t kBatchBytes = size_t{256} << 10;
  if (!arguments.empty()) buffer_.append(R"(,"args":{)").append(arguments).append("}");
  buffer_ += '}';
  if (buffer_.size() < kBatchBytes) return;
  if (status_.ok()) status_ = sink_(buffer_);
  buffer_.clear();
}

void TraceWriter::Describe(std::string_view what, Thread thread, std::string_view name, int order) {
  Begin('M', thread, fmt::format(R"("{}_name")", what));
  End(R"("name":)" + TraceText(name));
  Begin('M', thread, fmt::format(R"("{}_sort_index")", what));
  End(fmt::format(R"("sort_index":{})", order));
}

int TraceWriter::AddProcess(std::string_view name) {
  const int pid = ++last_number_;
  Describe("process", {pid, pid}, name, pid);
  return pid;
}

TraceWriter::Thread TraceWriter::AddThread(int pid, std::string_view name, int order) {
  const Thread thread = {pid, ++last_number_};
  Describe("thread", thread, name, order);
  return thread;
}

void TraceWriter::Slice(Thread thread, Interval time, std::string_view name,
                        std::string_view category, std::string_view arguments) {
  Begin('X', thread, name);
  buffer_.append(R"(,"cat":")").append(category).append("\"");
  Time(R"(,"ts":)", time.start_ns + offset_ns_);
  Time(R"(,"dur":)", time.dur_ns());
  End(arguments);
}

void TraceWriter::Arrow(Thread from, int64_t from_ns, Thread to, int64_t to_ns) {
  const fmt::format_int id(++arrows_);
  for (const bool arrives : {false, true}) {
    Begin(arrives ? 'f' : 's', arrives ? to : from, R"("launch")");
    buffer_.append(R"(,"cat":"launch","id":)").append(id.c_str());
    if (arrives) buffer_ += R"(,"bp":"e")";
    Time(R"(,"ts":)", (arrives ? to_ns : from_ns) + offset_ns_);
    End("");
  }
}

void TraceWriter::Counter(int pid, std::string_view name, int64_t time_ns,
                          std::string_view arguments) {
  Begin('C', {pid, pid}, name);
  Time(R"(,"ts":)", time_ns + offset_ns_);
  End(arguments);
}

absl::Status TraceWriter::Finish() { return status_.ok() ? sink_(buffer_ + "\n]}\n") : status_; }

TraceWriter::Thread TraceRow::Place(Interval time, TraceWriter::Thread around) {
  constexpr size_t kDeepest = 250;
  const auto parents = std::ranges::lower_bound(lanes_, around.tid, {},
                                                [](const Lane& lane) { return lane.thread.tid; });
  if (parents != lanes_.end() && parents->thread.tid == around.tid) {
    std::vector<int64_t>& ends = parents->open_ends;
    while (!ends.empty() && ends.back() <= time.start_ns) ends.pop_back();
    if (!ends.empty() && time.end_ns <= ends.back() && ends.size() < kDeepest) {
      ends.push_back(time.end_ns);
      return around;
    }
  }
  for (; !busy_until_.empty() && busy_until_.top().first <= time.start_ns; busy_until_.pop())
    free_.push(busy_until_.top().second);
  if (free_.empty()) {
    free_.push(lanes_.size());
    const std::string name =
        lanes_.empty() ? name_ : fmt::format("{}, row {}", name_, lanes_.size() + 1);
    lanes_.push_back({writer_.AddThread(pid_, name, order_)});
  }
  const size_t lane = free_.top();
  free_.pop();
  busy_until_.emplace(time.end_ns, lane);
  lanes_[lane].open_ends = {time.end_ns};
  return lanes_[lane].thread;
}

}  // namespace proflint
