#include "engine/readers/tfprof/event_file.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <bit>

#include "engine/base/status.h"
#include "proto/tensorflow/run_metadata.pb.h"

namespace proflint::tfprof {
namespace {

// A record is its length, that length's checksum, an Event, and the Event's checksum.
constexpr size_t kLengthBytes = 8, kCrcBytes = 4;

bool EndsWithItsCrc(std::string_view bytes) {
  const size_t size = bytes.size() - kCrcBytes;
  return MaskedCrc(bytes.substr(0, size)) == LittleEndian<uint32_t>(bytes.substr(size));
}

// Grows `bytes` as the content comes, so a false length costs no memory. False if it ends first.
absl::StatusOr<bool> ReadExactly(ByteStream& stream, uint64_t size, std::string& bytes) {
  constexpr uint64_t kChunkBytes = 1 << 20;
  bytes.clear();
  while (bytes.size() < size) {
    const size_t have = bytes.size(), want = std::min(size - have, kChunkBytes);
    bytes.resize(have + want);
    ASSIGN_OR_RETURN(const size_t read, stream.Read(std::span(bytes).subspan(have)));
    bytes.resize(have + read);
    if (read < want) return false;
  }
  return true;
}

Message TakeMessage(tensorflow::Event& event) {
  if (!event.graph_def().empty()) return {Content::kGraph, std::move(*event.mutable_graph_def())};
  if (!event.meta_graph_def().empty()) {
    return {Content::kMetaGraph, std::move(*event.mutable_meta_graph_def())};
  }
  if (!event.has_tagged_run_metadata()) return {};
  return {Content::kRunMetadata,
          std::move(*event.mutable_tagged_run_metadata()->mutable_run_metadata())};
}

}  // namespace

uint32_t MaskedCrc(std::string_view bytes) {
  constexpr uint32_t kMask = 0xa282ead8;
  uint32_t crc = UINT32_MAX;
  while (!bytes.empty()) {
    const size_t size = std::min<size_t>(bytes.size(), INT32_MAX);
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    crc = crc32_iscsi(data, static_cast<int>(size), crc);
    bytes.remove_prefix(size);
  }
  return std::rotr(~crc, 15) + kMask;
}

bool IsEventFile(std::string_view head) {
  return head.size() > kLengthBytes + kCrcBytes &&
         EndsWithItsCrc(head.substr(0, kLengthBytes + kCrcBytes));
}

absl::StatusOr<Damage> ReadEventFile(const InputFile& file,
                                     const std::function<bool(Message, int64_t)>& visit) {
  ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> stream, file.Open());
  Damage damage;
  tensorflow::Event event;
  for (std::string bytes;;) {
    ASSIGN_OR_RETURN(bool whole, ReadExactly(*stream, kLengthBytes + kCrcBytes, bytes));
    if (!whole) return Damage{!bytes.empty() || stream->cut_off(), damage.malformed};
    const auto length = LittleEndian<uint64_t>(bytes);
    if (!EndsWithItsCrc(bytes) || length > INT32_MAX) return Damage{.malformed = true};
    ASSIGN_OR_RETURN(whole, ReadExactly(*stream, length + kCrcBytes, bytes));
    if (!whole) return Damage{.cut_off = true};
    if (!EndsWithItsCrc(bytes) || !Parse(std::string_view(bytes).substr(0, length), event)) {
      damage.malformed = true;
      continue;
    }
    Message message = TakeMessage(event);
    if (message.content != Content::kUnknown && !visit(std::move(message), event.step())) {
      return damage;
    }
  }
}

}  // namespace proflint::tfprof
