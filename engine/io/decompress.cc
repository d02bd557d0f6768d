#include "engine/io/decompress.h"

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/base/status.h"

namespace proflint {
namespace {

// Small enough to stay in the cache beside the output, and to make looking at a file's head cheap.
constexpr size_t kInputBytes = size_t{64} << 10;
// A short run of zeros may shrink at any ratio.
constexpr int64_t kFreeOfRatio = int64_t{64} << 20;

// Feeds a codec from the source and notices when that ends in the middle of a member.
class Decompressor : public ByteStream {
 public:
  explicit Decompressor(std::unique_ptr<ByteStream> source)
      : source_(std::move(source)), storage_(std::make_unique_for_overwrite<char[]>(kInputBytes)) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) final {
    std::span<char> output = buffer;
    while (!output.empty() && !ended_) {
      // A codec wants a member's header in one piece.
      if (input_.empty() || (between_members_ && input_.size() < kInputBytes / 2)) {
        RETURN_IF_ERROR(Refill());
      }
      if (between_members_ && OnlyPaddingIsLeft()) {
        input_ = {};
        ended_ = source_ended_;
        continue;
      }
      const size_t before = input_.size() + output.size();
      const Result result = Decode(input_, output, between_members_);
      const bool stuck = result == Result::kMore && before == input_.size() + output.size();
      between_members_ = result == Result::kEndOfMember;
      if (result == Result::kDamaged || stuck) ended_ = damaged_ = true;
    }
    return buffer.size() - output.size();
  }

  bool cut_off() const final { return damaged_ || source_->cut_off(); }

 protected:
  enum class Result { kMore, kEndOfMember, kDamaged };
  // Drops what it used from the front of both spans.
  virtual Result Decode(std::span<char>& input, std::span<char>& output, bool new_member) = 0;

 private:
  absl::Status Refill() {
    if (source_ended_) return absl::OkStatus();
    const size_t kept = input_.size();
    if (kept > 0) std::memmove(storage_.get(), input_.data(), kept);
    ASSIGN_OR_RETURN(const size_t added,
                     source_->Read({storage_.get() + kept, kInputBytes - kept}));
    input_ = {storage_.get(), kept + added};
    source_ended_ = input_.size() < kInputBytes;
    return absl::OkStatus();
  }

  // Tapes pad with zeros, and shells add a line end.
  bool OnlyPaddingIsLeft() const {
    return std::ranges::all_of(input_, [](char c) { return c == '\0' || c == '\n' || c == '\r'; });
  }

  std::unique_ptr<ByteStream> source_;
  std::unique_ptr<char[]> storage_;
  std::span<char> input_;
  bool source_ended_ = false;
  bool between_members_ = true;
  bool ended_ = false;
  bool damaged_ = false;
};

class GzipStream final : public Decompressor {
 public:
  explicit GzipStream(std::unique_ptr<ByteStream> source) : Decompressor(std::move(source)) {
    isal_inflate_init(&state_);
  }

 private:
  Result Decode(std::span<char>& input, std::span<char>& output, bool new_member) override {
    if (new_member) {
      isal_inflate_reset(&state_);
      state_.crc_flag = ISAL_GZIP;
    }
    const auto room = static_cast<uint32_t>(std::min(output.size(), size_t{1} << 30));
    state_.next_in = reinterpret_cast<uint8_t*>(input.data());
    state_.avail_in = static_cast<uint32_t>(input.size());
    state_.next_out = reinterpret_cast<uint8_t*>(output.data());
    state_.avail_out = room;
    const int code = isal_inflate(&state_);
    input = input.last(std::min<size_t>(state_.avail_in, input.size()));
    output = output.subspan(room - std::min(state_.avail_out, room));
    if (code < 0) return Result::kDamaged;
    return state_.block_state == ISAL_BLOCK_FINISH ? Result::kEndOfMember : Result::kMore;
  }

  inflate_state state_;
};

class ZstdStream final : public Decompressor {
 public:
  explicit ZstdStream(std::unique_ptr<ByteStream> source) : Decompressor(std::move(source)) {
    // Admits what `zstd --long=30` writes. The window's pages are touched only as they fill.
    if (context_) ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, 30);
  }

 private:
  Result Decode(std::span<char>& input, std::span<char>& output, bool /*new_member*/) override {
    if (!context_) return Result::kDamaged;
    ZSTD_inBuffer in = {input.data(), input.size(), 0};
    ZSTD_outBuffer out = {output.data(), output.size(), 0};
    const size_t code = ZSTD_decompressStream(context_.get(), &out, &in);
    input = input.subspan(in.pos);
    output = output.subspan(out.pos);
    if (ZSTD_isError(code) != 0) return Result::kDamaged;
    return code == 0 ? Result::kEndOfMember : Result::kMore;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<ByteStream> DecompressGzip(std::unique_ptr<ByteStream> source) {
  return std::make_unique<GzipStream>(std::move(source));
}

std::unique_ptr<ByteStream> DecompressZstd(std::unique_ptr<ByteStream> source) {
  return std::make_unique<ZstdStream>(std::move(source));
}

absl::Status CheckExpansion(int64_t stored, int64_t expanded, const Limits& limits) {
  if (expanded > limits.max_bytes) {
    return absl::ResourceExhaustedError(fmt::format(
        "holds more than {} bytes; if it should, raise --limit size", limits.max_bytes));
  }
  if (expanded > kFreeOfRatio && expanded / std::max<int64_t>(stored, 1) > limits.max_ratio) {
    return absl::ResourceExhaustedError(fmt::format(
        "decompresses to more than {} times its size; if it should, raise --limit ratio",
        limits.max_ratio));
  }
  return absl::OkStatus();
}

}  // namespace proflint
