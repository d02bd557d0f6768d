#include "engine/io/content_stream.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "engine/base/status.h"
#include "engine/io/decompress.h"
#include "engine/io/encoding.h"

namespace proflint {
namespace {

// A web server may compress a compressed file again.
constexpr int kMaxLayers = 3;

size_t MoveFront(std::string& from, std::span<char> to) {
  const size_t size = from.copy(to.data(), to.size());
  from.erase(0, size);
  return size;
}

// Shows a stream's first bytes before it is read, and counts what it hands out.
class PeekedStream final : public ByteStream {
 public:
  static absl::StatusOr<std::unique_ptr<PeekedStream>> Of(std::unique_ptr<ByteStream> source) {
    auto stream = std::make_unique<PeekedStream>();
    std::array<char, 4> start{};
    ASSIGN_OR_RETURN(const size_t size, source->Read(start));
    stream->start_.assign(start.data(), size);
    stream->source_ = std::move(source);
    return stream;
  }

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    const size_t peeked = MoveFront(start_, buffer);
    ASSIGN_OR_RETURN(const size_t rest, source_->Read(buffer.subspan(peeked)));
    count_ += static_cast<int64_t>(peeked + rest);
    return peeked + rest;
  }
  int64_t Pass(int64_t most) override {
    const int64_t passed = start_.empty() ? source_->Pass(most) : 0;
    count_ += passed;
    return passed;
  }
  bool cut_off() const override { return source_->cut_off(); }

  std::string_view start() const { return start_; }
  int64_t count() const { return count_; }
  bool Skip(std::string_view prefix) {
    if (!start_.starts_with(prefix)) return false;
    start_.erase(0, prefix.size());
    return true;
  }

 private:
  std::unique_ptr<ByteStream> source_;
  std::string start_;
  int64_t count_ = 0;
};

class Utf16Stream final : public ByteStream {
 public:
  Utf16Stream(std::unique_ptr<ByteStream> source, bool big_endian)
      : source_(std::move(source)), decoder_(big_endian) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    size_t filled = MoveFront(decoded_, buffer);
    while (filled < buffer.size()) {
      std::array<char, 4096> bytes{};
      ASSIGN_OR_RETURN(const size_t size, source_->Read(bytes));
      if (size == 0) break;
      decoder_.Append({bytes.data(), size}, decoded_);
      filled += MoveFront(decoded_, buffer.subspan(filled));
    }
    return filled;
  }
  bool cut_off() const override { return source_->cut_off(); }

 private:
  std::unique_ptr<ByteStream> source_;
  Utf16Decoder decoder_;
  std::string decoded_;
};

class LimitedStream final : public ByteStream {
 public:
  // `stored` is the innermost stream under `source`.
  LimitedStream(std::unique_ptr<ByteStream> source, const PeekedStream& stored, Limits limits)
      : source_(std::move(source)), stored_(stored), limits_(limits) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    ASSIGN_OR_RETURN(const size_t size, source_->Read(buffer));
    count_ += static_cast<int64_t>(size);
    RETURN_IF_ERROR(CheckExpansion(stored_.count(), count_, limits_));
    return size;
  }
  int64_t Pass(int64_t most) override {
    const int64_t passed = source_->Pass(most);
    count_ += passed;
    return passed;
  }
  bool cut_off() const override { return source_->cut_off(); }

 private:
  std::unique_ptr<ByteStream> source_;
  const PeekedStream& stored_;
  Limits limits_;
  int64_t count_ = 0;
};

// A frame, or the skippable frame that pzstd starts with.
bool IsZstd(std::string_view start) { return start == "\x28\xB5\x2F\xFD" || start == "P*M\x18"; }
bool IsGzip(std::string_view start) { return start.starts_with("\x1F\x8B"); }

}  // namespace

absl::StatusOr<Content> OpenContent(std::unique_ptr<ByteStream> stored, const Limits& limits) {
  ASSIGN_OR_RETURN(auto peeked, PeekedStream::Of(std::move(stored)));
  const PeekedStream& innermost = *peeked;
  Content content;
  for (int layer = 0; layer < kMaxLayers; ++layer) {
    if (!IsGzip(peeked->start()) && !IsZstd(peeked->start())) break;
    const auto decompress = IsGzip(peeked->start()) ? DecompressGzip : DecompressZstd;
    ASSIGN_OR_RETURN(peeked, PeekedStream::Of(decompress(std::move(peeked))));
    content.as_stored = false;
  }
  const bool big_endian = peeked->Skip(kUtf16BigMark);
  if (big_endian || peeked->Skip(kUtf16LittleMark)) {
    content = {std::make_unique<Utf16Stream>(std::move(peeked), big_endian), false};
  } else {
    if (peeked->Skip(kUtf8Mark)) content.as_stored = false;
    content.stream = std::move(peeked);
  }
  content.stream = std::make_unique<LimitedStream>(std::move(content.stream), innermost, limits);
  return content;
}

}  // namespace proflint
