#include "engine/rules/parameter.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "engine/base/status.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

using enum ParameterType;

constexpr std::array<std::string_view, 4> kHowToWrite = {
    "write it like 5ms; units are ns, us, ms and s", "write it like 2GiB or 64KB",
    "write it like 10%", "write it like 3, 0.5 or 1e9"};
constexpr std::array<std::string_view, 4> kNouns = {"a duration", "a size", "a percentage",
                                                    "a number"};

bool StartsLikeNumber(std::string_view text) {
  const size_t at = std::min(text.find_first_not_of("+-."), text.size());
  return at <= 2 && at < text.size() && absl::ascii_isdigit(text[at]);
}

std::optional<Value> ParseNumber(const std::string& text) {
  const std::string word = absl::AsciiStrToLower(text);
  if (word == "true" || word == "false") return int64_t{word == "true"};
  if (!StartsLikeNumber(text)) return std::nullopt;
  const std::string digits = absl::StrReplaceAll(text, {{"_", ""}});
  if (int64_t integer = 0; absl::SimpleAtoi(digits, &integer)) return integer;
  if (double real = 0; absl::SimpleAtod(digits, &real) && std::isfinite(real)) return real;
  return std::nullopt;
}

std::optional<Value> ParseAs(std::string_view written, ParameterType type) {
  if (type == kText) return std::string(written);
  const std::string text(written);
  if (type == kNumber) return ParseNumber(text);
  if (text == "0") return type == kPercent ? Value(0.0) : Value(int64_t{0});
  if (type == kPercent) return ParsePercent(text);
  return type == kDuration ? ParseDuration(text) : ParseBytes(text);
}

// What was meant by a number with a misspelt unit; empty if no unit is close.
std::string MendUnit(std::string_view text) {
  static const std::vector<std::string> units = {"ns",  "us",  "ms", "s",  "KiB", "MiB",
                                                 "GiB", "TiB", "KB", "MB", "GB",  "%"};
  const size_t split = std::min(text.find_first_not_of("+-.0123456789 "), text.size());
  const std::string_view unit = text.substr(split);
  if (split == 0 || unit.empty()) return "";
  for (const std::string& known : units) {
    if (unit.starts_with(known) && unit != known) return std::string(text.substr(0, split)) + known;
  }
  return "";
}

absl::Status NotA(std::string_view text, ParameterType type) {
  const auto index = static_cast<size_t>(type);
  std::string help(kHowToWrite[index]);
  if (const std::string mended = MendUnit(text); ParseAs(mended, type)) {
    help = fmt::format("did you mean \"{}\"?", mended);
  }
  return ErrorWithHelp(fmt::format("\"{}\" is not {}", text, kNouns[index]), help);
}

bool IsName(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name[0]) &&
         std::all_of(name.begin(), name.end(),
                     [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; });
}

absl::Status RequireScalar(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kScalar && !node.is_null()) return absl::OkStatus();
  return node.Error("expected one value, such as 5ms, 10%, 2GiB, 3 or text");
}

std::string Trimmed(const YamlNode& node) {
  return std::string(absl::StripAsciiWhitespace(node.text));
}

}  // namespace

std::span<const std::string> ParameterTypeNames() {
  static const std::vector<std::string> names = {"duration", "bytes", "percent", "number", "text"};
  return names;
}

std::string_view NameOf(ParameterType type) {
  return ParameterTypeNames()[static_cast<size_t>(type)];
}

std::optional<ParameterType> ParseParameterType(std::string_view name) {
  for (const ParameterType type : {kDuration, kBytes, kPercent, kNumber, kText}) {
    if (NameOf(type) == name) return type;
  }
  return std::nullopt;
}

absl::StatusOr<Quantity> ParseQuantity(std::string_view text, ParameterType type) {
  std::optional<Value> value = ParseAs(text, type);
  if (!value) return NotA(text, type);
  return Quantity{type, *std::move(value), std::string(text)};
}

