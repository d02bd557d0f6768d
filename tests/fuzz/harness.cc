#include "tests/fuzz/harness.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "engine/readers/tfprof/event_file.h"

namespace proflint::fuzz {
namespace {

namespace fs = std::filesystem;

struct Folder {
  Folder() { fs::create_directory(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path = fs::temp_directory_path() / ("proflint-fuzz-" + std::to_string(getpid()));
};

}  // namespace

std::string Save(std::string_view name, std::string_view content) {
  static const Folder folder;
  const fs::path path = folder.path / name;
  // A file system may flush a file that is emptied and written again, but not a new one.
  fs::remove(path);
  if (!(std::ofstream(path, std::ios::binary) << content)) abort();
  return path;
}

void Require(bool holds, std::string_view promise, std::string_view detail) {
  if (holds) return;
  std::cerr << "Broken: " << promise << ": " << detail << '\n';
  abort();
}

void AppendVarint(uint64_t value, std::string& bytes) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

std::string ChecksumOf(std::string_view record) {
  const uint32_t crc = tfprof::MaskedCrc(record);
  return {reinterpret_cast<const char*>(&crc), sizeof(crc)};
}

}  // namespace proflint::fuzz
