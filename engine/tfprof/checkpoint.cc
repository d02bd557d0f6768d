#include "engine/tfprof/checkpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <fstream>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/tfprof/event_file.h"
#include "engine/readers/tfprof/recording.h"
#include "engine/readers/tfprof/text_format.h"
#include "proto/tensorflow/graph.pb.h"

namespace proflint::tfprof {
namespace {

namespace fs = std::filesystem;

// `size` bytes at `offset`; all of the file if `size` is negative.
absl::StatusOr<std::string> ReadPart(const std::string& path, int64_t offset, int64_t size) {
  std::error_code error;
  const auto length = static_cast<int64_t>(fs::file_size(path, error));
  if (error) return FileError(path, error.message());
  if (size < 0) size = length;
  if (offset < 0 || offset > length || size > length - offset)
    return FileError(path, "is cut short");
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(offset).read(bytes.data(), size)) return FileError(path, "cannot be read");
  return bytes;
}

absl::StatusOr<std::string> FindPrefix(const std::string& path) {
  std::error_code error;
  if (fs::exists(path + ".index", error)) return path;
  if (!fs::is_directory(path, error)) {
    for (const std::string_view suffix : {".index", ".meta", ".data-"}) {
      std::string prefix = path.substr(0, path.rfind(suffix));
      if (fs::exists(prefix + ".index", error)) return prefix;
    }
    return FileError(path, "is not the prefix of a checkpoint: there is no such .index file");
  }
  const fs::path folder = path;
  if (fs::exists(folder / "variables/variables.index", error))
    return folder / "variables/variables";
  ASSIGN_OR_RETURN(const std::string text, ReadPart(folder / "checkpoint", 0, -1));
  tensorflow::CheckpointState state;
  if (!Parse(TextToBinary("tensorflow.CheckpointState", text).value_or("!"), state)) {
    return FileError((folder / "checkpoint").string(), "does not name a checkpoint");
  }
  // The path in it is that of the machine that trained.
  return folder / fs::path(state.model_checkpoint_path()).filename();
}

// The index is a table in LevelDB's format. Calls `visit(key, value)` for each entry of the block
// whose offset and size `handle` holds. False if the block is damaged or compressed.
bool ForEachInBlock(std::string_view table, std::string_view handle, auto visit) {
  constexpr size_t kTrailerBytes = 5, kCountBytes = 4, kLongestKey = 64 << 10;
  const uint64_t offset = TakeVarint(handle).value_or(0), size = TakeVarint(handle).value_or(0);
  if (offset > table.size() || size > table.size() || size < kCountBytes ||
      offset + size + kTrailerBytes > table.size() || table[offset + size] != 0 ||
      MaskedCrc(table.substr(offset, size + 1)) !=
          LittleEndian<uint32_t>(table.substr(offset + size + 1))) {
    return false;
  }
  const uint64_t restarts = LittleEndian<uint32_t>(table.substr(offset + size - kCountBytes));
  if ((restarts + 1) * kCountBytes > size) return false;
  std::string_view entries = table.substr(offset, size - (restarts + 1) * kCountBytes);
  for (std::string key; !entries.empty();) {
    const auto shared = TakeVarint(entries), fresh = TakeVarint(entries),
               value = TakeVarint(entries);
    if (!shared || !fresh || !value || *shared > std::min(key.size(), kLongestKey) ||
        *fresh > entries.size() || *value > entries.size() - *fresh) {
      return false;
    }
    key.resize(*shared);
    key += entries.substr(0, *fresh);
    if (!visit(key, entries.substr(*fresh, *value))) return false;
    entries.remove_prefix(*fresh + *value);
  }
  return true;
}

template <typename Stored, typename Bits, typename Wide>
bool Unpack(std::string_view bytes, int64_t elements, std::vector<Wide>& values) {
  if (Times(elements, sizeof(Stored)) != std::ssize(bytes)) return false;
  for (; !bytes.empty(); bytes.remove_prefix(sizeof(Stored))) {
    values.push_back(std::bit_cast<Stored>(LittleEndian<Bits>(bytes)));
  }
  return true;
}

// Their lengths, a checksum of those, and their bytes.
bool UnpackTexts(std::string_view bytes, int64_t elements, std::vector<std::string>& texts) {
  constexpr size_t kCrcBytes = 4;
  std::vector<uint64_t> lengths;
  while (std::ssize(lengths) < elements) {
    const std::optional<uint64_t> length = TakeVarint(bytes);
    if (!length) return false;
    lengths.push_back(*length);
  }
  bytes.remove_prefix(std::min(bytes.size(), kCrcBytes));
  for (const uint64_t length : lengths) {
    if (length > bytes.size()) return false;
    texts.push_back(ToValidUtf8(bytes.substr(0, length)));
    bytes.remove_prefix(length);
  }
  return true;
}

bool HasValues(int dtype) {
  using enum tensorflow::DataType;
  return std::ranges::count(std::array{DT_FLOAT, DT_DOUBLE, DT_INT32, DT_INT64, DT_STRING}, dtype) >
         0;
}

// The checksum of strings, like that of variants, is not that of their bytes.
bool UnpackValues(std::string_view bytes, uint32_t crc, Tensor& tensor) {
  const int64_t elements = TensorType{.ranked = true, .sizes = tensor.sizes}.Elements();
  if (tensor.dtype == tensorflow::DT_STRING) return UnpackTexts(bytes, elements, tensor.texts);
  if (MaskedCrc(bytes) != crc) return false;
  switch (tensor.dtype) {
    case tensorflow::DT_FLOAT:
      return Unpack<float, uint32_t>(bytes, elements, tensor.reals);
    case tensorflow::DT_DOUBLE:
      return Unpack<double, uint64_t>(bytes, elements, tensor.reals);
    case tensorflow::DT_INT32:
      return Unpack<int32_t, uint32_t>(bytes, elements, tensor.integers);
    default:
      return Unpack<int64_t, uint64_t>(bytes, elements, tensor.integers);
  }
}

}  // namespace

