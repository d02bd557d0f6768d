#include "engine/io/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/status.h"
#include "engine/io/decompress.h"
#include "engine/io/file_state.h"

namespace proflint {
namespace {

using namespace std::string_view_literals;

constexpr size_t kBlockBytes = size_t{256} << 10;
constexpr int64_t kLargestOffset = int64_t{1} << 60;
constexpr size_t kTarMagicAt = 257;

// These keep their index at the end.
bool NeedsSeeking(std::string_view head) {
  return head.starts_with("PK\x03\x04") || head.starts_with("7z\xBC\xAF\x27\x1C");
}

class Unpacker {
 public:
  explicit Unpacker(const InputFile& file) : file_(file) {}

  absl::StatusOr<Unpacked> Run() {
    RETURN_IF_ERROR(Open());
    ASSIGN_OR_RETURN(Descriptor scratch, CreateScratchFile());
    scratch_ = std::make_shared<Descriptor>(std::move(scratch));
    while (unpacked_.damage.empty()) {
      archive_entry* entry = nullptr;
      const int code = archive_read_next_header(reader_.get(), &entry);
      if (code == ARCHIVE_EOF) {
        if (LacksEndMark()) unpacked_.damage = "cut off";
        break;
      }
      if (code != ARCHIVE_OK && code != ARCHIVE_WARN) {
        unpacked_.damage = Cause();
      } else if (archive_entry_filetype(entry) == AE_IFREG) {
        RETURN_IF_ERROR(Extract(entry));
      }
    }
    RETURN_IF_ERROR(stream_status_);
    if (unpacked_.damage.empty() && stream_ && stream_->cut_off()) unpacked_.damage = "cut off";
    return std::move(unpacked_);
  }

  std::vector<InputFile> Peek() {
    constexpr size_t kMostMembers = 128;
    constexpr int64_t kMostStreamedBytes = int64_t{64} << 20;
    std::vector<InputFile> starts;
    if (!Open().ok()) return starts;
    for (int64_t streamed = 0; starts.size() < kMostMembers && streamed <= kMostStreamedBytes;) {
      archive_entry* entry = nullptr;
      const int code = archive_read_next_header(reader_.get(), &entry);
      if (code != ARCHIVE_OK && code != ARCHIVE_WARN) break;
      if (stream_) streamed += std::min(archive_entry_size(entry), kMostStreamedBytes + 1);
      if (archive_entry_filetype(entry) != AE_IFREG) continue;
      // Twice a head, for a member that is itself compressed or in UTF-16.
      std::string start(2 * InputFile::kHeadBytes + 2, '\0');
      const la_ssize_t size = archive_read_data(reader_.get(), start.data(), start.size());
      if (size < 0) break;
      starts.push_back(InputFile::FromBytes(NameOf(entry), start.substr(0, size), file_.limits()));
    }
    return starts;
  }

 private:
  absl::Status Open() {
    archive* reader = reader_.get();
    ASSIGN_OR_RETURN(const std::string head, file_.Head());
    int code = ARCHIVE_OK;
    if (NeedsSeeking(head)) {
      ASSIGN_OR_RETURN(plain_, file_.OpenPlain());
      archive_read_support_format_zip(reader);
      archive_read_support_format_7zip(reader);
      code = archive_read_open_fd(reader, plain_.number(), kBlockBytes);
    } else {
      ASSIGN_OR_RETURN(stream_, file_.Open());
      // Not all filters: some would start another program.
      archive_read_support_filter_xz(reader);
      archive_read_support_filter_bzip2(reader);
      archive_read_support_filter_lz4(reader);
      archive_read_support_format_tar(reader);
      archive_read_support_format_raw(reader);
      code = archive_read_open(reader, this, nullptr, &Unpacker::ReadBlock, nullptr);
    }
    RETURN_IF_ERROR(stream_status_);
    if (code == ARCHIVE_OK) return absl::OkStatus();
    return absl::DataLossError(absl::StrCat("is a damaged archive: ", Cause()));
  }

