#include "engine/readers/nsys/descriptor_vfs.h"

#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

namespace proflint::nsys {
namespace {

struct OpenFile {
  sqlite3_file base;
  int descriptor;
};

int DescriptorOf(sqlite3_file* file) { return reinterpret_cast<OpenFile*>(file)->descriptor; }

int Read(sqlite3_file* file, void* buffer, int size, sqlite3_int64 offset) {
  const ssize_t read = TEMP_FAILURE_RETRY(pread(DescriptorOf(file), buffer, size, offset));
  if (read < 0) return SQLITE_IOERR_READ;
  std::memset(static_cast<char*>(buffer) + read, 0, size - read);
  return read == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

int Size(sqlite3_file* file, sqlite3_int64* size) {
  struct stat facts = {};
  if (fstat(DescriptorOf(file), &facts) != 0) return SQLITE_IOERR_FSTAT;
  *size = facts.st_size;
  return SQLITE_OK;
}

// An immutable file is never written or locked, and its journals are ignored.
constexpr sqlite3_io_methods kMethods = {
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead = Read,
    .xWrite = [](sqlite3_file*, const void*, int, sqlite3_int64) { return SQLITE_READONLY; },
    .xTruncate = [](sqlite3_file*, sqlite3_int64) { return SQLITE_READONLY; },
    .xSync = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileSize = Size,
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock = [](sqlite3_file*, int* reserved) { return *reserved = 0; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 0; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; },
};

int Open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* out_flags) {
  file->pMethods = nullptr;
  if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return SQLITE_CANTOPEN;
  *reinterpret_cast<OpenFile*>(file) = {{&kMethods},
                                        static_cast<int>(sqlite3_uri_int64(name, "fd", -1))};
  if (out_flags != nullptr) *out_flags = flags;
  return SQLITE_OK;
}

const char* RegisterVfs() {
  static sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
  vfs.zName = "proflint-descriptor";
  vfs.szOsFile = sizeof(OpenFile);
  vfs.xOpen = Open;
  sqlite3_vfs_register(&vfs, /*makeDflt=*/0);
  return vfs.zName;
}

}  // namespace

std::string UriOf(const Descriptor& file) {
  static const char* const vfs = RegisterVfs();
  return fmt::format("file:/export?immutable=1&vfs={}&fd={}", vfs, file.number());
}

}  // namespace proflint::nsys
