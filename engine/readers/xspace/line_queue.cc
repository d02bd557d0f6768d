#include "engine/readers/xspace/line_queue.h"

#include <algorithm>

#include "engine/base/status.h"

namespace proflint::xspace {
namespace {

// Each batch works out its names anew, and a short one would leave its thread idle.
constexpr int64_t kLeastBatchBytes = 4 << 20;
// More would only fill memory: the caller takes about half as long over a line as decoding does.
constexpr size_t kMostStreams = 2;

// Times count from the middle origin, so one damaged origin costs only its own line.
int64_t MiddleOrigin(const Outline& outline) {
  std::vector<int64_t> origins;
  for (const Plane& plane : outline.planes) {
    for (const Line& line : plane.lines) origins.push_back(line.origin_ns);
  }
  std::ranges::sort(origins);
  return origins.empty() ? 0 : origins[origins.size() / 2];
}

}  // namespace

LineQueue::LineQueue(const Outline& outline) : origin_ns_(MiddleOrigin(outline)) {
  int64_t bytes = kLeastBatchBytes;
  for (const Plane& plane : outline.planes) {
    for (const Line& line : plane.lines) {
      if (bytes >= kLeastBatchBytes) {
        batches_.emplace_back();
        bytes = 0;
      }
      batches_.back().push_back({&plane, &line});
      bytes += line.end - line.begin;
    }
  }
}

absl::Status LineQueue::Start(const InputFile& file, int threads) {
  limits_ = file.limits();
  const size_t streams = std::min({std::max<size_t>(threads, 1), kMostStreams, batches_.size()});
  while (streams_.size() < streams) {
    ASSIGN_OR_RETURN(std::unique_ptr<ByteStream> stream, file.Open());
    streams_.emplace_back(std::move(stream));
  }
  while (begun_ < streams) BeginBatch();
  return absl::OkStatus();
}

void LineQueue::BeginBatch() {
  // With both policies, a batch for which no thread can be had is decoded on this one.
  const std::launch policy =
      streams_.size() > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
  coming_.push_back(std::async(policy, [this, batch = begun_++] {
    return DecodeLines(batches_[batch], origin_ns_, limits_, streams_[batch % streams_.size()]);
  }));
}

DecodedLine& LineQueue::Next() {
  if (next_ == ready_.size()) {
    ready_.clear();  // Before the wait, so that its memory is free by then.
    ready_ = coming_.front().get();
    coming_.pop_front();
    next_ = 0;
    if (begun_ < batches_.size()) BeginBatch();
  }
  return ready_[next_++];
}

absl::Status LineQueue::status() const {
  for (const WireStream& stream : streams_) RETURN_IF_ERROR(stream.status());
  return absl::OkStatus();
}

}  // namespace proflint::xspace
