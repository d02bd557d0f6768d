#include "engine/tfprof/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <variant>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/readers/common/strings.h"
#include "engine/tfprof/measures.h"
#include "engine/tfprof/patterns.h"

namespace proflint::tfprof {
namespace {

using Texts = std::vector<std::string>;

struct Option {
  std::string_view name;
  std::variant<int64_t Options::*, bool Options::*, std::string Options::*, Texts Options::*> field;
};

constexpr auto kOptions = std::to_array<Option>({
    {"max_depth", &Options::max_depth},
    {"min_bytes", &Options::min_bytes},
    {"min_peak_bytes", &Options::min_peak_bytes},
    {"min_residual_bytes", &Options::min_residual_bytes},
    {"min_output_bytes", &Options::min_output_bytes},
    {"min_micros", &Options::min_micros},
    {"min_accelerator_micros", &Options::min_accelerator_micros},
    {"min_cpu_micros", &Options::min_cpu_micros},
    {"min_params", &Options::min_params},
    {"min_float_ops", &Options::min_float_ops},
    {"min_occurrence", &Options::min_occurrence},
    {"step", &Options::step},
    {"order_by", &Options::order_by},
    {"account_type_regexes", &Options::account_type_regexes},
    {"start_name_regexes", &Options::start_name_regexes},
    {"trim_name_regexes", &Options::trim_name_regexes},
    {"show_name_regexes", &Options::show_name_regexes},
    {"hide_name_regexes", &Options::hide_name_regexes},
    {"account_displayed_op_only", &Options::account_displayed_op_only},
    {"select", &Options::select},
    {"output", &Options::output},
});

const Option* FindOption(std::string_view name) {
  const auto* found = std::ranges::find(kOptions, name, &Option::name);
  return found == kOptions.end() ? nullptr : found;
}

absl::Status BadValue(std::string_view name, std::string_view wanted, std::string_view value) {
  return absl::InvalidArgumentError(
      fmt::format("{} takes {}, not \"{}\"", name, wanted, Printable(value)));
}

absl::Status Assign(std::string_view name, int64_t& target, std::string_view text) {
  if (absl::SimpleAtoi(std::string(text), &target)) return absl::OkStatus();
  return BadValue(name, "a whole number", text);
}

absl::Status Assign(std::string_view name, bool& target, std::string_view text) {
  ASSIGN_OR_RETURN(target, ParseSwitch(name, text));
  return absl::OkStatus();
}

absl::Status Assign(std::string_view /*name*/, std::string& target, std::string_view text) {
  target = text;
  return absl::OkStatus();
}

absl::Status Assign(std::string_view /*name*/, Texts& target, std::string_view text) {
  target.clear();
  for (const std::string_view item : SplitOn(text, ",")) target.emplace_back(item);
  return absl::OkStatus();
}

std::string Show(const Texts& texts) { return absl::StrJoin(texts, ","); }
std::string Show(const auto& value) { return fmt::format("{}", value); }

absl::Status CheckChoice(std::string_view option, const std::string& value, Texts choices) {
  for (const Measure& measure : kMeasures) choices.emplace_back(measure.option);
  if (std::ranges::count(choices, value) > 0) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} has no \"{}\"; it takes {}", option,
                                                Printable(value), absl::StrJoin(choices, ", ")));
}

}  // namespace

std::vector<std::string> OptionNames() {
  std::vector<std::string> names;
  names.reserve(kOptions.size());
  for (const Option& option : kOptions) names.emplace_back(option.name);
  return names;
}

bool IsSwitch(std::string_view name) {
  const Option* option = FindOption(name);
  return option != nullptr && std::holds_alternative<bool Options::*>(option->field);
}

absl::Status SetOption(Options& options, std::string_view name, std::string_view value) {
  const Option* option = FindOption(name);
  if (option == nullptr) {
    return absl::NotFoundError(fmt::format("there is no option \"{}\"", Printable(name)));
  }
  return std::visit([&](auto field) { return Assign(name, options.*field, value); }, option->field);
}

absl::StatusOr<bool> ParseSwitch(std::string_view name, std::string_view value) {
  bool on = true;
  if (value.empty() || absl::SimpleAtob(std::string(value), &on)) return on;
  return BadValue(name, "true or false", value);
}

std::string DescribeOptions(const Options& options) {
  std::string text;
  for (const Option& option : kOptions) {
    const std::string value =
        std::visit([&](auto field) { return Show(options.*field); }, option.field);
    text += fmt::format("-{:<27}{}\n", option.name, value);
  }
  return text;
}

absl::Status Validate(const Options& options) {
  RETURN_IF_ERROR(CheckChoice("order_by", options.order_by, {"name", "occurrence"}));
  for (const std::string& column : options.select) {
    RETURN_IF_ERROR(CheckChoice(
        "select", column, {"device", "op_types", "occurrence", "input_shapes", "tensor_value"}));
  }
  for (const Option& option : kOptions) {
    if (!option.name.ends_with("_regexes")) continue;
    const Patterns patterns(options.*std::get<Texts Options::*>(option.field));
    if (const std::string error = patterns.Error(); !error.empty()) {
      return absl::InvalidArgumentError(fmt::format("{}: {}", option.name, Printable(error)));
    }
  }
  return ParseOutput(options.output).status();
}

bool Selects(const Options& options, std::string_view column) {
  return std::ranges::count(options.select, column) > 0;
}

absl::StatusOr<Output> ParseOutput(std::string_view text) {
  using enum Output::Kind;
  if (text.ends_with(':')) text.remove_suffix(1);
  if (text.empty() || text == "stdout") return Output{kStdout};
  if (text == "none") return Output{kNone};
  if (text == "json") return Output{kJson};
  for (const auto& [kind, start] : {std::pair(kFile, std::string_view("file:outfile=")),
                                    std::pair(kTimeline, std::string_view("timeline:outfile=")),
                                    std::pair(kPprof, std::string_view("pprof:outfile="))}) {
    if (text.starts_with(start) && text != start) {
      return Output{kind, std::string(text.substr(start.size()))};
    }
  }
  return absl::InvalidArgumentError(
      fmt::format("output has no \"{}\"; it takes stdout, json, none, file:outfile=FILE, "
                  "timeline:outfile=FILE or pprof:outfile=FILE",
                  Printable(text)));
}

std::optional<View> ParseView(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>({"scope", "graph", "code", "op"});
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<View>(found - kNames.begin());
}

}  // namespace proflint::tfprof
