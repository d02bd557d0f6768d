#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace proflint {

// The files that an output may take the place of, besides empty ones. By default, none.
struct Replaceable {
  std::string_view name = "empty";  // For the refusal: "an earlier report".
  // Gets the file's content, decompressed, and cut off after `most_bytes`.
  std::function<bool(std::string_view content)> recognizes;
  size_t most_bytes = size_t{64} << 10;
};

// Fails if `path` is one of `inputs`, in which "-" is stdin.
absl::Status CheckIsNoInput(const std::string& path, std::span<const std::string> inputs);

// The only way to write a file, so that no output can take the place of what a user would miss.
// Errors name the path.
class OutputFile {
 public:
  // Changes nothing, so call it before the long work. Fails if `path` is one of `inputs`, or
  // holds anything that is not replaceable.
  static absl::StatusOr<OutputFile> Claim(std::string path, Replaceable replaceable,
                                          std::span<const std::string> inputs);

  const std::string& path() const { return path_; }
  // A pipe, a device, an open descriptor such as /dev/stdout, or GitHub's job summary. Writing adds
  // to these.
  bool is_stream() const;
  // Fails if writing this would undo what is written to `other`, which may be /dev/stdout.
  absl::Status CheckApartFrom(const std::string& other) const;

  // Creates folders, follows links and keeps permissions. A kill or a full disk leaves the old
  // file, or none, and nothing beside it.
  absl::Status Write(std::string_view content) const;
  // `fill` gets a stream, or an empty file that it may also read.
  using Fill = std::function<absl::Status(int descriptor)>;
  absl::Status WriteWith(const Fill& fill) const;

 private:
  OutputFile(std::string path, Replaceable replaceable)
      : path_(std::move(path)), replaceable_(std::move(replaceable)) {}

  absl::Status CheckContent() const;

  std::string path_;
  Replaceable replaceable_;
};

}  // namespace proflint
