#include "engine/report/message_encoding.h"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>

#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace proflint {
namespace {

namespace protobuf = google::protobuf;

// It can stand only in a string, where an escape gives a parser the same text.
constexpr const char* kCiCommandMark = "##";

std::string Binary(const protobuf::Message& message) {
  std::string bytes;
  {
    protobuf::io::StringOutputStream stream(&bytes);
    protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    (void)message.SerializeToCodedStream(&coded);
  }
  return bytes;
}

// Through the binary form, in which a map's entries have a fixed order.
absl::StatusOr<std::string> Json(const protobuf::Message& message) {
  const std::string prefix = "type.googleapis.com";
  const std::unique_ptr<protobuf::util::TypeResolver> resolver(
      protobuf::util::NewTypeResolverForDescriptorPool(prefix,
                                                       message.GetDescriptor()->file()->pool()));
  protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.preserve_proto_field_names = true;
  std::string text;
  const auto status = protobuf::util::BinaryToJsonString(
      resolver.get(), prefix + "/" + std::string(message.GetTypeName()), Binary(message), &text,
      options);
  if (!status.ok()) return absl::InternalError("cannot write JSON: " + status.ToString());
  return absl::StrReplaceAll(text, {{kCiCommandMark, R"(\u0023\u0023)"}});
}

std::string Text(const protobuf::Message& message) {
  protobuf::TextFormat::Printer printer;
  printer.SetExpandAny(true);
  std::string text;
  (void)printer.PrintToString(message, &text);
  return absl::StrReplaceAll(text, {{kCiCommandMark, R"(\043\043)"}});
}

}  // namespace

absl::StatusOr<std::string> EncodeMessage(const protobuf::Message& message, std::string_view path) {
  const std::string name = absl::AsciiStrToLower(std::string(path));
  if (name.ends_with(".pb")) return Binary(message);
  if (name.ends_with(".json")) return Json(message);
  if (name.empty() || name.ends_with(".pbtxt")) return Text(message);
  return absl::InvalidArgumentError(
      fmt::format("{}: the name must end in .pb, .pbtxt or .json, which picks the encoding", path));
}

}  // namespace proflint