absl::StatusOr<Checkpoint> Checkpoint::Open(const std::string& path) {
  constexpr size_t kFooterBytes = 48;
  Checkpoint checkpoint;
  ASSIGN_OR_RETURN(checkpoint.prefix_, FindPrefix(path));
  const std::string index_path = checkpoint.prefix_ + ".index";
  ASSIGN_OR_RETURN(const std::string table, ReadPart(index_path, 0, -1));
  if (table.size() < kFooterBytes || !table.ends_with(kCheckpointIndexMagic)) {
    return FileError(index_path, "is cut short, or is not a checkpoint's index");
  }
  // The footer holds two handles; the second is that of the block that lists the others.
  std::string_view handle = std::string_view(table).substr(table.size() - kFooterBytes);
  TakeVarint(handle);
  TakeVarint(handle);
  const bool sound = ForEachInBlock(table, handle, [&](const std::string&, std::string_view block) {
    return ForEachInBlock(table, block, [&](const std::string& key, std::string_view value) {
      return checkpoint.entries_.emplace(key, value).second;
    });
  });
  const auto first = checkpoint.entries_.extract("");  // No tensor, but the header.
  tensorflow::BundleHeaderProto header;
  if (!sound || !first || !Parse(first.mapped(), header))
    return FileError(index_path, "is damaged");
  if (header.endianness() != tensorflow::BundleHeaderProto::LITTLE) {
    return FileError(index_path, "was written on a big-endian machine, which is not supported");
  }
  checkpoint.shards_ = header.num_shards();
  return checkpoint;
}

absl::StatusOr<Tensor> Checkpoint::Read(std::string_view name) const {
  const std::string damaged = fmt::format("the tensor {} is damaged", Printable(name));
  tensorflow::BundleEntryProto entry;
  if (!Parse(entries_.find(name)->second, entry) || entry.size() < 0) {
    return FileError(prefix_ + ".index", damaged);
  }
  Tensor tensor{entry.dtype()};
  for (const auto& dim : entry.shape().dim()) tensor.sizes.push_back(dim.size());
  if (!entry.slices().empty() || !HasValues(tensor.dtype)) return tensor;
  const std::string shard =
      fmt::format("{}.data-{:05}-of-{:05}", prefix_, entry.shard_id(), shards_);
  ASSIGN_OR_RETURN(const std::string bytes, ReadPart(shard, entry.offset(), entry.size()));
  if (!UnpackValues(bytes, entry.crc32c(), tensor)) return FileError(shard, damaged);
  return tensor;
}

}  // namespace proflint::tfprof