  static la_ssize_t ReadBlock(archive* /*reader*/, void* context, const void** block) {
    auto& self = *static_cast<Unpacker*>(context);
    const absl::StatusOr<size_t> size = self.stream_->Read(self.input_);
    self.stream_status_.Update(size.status());
    *block = self.input_.data();
    return size.ok() ? static_cast<la_ssize_t>(*size) : -1;
  }

  // libarchive takes a tar that is cut between two members for a whole one.
  bool LacksEndMark() const {
    archive* reader = reader_.get();
    return (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
           archive_filter_bytes(reader, 0) == archive_read_header_position(reader);
  }

  std::string Cause() const {
    const char* text = archive_error_string(reader_.get());
    return text == nullptr ? "unknown damage" : text;
  }

  std::string NameOf(archive_entry* entry) const {
    if (archive_format(reader_.get()) == ARCHIVE_FORMAT_RAW) return file_.name();
    const char* stored = archive_entry_pathname(entry);
    if (stored == nullptr) stored = archive_entry_pathname_utf8(entry);
    std::string_view name = stored == nullptr ? "unnamed" : stored;
    while (name.starts_with("./") || name.starts_with('/')) name.remove_prefix(1);
    return file_.name() + "/" + std::string(name);
  }

  absl::Status Extract(archive_entry* entry) {
    auto member = std::make_shared<InputFile::State>();
    member->name = NameOf(entry);
    member->limits = file_.limits();
    member->modified_ns = EpochNanoseconds(archive_entry_mtime(entry), 0);
    member->scratch = scratch_;
    member->offset = total_;
    while (true) {
      const void* block = nullptr;
      size_t size = 0;
      la_int64_t at = 0;
      const int code = archive_read_data_block(reader_.get(), &block, &size, &at);
      if (code == ARCHIVE_EOF) break;
      if (code != ARCHIVE_OK || at < member->size || at > kLargestOffset - total_) {
        unpacked_.damage = Cause();
        member->cut_off = true;
        break;
      }
      member->size = at + static_cast<int64_t>(size);
      total_ = member->offset + member->size;
      RETURN_IF_ERROR(CheckExpansion(file_.stored_bytes(), total_, file_.limits()));
      // A sparse member leaves holes.
      lseek(scratch_->number(), member->offset + at, SEEK_SET);
      const absl::Status written =
          WriteAll(scratch_->number(), {static_cast<const char*>(block), size});
      if (!written.ok()) return TemporaryFileError(written);
    }
    unpacked_.files.emplace_back(std::move(member));
    return absl::OkStatus();
  }

  const InputFile& file_;
  Descriptor plain_;
  std::unique_ptr<ByteStream> stream_;
  absl::Status stream_status_;
  std::string input_ = std::string(kBlockBytes, '\0');
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
  std::shared_ptr<const Descriptor> scratch_;
  int64_t total_ = 0;
  Unpacked unpacked_;
};

}  // namespace

bool IsArchive(std::string_view head) {
  const bool tar = head.size() > kTarMagicAt && (head.substr(kTarMagicAt, 6) == "ustar\0"sv ||
                                                 head.substr(kTarMagicAt, 8) == "ustar  \0"sv);
  const bool bzip2 = head.starts_with("BZh") && head.size() > 4 && head.substr(4, 6) == "1AY&SY";
  const bool xz = head.starts_with(
      "\xFD"
      "7zXZ\0"sv);
  const bool lz4 = head.starts_with("\x04\x22\x4D\x18");
  return tar || bzip2 || xz || lz4 || NeedsSeeking(head);
}

absl::StatusOr<Unpacked> Unpack(const InputFile& archive) { return Unpacker(archive).Run(); }

std::vector<InputFile> PeekInto(const InputFile& archive) { return Unpacker(archive).Peek(); }

}  // namespace proflint
