#include "engine/io/descriptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace proflint {

Descriptor::~Descriptor() {
  if (valid()) close(number_);
}

absl::Status LastSystemError() {
  const int error = errno;
  const std::string message = std::generic_category().message(error);
  return error == ENOENT ? absl::NotFoundError(message) : absl::UnavailableError(message);
}

absl::Status WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return LastSystemError();
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

std::string TemporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

absl::Status TemporaryFileError(const absl::Status& cause) {
  return {cause.code(), absl::StrCat("cannot write a temporary copy in ", TemporaryFolder(), ": ",
                                     cause.message(), "; set TMPDIR to a folder with room")};
}

absl::StatusOr<Descriptor> CreateScratchFile() {
  Descriptor nameless(open(TemporaryFolder().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (nameless.valid()) return nameless;
  // Network file systems have no O_TMPFILE.
  std::string path = TemporaryFolder() + "/proflint-XXXXXX";
  if (Descriptor file(mkostemp(path.data(), O_CLOEXEC)); file.valid()) {
    unlink(path.c_str());
    return file;
  }
  // A container may have no folder to write in.
  Descriptor memory(memfd_create("proflint", MFD_CLOEXEC));
  if (!memory.valid()) return LastSystemError();
  return memory;
}

}  // namespace proflint
