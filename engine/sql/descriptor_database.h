#pragma once

#include <sqlite3.h>

#include <string>

#include "engine/sql/handles.h"

namespace proflint {

// A SQLite database in an open file, which need have no name. It makes no other file, and has no
// journal: after a failure the file is worthless.
class DescriptorDatabase {
 public:
  // Borrows `descriptor`, which is open to read and write.
  explicit DescriptorDatabase(int descriptor);
  DescriptorDatabase(const DescriptorDatabase&) = delete;
  DescriptorDatabase& operator=(const DescriptorDatabase&) = delete;
  ~DescriptorDatabase();

  sqlite3* get() const { return db_.get(); }
  // Why the latest statement failed.
  std::string Failure() const;

 private:
  struct File;

  int descriptor_;
  int system_error_ = 0;
  std::string vfs_name_;
  sqlite3_vfs vfs_;
  SqliteHandle db_;
};

}  // namespace proflint
