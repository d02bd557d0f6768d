#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace proflint {

class Descriptor;

// Far above real profiles, so that only a damaged or hostile file meets one.
struct Limits {
  int64_t max_bytes = int64_t{1} << 40;          // Of one file, decompressed.
  int64_t max_string_bytes = int64_t{64} << 20;  // Of one name, or one event of a JSON trace.
  int64_t max_depth = 100;                       // Of nested JSON values or messages.
  int64_t max_ratio = 1000;                      // Decompressed bytes for each compressed one.
};

// A file's content, decompressed, from start to end.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  // Fills `buffer` unless the content ends first, and returns the number of bytes; 0 at the end.
  virtual absl::StatusOr<size_t> Read(std::span<char> buffer) = 0;
  // Moves past up to `most` bytes, if that costs less than reading them, and returns how many.
  virtual int64_t Pass(int64_t /*most*/) { return 0; }
  // At the end: whether compressed data stopped early or was damaged, so that content is missing.
  virtual bool cut_off() const = 0;
};

// A file on disk, a member of an archive, or standard input; plain, gzip or zstd. Cheap to copy.
// Text with a byte-order mark reads as UTF-8 without one. It may be opened any number of times,
// from any thread. Errors do not name the file: the caller that reports them does.
class InputFile {
 public:
  static constexpr size_t kHeadBytes = size_t{64} << 10;

  struct State;
  explicit InputFile(std::shared_ptr<State> state) : state_(std::move(state)) {}

  // A regular file, a pipe, or "-". A pipe is drained once, and gives the same file again.
  static absl::StatusOr<InputFile> FromPath(const std::string& path, const Limits& limits = {});
  static InputFile FromBytes(std::string name, std::string bytes, const Limits& limits = {});

  // For messages, and to find files beside it. It never decides the format.
  const std::string& name() const;
  const Limits& limits() const;
  // As stored, before decompression.
  int64_t stored_bytes() const;
  // Since the epoch; 0 if unknown.
  int64_t modified_ns() const;
  // The first kHeadBytes of the content, or all of it.
  absl::StatusOr<std::string> Head() const;
  absl::StatusOr<std::unique_ptr<ByteStream>> Open() const;
  // Fails if compressed data is cut off.
  absl::StatusOr<std::string> ReadAll() const;
  // An open file that holds the plain content, for libraries that must seek. If that takes a copy,
  // the copy has no name.
  absl::StatusOr<Descriptor> OpenPlain() const;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace proflint
