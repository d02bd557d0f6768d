#include "engine/readers/tfprof/text_format.h"

#include <fmt/core.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <algorithm>

#include "engine/base/text.h"

namespace proflint::tfprof {
namespace {

namespace protobuf = google::protobuf;

constexpr unsigned char kDescriptors[] = {
#include "proto/tensorflow.descriptors.inc"
};

// A pool of our own, since the process may hold TensorFlow's messages under the same names.
struct Schema {
  Schema() {
    protobuf::FileDescriptorSet files;
    if (!files.ParseFromArray(kDescriptors, sizeof(kDescriptors))) return;
    for (const auto& file : files.file()) pool.BuildFile(file);
  }

  protobuf::DescriptorPool pool;
  protobuf::DynamicMessageFactory factory;
};

struct FirstError : protobuf::io::ErrorCollector {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(int at_line, int at_column, const std::string& text) override {
#else
  void RecordError(int at_line, int at_column, absl::string_view text) override {
#endif
    if (!message.empty()) return;
    line = at_line;
    column = at_column;
    message = text;
  }

  int line = 0, column = 0;  // From 0.
  std::string message;
};

}  // namespace

absl::StatusOr<std::string> TextToBinary(std::string_view type, std::string_view text,
                                         const Limits& limits, Damage* damage) {
  constexpr int64_t kMostDepth = 1000;  // The parser recurses.
  constexpr size_t kLongestError = 200;
  static Schema& schema = *new Schema;
  if (text.size() > INT32_MAX) {
    return absl::InvalidArgumentError("protobuf reads no text over 2 GB; save it in binary");
  }
  protobuf::Arena arena;
  protobuf::Message* message =
      schema.factory.GetPrototype(schema.pool.FindMessageTypeByName(std::string(type)))
          ->New(&arena);
  protobuf::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  FirstError error;
  protobuf::TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  parser.AllowUnknownExtension(true);
  const auto depth = static_cast<int>(std::min(limits.max_depth, kMostDepth));
  parser.SetRecursionLimit(depth);
  parser.RecordErrorsTo(&error);
  // Merging, unlike parsing, takes files that were joined end to end.
  if (!parser.Merge(&input, message)) {
    const bool at_end = error.line > 0 && error.line >= std::ranges::count(text, '\n');
    if (error.message.starts_with("Message is too deep")) {
      return absl::InvalidArgumentError(fmt::format(
          "line {}: nests more than {} deep; if it should, raise --limit depth, up to {}",
          error.line + 1, depth, kMostDepth));
    }
    if (damage == nullptr || !at_end) {
      return absl::InvalidArgumentError(
          fmt::format("line {}, column {}: not a valid {}: {}", error.line + 1, error.column + 1,
                      type, Printable(Shorten(error.message, kLongestError))));
    }
    damage->cut_off = true;
  }
  return message->SerializeAsString();
}

}  // namespace proflint::tfprof
