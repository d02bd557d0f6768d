#include "engine/io/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <mutex>
#include <utility>

#include "engine/base/status.h"
#include "engine/io/content_stream.h"
#include "engine/io/decompress.h"
#include "engine/io/file_state.h"
#include "engine/io/progress.h"

namespace proflint {
namespace {

using State = InputFile::State;

constexpr size_t kCopyBytes = size_t{1} << 20;

// A file's bytes as they are stored.
class StoredStream final : public ByteStream {
 public:
  StoredStream(std::shared_ptr<const State> state, std::shared_ptr<const Descriptor> file)
      : state_(std::move(state)), file_(std::move(file)) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    // A file at a path may have grown since it was found.
    if (state_->path.empty()) {
      buffer = buffer.first(std::min<size_t>(buffer.size(), state_->size - position_));
    }
    size_t filled = file_ ? 0 : state_->bytes.copy(buffer.data(), buffer.size(), position_);
    while (filled < buffer.size()) {
      const ssize_t size = pread(file_->number(), buffer.data() + filled, buffer.size() - filled,
                                 state_->offset + position_ + static_cast<int64_t>(filled));
      if (size < 0 && errno == EINTR) continue;
      if (size < 0) return LastSystemError();
      if (size == 0) break;
      filled += size;
    }
    position_ += static_cast<int64_t>(filled);
    Progress::Advance(static_cast<int64_t>(filled));
    return filled;
  }
  int64_t Pass(int64_t most) override {
    const int64_t passed = std::max<int64_t>(std::min(most, state_->size - position_), 0);
    position_ += passed;
    return passed;
  }
  bool cut_off() const override { return state_->cut_off; }

 private:
  std::shared_ptr<const State> state_;
  std::shared_ptr<const Descriptor> file_;
  int64_t position_ = 0;
};

absl::StatusOr<Descriptor> OpenToRead(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return LastSystemError();
  return file;
}

absl::StatusOr<Content> ContentOf(const std::shared_ptr<State>& state) {
  std::shared_ptr<const Descriptor> file = state->scratch;
  if (!state->path.empty()) {
    ASSIGN_OR_RETURN(Descriptor opened, OpenToRead(state->path));
    file = std::make_shared<Descriptor>(std::move(opened));
  }
  return OpenContent(std::make_unique<StoredStream>(state, std::move(file)), state->limits);
}

absl::Status CutOffError() {
  return absl::DataLossError("its compressed data is cut off or damaged; copy the file again");
}

// Readers open a file more than once, so what comes through a pipe is kept.
absl::Status Drain(int pipe, State& state) {
  ASSIGN_OR_RETURN(Descriptor scratch, CreateScratchFile());
  std::string buffer(kCopyBytes, '\0');
  while (true) {
    const ssize_t size = read(pipe, buffer.data(), buffer.size());
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) return LastSystemError();
    if (size == 0) break;
    state.size += size;
    RETURN_IF_ERROR(CheckExpansion(state.size, state.size, state.limits));
    const absl::Status written = WriteAll(scratch.number(), {buffer.data(), buffer.data() + size});
    if (!written.ok()) return TemporaryFileError(written);
  }
  state.scratch = std::make_shared<Descriptor>(std::move(scratch));
  return absl::OkStatus();
}

absl::StatusOr<InputFile> FromPipe(const std::string& path, const Limits& limits) {
  static std::mutex mutex;
  static std::map<std::string, absl::StatusOr<InputFile>> drained;
  const std::scoped_lock lock(mutex);
  if (const auto found = drained.find(path); found != drained.end()) return found->second;

  const Descriptor pipe(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!pipe.valid()) return LastSystemError();
  if (isatty(pipe.number()) == 1) {
    return absl::InvalidArgumentError("is a terminal; pipe a profile in, or name its file");
  }
  auto state = std::make_shared<State>();
  state->name = path == "-" ? "standard input" : path;
  state->limits = limits;
  const absl::Status status = Drain(pipe.number(), *state);
  if (!status.ok()) return drained[path] = status;
  return drained[path] = InputFile(std::move(state));
}

absl::Status Copy(ByteStream& stream, const Descriptor& file) {
  std::string buffer(kCopyBytes, '\0');
  while (true) {
    ASSIGN_OR_RETURN(const size_t size, stream.Read(buffer));
    if (size == 0) return stream.cut_off() ? CutOffError() : absl::OkStatus();
    const absl::Status written = WriteAll(file.number(), {buffer.data(), size});
    if (!written.ok()) return TemporaryFileError(written);
  }
}

}  // namespace

absl::StatusOr<InputFile> InputFile::FromPath(const std::string& path, const Limits& limits) {
  if (path == "-") return FromPipe(path, limits);
  struct stat facts = {};
  if (stat(path.c_str(), &facts) != 0) return LastSystemError();
  if (S_ISDIR(facts.st_mode)) return absl::InvalidArgumentError("is a folder, not a file");
  if (S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode)) return FromPipe(path, limits);
  if (!S_ISREG(facts.st_mode)) return absl::InvalidArgumentError("is a device, not a file");
  RETURN_IF_ERROR(CheckExpansion(facts.st_size, facts.st_size, limits));
  auto state = std::make_shared<State>();
  state->name = state->path = path;
  state->limits = limits;
  state->size = facts.st_size;
  state->modified_ns = EpochNanoseconds(facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
  return InputFile(std::move(state));
}

InputFile InputFile::FromBytes(std::string name, std::string bytes, const Limits& limits) {
  auto state = std::make_shared<State>();
  state->name = std::move(name);
  state->limits = limits;
  state->size = static_cast<int64_t>(bytes.size());
  state->bytes = std::move(bytes);
  return InputFile(std::move(state));
}

const std::string& InputFile::name() const { return state_->name; }
const Limits& InputFile::limits() const { return state_->limits; }
int64_t InputFile::stored_bytes() const { return state_->size; }
int64_t InputFile::modified_ns() const { return state_->modified_ns; }

absl::StatusOr<std::unique_ptr<ByteStream>> InputFile::Open() const {
  ASSIGN_OR_RETURN(Content content, ContentOf(state_));
  return std::move(content.stream);
}

absl::StatusOr<std::string> InputFile::Head() const {
  ASSIGN_OR_RETURN(const auto stream, Open());
  std::string head(kHeadBytes, '\0');
  ASSIGN_OR_RETURN(const size_t size, stream->Read(head));
  if (size == 0 && stream->cut_off()) return CutOffError();
  head.resize(size);
  return head;
}

absl::StatusOr<std::string> InputFile::ReadAll() const {
  ASSIGN_OR_RETURN(const auto stream, Open());
  std::string all;
  all.reserve(state_->size + kHeadBytes);
  while (true) {
    const size_t before = all.size();
    all.resize(before + kHeadBytes);
    ASSIGN_OR_RETURN(const size_t size, stream->Read(std::span(all).subspan(before)));
    all.resize(before + size);
    if (size < kHeadBytes) break;
  }
  if (stream->cut_off()) return CutOffError();
  return all;
}

absl::StatusOr<Descriptor> InputFile::OpenPlain() const {
  ASSIGN_OR_RETURN(const Content content, ContentOf(state_));
  if (content.as_stored && !state_->path.empty()) return OpenToRead(state_->path);
  ASSIGN_OR_RETURN(Descriptor copy, CreateScratchFile());
  RETURN_IF_ERROR(Copy(*content.stream, copy));
  lseek(copy.number(), 0, SEEK_SET);
  return copy;
}

}  // namespace proflint
