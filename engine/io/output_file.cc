#include "engine/io/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <random>

#include "absl/strings/numbers.h"
#include "engine/base/status.h"
#include "engine/io/descriptor.h"
#include "engine/io/input_file.h"

namespace proflint {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;

// The number N, if `path` is /proc/self/fd/N under any of its names.
std::optional<int> OwnDescriptorAt(const fs::path& path) {
  std::error_code error;
  int number = 0;
  if (!absl::SimpleAtoi(path.filename().string(), &number)) return std::nullopt;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", error)) return std::nullopt;
  return number;
}

// Stops at an open descriptor: replacing the file behind it would lose what else is written there.
fs::path FollowLinks(fs::path path) {
  for (int links = 0; links < kMaxLinks && !OwnDescriptorAt(path); ++links) {
    std::error_code error;
    const fs::path target = fs::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / target;
  }
  return path;
}

// What `given` names once its folders are made: "new/../a" names nothing until then.
fs::path TargetOf(const std::string& given) {
  std::error_code error;
  const fs::path path = fs::absolute(FollowLinks(given), error);
  const fs::path folder = fs::weakly_canonical(path.parent_path(), error);
  return error ? path : FollowLinks(folder / path.filename());
}

bool AreOneFile(const std::string& a, const std::string& b) {
  std::error_code absent;
  return TargetOf(a) == TargetOf(b) || fs::equivalent(TargetOf(a), TargetOf(b), absent);
}

absl::Status Refusal(const std::string& path, std::string_view cause, std::string_view help) {
  return absl::FailedPreconditionError(
      fmt::format("{}: {}, so it is not written\n  help: {}", path, cause, help));
}

absl::StatusOr<std::string> StartOf(const fs::path& path, size_t most_bytes) {
  ASSIGN_OR_RETURN(const InputFile file, InputFile::FromPath(path));
  ASSIGN_OR_RETURN(const auto stream, file.Open());
  std::string start, block(std::min(most_bytes, size_t{64} << 10), '\0');
  while (start.size() < most_bytes) {
    ASSIGN_OR_RETURN(const size_t size, stream->Read(block));
    if (size == 0) break;
    start.append(block, 0, size);
  }
  return start;
}

absl::Status Append(const fs::path& path, const OutputFile::Fill& fill) {
  if (const auto descriptor = OwnDescriptorAt(path)) return fill(*descriptor);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
  return file.valid() ? fill(file.number()) : LastSystemError();
}

// A hidden name beside the target. Signals wait until the file has left it.
class DraftName {
 public:
  explicit DraftName(const fs::path& folder)
      : path_(folder / fmt::format(".proflint-{}-{:x}.tmp", getpid(), std::random_device()())) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  DraftName(const DraftName&) = delete;
  DraftName& operator=(const DraftName&) = delete;
  ~DraftName() {
    unlink(c_str());
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

  const char* c_str() const { return path_.c_str(); }

 private:
  fs::path path_;
  sigset_t before_{};
};

absl::Status Replace(const fs::path& path, const OutputFile::Fill& fill) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) return LastSystemError();
  const fs::path folder = path.parent_path();
  std::error_code ignored;  // The open below reports it.
  fs::create_directories(folder, ignored);

  // The file gets a name only once it is whole, except on NFS and the like, which cannot do that.
  std::optional<DraftName> draft;
  Descriptor file(open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0666));
  if (!file.valid()) {
    file = Descriptor(
        open(draft.emplace(folder).c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }
  if (!file.valid()) return LastSystemError();
  RETURN_IF_ERROR(fill(file.number()));
  // Some file systems have no permissions, and some cannot sync.
  if (exists) fchmod(file.number(), old.st_mode & 0777);
  if (fsync(file.number()) != 0 && errno != EINVAL) return LastSystemError();

  if (!draft) {
    // A link cannot take the place of a file; only a rename can.
    const char* name = exists ? draft.emplace(folder).c_str() : path.c_str();
    const std::string unnamed = fmt::format("/proc/self/fd/{}", file.number());
    if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0) {
      return LastSystemError();
    }
  }
  return draft && rename(draft->c_str(), path.c_str()) != 0 ? LastSystemError() : absl::OkStatus();
}

}  // namespace

absl::Status CheckIsNoInput(const std::string& path, std::span<const std::string> inputs) {
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (!fs::is_regular_file(TargetOf(path), absent)) break;
    if (fs::equivalent(TargetOf(path), input == "-" ? "/dev/stdin" : input, absent)) {
      return Refusal(path, "this is an input", "write to another file");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<OutputFile> OutputFile::Claim(std::string path, Replaceable replaceable,
                                             std::span<const std::string> inputs) {
  RETURN_IF_ERROR(CheckIsNoInput(path, inputs));
  OutputFile file(std::move(path), std::move(replaceable));
  RETURN_IF_ERROR(file.CheckContent());
  return file;
}

bool OutputFile::is_stream() const {
  std::error_code absent;
  const fs::path target = TargetOf(path_);
  const char* summary = std::getenv("GITHUB_STEP_SUMMARY");
  return OwnDescriptorAt(target) || fs::is_other(target, absent) ||
         (summary != nullptr && AreOneFile(path_, summary));
}

absl::Status OutputFile::CheckApartFrom(const std::string& other) const {
  if (is_stream() || !AreOneFile(path_, other)) return absl::OkStatus();
  return Refusal(path_, "two outputs go to this file", "give each output a file of its own");
}

absl::Status OutputFile::CheckContent() const {
  std::error_code absent;
  const fs::path target = TargetOf(path_);
  if (is_stream() || !fs::is_regular_file(target, absent) || fs::is_empty(target, absent)) {
    return absl::OkStatus();
  }
  if (replaceable_.recognizes) {
    const absl::StatusOr<std::string> start = StartOf(target, replaceable_.most_bytes);
    if (start.ok() && replaceable_.recognizes(*start)) return absl::OkStatus();
  }
  return Refusal(path_, fmt::format("this file exists and is not {}", replaceable_.name),
                 "write to another file, or remove this one first");
}

absl::Status OutputFile::Write(std::string_view content) const {
  return WriteWith([content](int descriptor) { return WriteAll(descriptor, content); });
}

absl::Status OutputFile::WriteWith(const Fill& fill) const {
  // A profiler may have written there since the claim.
  RETURN_IF_ERROR(CheckContent());
  absl::Status status = (is_stream() ? Append : Replace)(TargetOf(path_), fill);
  if (status.ok()) return status;
  return {status.code(), fmt::format("cannot write {}: {}", path_, std::string(status.message()))};
}

}  // namespace proflint
