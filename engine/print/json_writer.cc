#include "engine/print/json_writer.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "engine/base/text.h"

namespace proflint {
namespace {

// The size and code of the character that starts `text`, if it must be escaped; else zeros.
std::pair<size_t, uint32_t> Special(std::string_view text) {
  const auto byte = [text](size_t at) -> uint32_t { return static_cast<uint8_t>(text[at]); };
  const uint32_t lead = byte(0);
  if (lead < 0x20 || lead == 0x7f) return {1, lead};
  if (lead == '<' && (text.starts_with("</") || text.starts_with("<!"))) return {1, lead};
  if (lead == '#' && text.starts_with("##")) return {1, lead};
  if (lead == 0xc2 && byte(1) <= 0x9f) return {2, byte(1)};
  if (lead == 0xe2 && Printable(text.substr(0, 3)).starts_with('\\')) {
    return {3, 0x2000 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f)};
  }
  return {0, 0};
}

void AppendEscaped(std::string& out, std::string_view text) {
  while (!text.empty()) {
    size_t size = 1;
    if (text[0] == '"' || text[0] == '\\') {
      out += {'\\', text[0]};
    } else if (text[0] == '\n') {
      out += "\\n";
    } else if (const auto [bytes, code] = Special(text); bytes > 0) {
      out += fmt::format("\\u{:04x}", code);
      size = bytes;
    } else {
      out += text[0];
    }
    text.remove_prefix(size);
  }
}

}  // namespace

JsonWriter& JsonWriter::Literal(std::string_view text) {
  if (!std::exchange(after_key_, false) && !closers_.empty()) {
    if (!empty_) out_ += ',';
    if (closers_.size() <= open_depth_) {
      out_.append("\n").append(2 * closers_.size(), ' ');
    } else if (!empty_ && open_depth_ > 0) {
      out_ += ' ';
    }
  }
  empty_ = false;
  out_ += text;
  return *this;
}

JsonWriter& JsonWriter::Begin(char opener, char closer) {
  Literal({&opener, 1});
  closers_ += closer;
  empty_ = true;
  return *this;
}

JsonWriter& JsonWriter::End() {
  if (!empty_ && closers_.size() <= open_depth_) {
    out_.append("\n").append(2 * (closers_.size() - 1), ' ');
  }
  out_ += closers_.back();
  closers_.pop_back();
  empty_ = false;
  if (closers_.empty()) out_ += '\n';
  return *this;
}

JsonWriter& JsonWriter::Key(std::string_view key) {
  Add(key);
  out_ += open_depth_ > 0 ? ": " : ":";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::SetOrNull(std::string_view key, std::string_view text) {
  return text.empty() ? Key(key).Null() : Set(key, text);
}

JsonWriter& JsonWriter::Add(double value) {
  if (!std::isfinite(value)) return Null();
  std::string text = fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return Literal(text);
}

JsonWriter& JsonWriter::Add(std::string_view text) {
  Literal("\"");
  if (IsValidUtf8(text)) {
    AppendEscaped(out_, text);
  } else {
    AppendEscaped(out_, ToValidUtf8(text));
  }
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::Add(const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return Add(*integer);
  if (const auto* real = std::get_if<double>(&value)) return Add(*real);
  if (const auto* text = std::get_if<std::string>(&value)) return Add(*text);
  return Null();
}

JsonWriter& JsonWriter::Add(const Row& row) {
  Object();
  for (const Field& field : row) Set(field.name, field.value);
  return End();
}

std::string JsonWriter::Take() { return std::exchange(out_, {}); }

}  // namespace proflint
