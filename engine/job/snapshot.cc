#include "engine/job/snapshot.h"

#include <fmt/core.h>
#include <zstd.h>

#include <charconv>
#include <memory>
#include <new>

#include "engine/base/status.h"
#include "engine/io/decompress.h"
#include "engine/io/folder.h"
#include "engine/job/stored_rank.h"
#include "engine/model/hide_home.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/registry.h"
#include "proto/snapshot.pb.h"

namespace proflint {
namespace {

// The zero byte makes git treat the file as binary, and leave its line ends alone.
constexpr std::string_view kEndOfHeader("\n\0", 2);
constexpr int kCompressionLevel = 9;
// Like ranks compress far better than any profile, so the limit on the ratio has this floor.
constexpr uint64_t kAlwaysAllowedBytes = 256 << 20;

absl::Status Damaged(std::string_view how) {
  return absl::DataLossError(
      fmt::format("the snapshot is damaged: {}\n"
                  "  help: restore it, or write it again with `proflint snapshot`",
                  how));
}

// The frame after the header.
absl::StatusOr<std::string_view> CheckHeader(std::string_view bytes) {
  bytes.remove_prefix(std::min(bytes.size(), kSnapshotMagic.size()));
  int version = 0;
  bytes.remove_prefix(std::from_chars(bytes.data(), bytes.data() + bytes.size(), version).ptr -
                      bytes.data());
  if (bytes.starts_with("\r\n")) return Damaged("its line ends were converted; keep it binary");
  if (version < 1 || !bytes.starts_with(kEndOfHeader)) return Damaged("its header is broken");
  if (version > kSnapshotVersion) {
    return absl::FailedPreconditionError(
        fmt::format("the snapshot is of format version {}, from a newer proflint; this one reads "
                    "up to version {}\n  help: upgrade proflint",
                    version, kSnapshotVersion));
  }
  return bytes.substr(kEndOfHeader.size());
}

absl::StatusOr<std::string> Decompress(std::string_view frame, const Limits& limits) {
  constexpr size_t kDescriptor = 4;
  constexpr char kHasChecksum = 0x04;
  if (ZSTD_findFrameCompressedSize(frame.data(), frame.size()) != frame.size()) {
    return Damaged("it is cut short or has the wrong length");
  }
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > INT32_MAX || frame.size() <= kDescriptor || (frame[kDescriptor] & kHasChecksum) == 0) {
    return Damaged("its header is broken");
  }
  const auto expanded = static_cast<int64_t>(size);
  RETURN_IF_ERROR(
      CheckExpansion(size <= kAlwaysAllowedBytes ? expanded : std::ssize(frame), expanded, limits));
  std::string content(size, '\0');
  if (ZSTD_decompress(content.data(), size, frame.data(), frame.size()) != size) {
    return Damaged("its checksum does not match");
  }
  return content;
}

absl::StatusOr<std::vector<MappedRank>> Decode(const InputFile& file,
                                               std::span<const std::string_view> only) {
  ASSIGN_OR_RETURN(const std::string bytes, file.ReadAll());
  ASSIGN_OR_RETURN(const std::string_view frame, CheckHeader(bytes));
  ASSIGN_OR_RETURN(const std::string content, Decompress(frame, file.limits()));
  // A history reads thousands, and would spend a third of its time in the allocator.
  google::protobuf::Arena arena;
  stored::Snapshot& snapshot = *stored::Snapshot::default_instance().New(&arena);
  if (!snapshot.ParseFromString(content)) return Damaged("its content does not parse");
  if (snapshot.ranks().empty()) return Damaged("it holds no rank");
  std::vector<MappedRank> ranks;
  for (const stored::Rank& each : snapshot.ranks()) {
    std::optional<MappedRank> rank = RestoreRank(each, only);
    if (!rank) return Damaged("a table lacks rows or cells");
    HideHome(rank->summary);  // Whoever wrote it may have kept a home.
    ranks.push_back(*std::move(rank));
  }
  return ranks;
}

}  // namespace

bool IsSnapshot(std::string_view head) { return head.starts_with(kSnapshotMagic); }

std::vector<InputFile> SnapshotsAt(const std::string& path, const Limits& limits,
                                   std::span<const std::string> other_runs) {
  const bool in_folder = IsFolder(path);
  std::vector<InputFile> snapshots;
  for (const std::string& each :
       in_folder ? ListRunFiles(path, other_runs).value_or(std::vector<std::string>())
                 : std::vector{path}) {
    const absl::StatusOr<InputFile> file = InputFile::FromPath(each, limits);
    if (!file.ok()) continue;
    if ((in_folder && each.ends_with(".snapshot")) || IsSnapshot(file->Head().value_or(""))) {
      snapshots.push_back(*file);
    }
  }
  return snapshots;
}

absl::StatusOr<std::string> EncodeSnapshot(std::span<const MappedRank> ranks) {
  // Serialised messages merge when joined, so only one rank is held as a message at a time.
  std::string content;
  for (const MappedRank& rank : ranks) {
    stored::Snapshot part;
    StoreRank(rank, *part.add_ranks());
    if (!part.AppendToString(&content) || content.size() > INT32_MAX) {
      return absl::OutOfRangeError("a snapshot holds at most 2 GiB; write several of fewer ranks");
    }
  }

  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, kCompressionLevel);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  const size_t size =
      ZSTD_compress2(zstd.get(), frame.data(), frame.size(), content.data(), content.size());
  if (ZSTD_isError(size) != 0) return absl::InternalError(ZSTD_getErrorName(size));
  frame.resize(size);
  return fmt::format("{}{}{}{}", kSnapshotMagic, kSnapshotVersion, kEndOfHeader, frame);
}

absl::StatusOr<std::vector<MappedRank>> ReadSnapshot(const InputFile& file,
                                                     std::span<const std::string_view> only) {
  try {
    absl::StatusOr<std::vector<MappedRank>> ranks = Decode(file, only);
    if (ranks.ok()) return ranks;
    return FileError(file.name(), ranks.status());
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        AboutFile(file.name(), "there is not enough memory to read it"));
  }
}

}  // namespace proflint
