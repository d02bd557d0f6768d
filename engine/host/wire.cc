#include "engine/host/wire.h"

#include <cstring>
#include <type_traits>

#include "engine/base/text.h"

namespace proflint {
namespace {

// Writes or reads, so that each type lists its fields once.
class Wire {
 public:
  Wire() = default;
  explicit Wire(std::string_view bytes) : reading_(true), unread_(bytes) {}

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (Pass(fields), ...);
  }
  std::string& written() { return written_; }
  bool intact() const { return intact_ && unread_.empty(); }

 private:
  void PassBytes(void* data, size_t size) {
    if (!reading_) {
      written_.append(static_cast<const char*>(data), size);
    } else if (Check(size <= unread_.size())) {
      std::memcpy(data, unread_.data(), size);
      unread_.remove_prefix(size);
    }
  }
  bool Check(bool holds) { return intact_ = intact_ && holds; }
  // A number that is never above `most` once read.
  size_t PassSize(size_t size, size_t most) {
    PassBytes(&size, sizeof(size));
    return !reading_ || Check(size <= most) ? size : 0;
  }

  template <typename T>
    requires std::is_arithmetic_v<T>
  void Pass(T& number) {
    PassBytes(&number, sizeof(number));
  }
  void Pass(bool& flag) { flag = PassSize(flag, 1) != 0; }
  template <typename Enum>
  void PassEnum(Enum& value, Enum last) {
    value = static_cast<Enum>(PassSize(static_cast<size_t>(value), static_cast<size_t>(last)));
  }
  void Pass(Severity& severity) { PassEnum(severity, Severity::kError); }
  void Pass(ParameterType& type) { PassEnum(type, ParameterType::kText); }
  void Pass(std::string& text) {
    text.resize(PassSize(text.size(), unread_.size()));
    PassBytes(text.data(), text.size());
    if (reading_) text = ToValidUtf8(text);
  }
  template <typename T>
  void Pass(std::optional<T>& value) {
    if (PassSize(value.has_value(), 1) == 0) return;
    Pass(value ? *value : value.emplace());
  }
  template <typename T>
  void Pass(std::vector<T>& items) {
    const size_t count = PassSize(items.size(), unread_.size());
    for (size_t at = 0; at < count && intact_; ++at) {
      Pass(reading_ ? items.emplace_back() : items[at]);
    }
  }
  template <typename T>
  void PassAs(Value& value) {
    Pass(reading_ ? value.emplace<T>() : std::get<T>(value));
  }
  void Pass(Value& value) {
    const size_t index = PassSize(value.index(), 3);
    if (index == 1) PassAs<int64_t>(value);
    if (index == 2) PassAs<double>(value);
    if (index == 3) PassAs<std::string>(value);
  }
  void Pass(Field& it) { (*this)(it.name, it.value); }
  void Pass(Interval& it) { (*this)(it.start_ns, it.end_ns); }
  void Pass(Measurement& it) {
    (*this)(it.values, it.evidence, it.subject, it.variant, it.saving_ns, it.location.file,
            it.location.line, it.location.function, it.scope, it.claims, it.least_severity,
            it.most_severity);
  }
  void Pass(Outcome& it) { (*this)(it.measurements, it.skipped, it.failure, it.over_limit); }
  void Pass(CheckerInfo::Parameter& it) { (*this)(it.name, it.type); }
  void Pass(CheckerInfo& it) { (*this)(it.name, it.views, it.parameters, it.values); }
  void Pass(PluginDescription& it) { (*this)(it.checkers, it.failure); }

  bool reading_ = false;
  bool intact_ = true;
  std::string_view unread_;
  std::string written_;
};

template <typename T>
std::string EncodeAny(T& value) {
  Wire wire;
  wire(value);
  return std::move(wire.written());
}

template <typename T>
T DecodeAny(std::string_view bytes) {
  Wire wire(bytes);
  T value;
  wire(value);
  return wire.intact() ? value : T{.failure = "it sent damaged results"};
}

}  // namespace

std::string Encode(Outcome outcome) { return EncodeAny(outcome); }
std::string Encode(PluginDescription description) { return EncodeAny(description); }
Outcome DecodeOutcome(std::string_view bytes) { return DecodeAny<Outcome>(bytes); }
PluginDescription DecodeDescription(std::string_view bytes) {
  return DecodeAny<PluginDescription>(bytes);
}

}  // namespace proflint