absl::StatusOr<Quantity> ParseQuantity(const YamlNode& node, ParameterType type) {
  RETURN_IF_ERROR(RequireScalar(node));
  const bool exact = type == kText && node.style == YamlNode::Style::kQuoted;
  absl::StatusOr<Quantity> quantity = ParseQuantity(exact ? node.text : Trimmed(node), type);
  if (quantity.ok()) return quantity;
  return absl::InvalidArgumentError(node.Place() + ": " + std::string(quantity.status().message()));
}

absl::StatusOr<Quantity> ParseQuantity(const YamlNode& node) {
  RETURN_IF_ERROR(RequireScalar(node));
  const std::string text = Trimmed(node);
  for (const ParameterType type : {kNumber, kDuration, kBytes, kPercent}) {
    if (std::optional<Value> value = ParseAs(text, type)) return Quantity{type, *value, text};
  }
  if (!StartsLikeNumber(text) || node.style != YamlNode::Style::kPlain) {
    return ParseQuantity(node, kText);
  }
  // As text it would compare false with every number, and the rule would pass in silence.
  for (const ParameterType type : {kDuration, kBytes, kPercent}) {
    if (ParseAs(MendUnit(text), type)) return ParseQuantity(node, type);
  }
  return node.Error(fmt::format("\"{}\" is not a number with a known unit", text),
                    "write it like 5ms, 10%, 2GiB or 3; quote it if it is text");
}

std::string FormatQuantity(const Quantity& quantity) {
  const double number = AsNumber(quantity.value).value_or(0);
  switch (quantity.type) {
    case kDuration:
      return FormatDuration(number);
    case kBytes:
      return FormatBytes(number);
    case kPercent:
      return fmt::format("{:g}%", number * 100);
    case kNumber:
      return std::abs(number) < 1000 ? fmt::format("{:g}", number) : FormatCount(number);
    default:
      return quantity.written;
  }
}

const Parameter* FindParameter(std::span<const Parameter> parameters, std::string_view name) {
  for (const Parameter& parameter : parameters) {
    if (parameter.name == name) return &parameter;
  }
  return nullptr;
}

std::vector<std::string> NamesOf(std::span<const Parameter> parameters) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return names;
}

Row ValuesOf(std::span<const Parameter> parameters) {
  Row values;
  for (const Parameter& each : parameters) values.push_back({each.name, each.quantity.value});
  return values;
}

std::vector<Parameter> ReadParameters(const YamlNode* map, YamlReader& reader) {
  std::vector<Parameter> parameters;
  for (const auto& [key, value] : reader.Entries(map)) {
    if (!IsName(key->text)) {
      reader.Fail(*key, fmt::format("\"{}\" cannot name a parameter", key->text),
                  "use letters, digits and _");
    }
    Parameter parameter{.name = key->text, .node = value};
    std::optional<ParameterType> type;
    if (value->kind == YamlNode::Kind::kMap) {
      reader.Keys(*value, "a parameter", {"value", "doc", "type"});
      parameter.doc = reader.Text(value->Find("doc"));
      type = ParseParameterType(reader.Choice(value->Find("type"), "a type", ParameterTypeNames()));
      parameter.node = value->Find("value");
      if (parameter.node == nullptr) reader.Fail(*value, "a parameter needs \"value\"");
    }
    if (!reader.status().ok()) break;
    const auto quantity =
        type ? ParseQuantity(*parameter.node, *type) : ParseQuantity(*parameter.node);
    reader.Update(quantity.status());
    parameter.quantity = quantity.value_or(Quantity());
    parameters.push_back(std::move(parameter));
  }
  return parameters;
}

void OverrideParameters(const YamlNode* map, std::string_view rule_id,
                        std::vector<Parameter>& parameters, YamlReader& reader) {
  for (const auto& [key, value] : reader.Entries(map)) {
    const Parameter* found = FindParameter(parameters, key->text);
    if (found == nullptr) {
      return reader.Fail(*key, fmt::format("{} has no parameter \"{}\"", rule_id, key->text),
                         Suggest(key->text, NamesOf(parameters)));
    }
    const absl::StatusOr<Quantity> quantity = ParseQuantity(*value, found->quantity.type);
    reader.Update(quantity.status());
    if (quantity.ok()) parameters[found - parameters.data()].quantity = *quantity;
  }
}

}  // namespace proflint
