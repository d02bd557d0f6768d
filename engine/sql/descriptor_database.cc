#include "engine/sql/descriptor_database.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <new>

namespace proflint {

// SQLite's own file layer opens files by name only, and will not follow /proc/self/fd.
struct DescriptorDatabase::File : sqlite3_file {
  DescriptorDatabase* owner;

  static int DescriptorOf(sqlite3_file* file) {
    return static_cast<File*>(file)->owner->descriptor_;
  }

  static int Failed(sqlite3_file* file) {
    static_cast<File*>(file)->owner->system_error_ = errno;
    return SQLITE_IOERR;
  }

  static int Read(sqlite3_file* file, void* buffer, int size, sqlite3_int64 offset) {
    const ssize_t count = pread(DescriptorOf(file), buffer, size, offset);
    if (count < 0) return Failed(file);
    std::memset(static_cast<char*>(buffer) + count, 0, size - count);
    return count == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
  }

  static int Write(sqlite3_file* file, const void* buffer, int size, sqlite3_int64 offset) {
    for (ssize_t done = 0; done < size;) {
      const ssize_t count = pwrite(DescriptorOf(file), static_cast<const char*>(buffer) + done,
                                   size - done, offset + done);
      if (count < 0) return Failed(file);
      done += count;
    }
    return SQLITE_OK;
  }

  static int Truncate(sqlite3_file* file, sqlite3_int64 size) {
    return ftruncate(DescriptorOf(file), size) == 0 ? SQLITE_OK : Failed(file);
  }

  static int Size(sqlite3_file* file, sqlite3_int64* size) {
    struct stat facts = {};
    if (fstat(DescriptorOf(file), &facts) != 0) return Failed(file);
    *size = facts.st_size;
    return SQLITE_OK;
  }

  static int Open(sqlite3_vfs* vfs, const char* /*name*/, sqlite3_file* file, int flags,
                  int* /*granted_flags*/) {
    constexpr auto kNothingToDo = [](auto...) { return SQLITE_OK; };
    static constexpr sqlite3_io_methods kMethods = {
        .iVersion = 1,
        .xClose = kNothingToDo,
        .xRead = Read,
        .xWrite = Write,
        .xTruncate = Truncate,
        .xSync = kNothingToDo,
        .xFileSize = Size,
        .xLock = kNothingToDo,
        .xUnlock = kNothingToDo,
        .xCheckReservedLock = kNothingToDo,
        .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
        .xSectorSize = [](sqlite3_file*) { return 4096; },
        .xDeviceCharacteristics = [](sqlite3_file*) { return 0; }};
    file->pMethods = nullptr;
    if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return SQLITE_CANTOPEN;
    new (file) File{{&kMethods}, static_cast<DescriptorDatabase*>(vfs->pAppData)};
    return SQLITE_OK;
  }
};

DescriptorDatabase::DescriptorDatabase(int descriptor)
    : descriptor_(descriptor),
      vfs_name_(fmt::format("proflint-{}", descriptor)),
      vfs_(*sqlite3_vfs_find(nullptr)) {
  vfs_.zName = vfs_name_.c_str();
  vfs_.pAppData = this;
  vfs_.szOsFile = sizeof(File);
  vfs_.xOpen = File::Open;
  vfs_.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) { return *exists = 0; };
  sqlite3_vfs_register(&vfs_, /*makeDflt=*/0);
  sqlite3* db = nullptr;
  sqlite3_open_v2("/unnamed", &db, SQLITE_OPEN_READWRITE, vfs_.zName);
  db_.reset(db);
  sqlite3_exec(db, "PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY", nullptr, nullptr,
               nullptr);
}

DescriptorDatabase::~DescriptorDatabase() {
  db_.reset();
  sqlite3_vfs_unregister(&vfs_);
}

std::string DescriptorDatabase::Failure() const {
  return system_error_ != 0 ? std::strerror(system_error_) : sqlite3_errmsg(get());
}

}  // namespace proflint
