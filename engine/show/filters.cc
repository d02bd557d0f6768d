#include "engine/show/filters.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/status.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

template <typename... Args>
absl::Status Mistake(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

absl::StatusOr<NameTest> AnyOf(std::string_view flag, const std::vector<std::string>& patterns) {
  if (patterns.empty()) return NameTest();
  std::vector<std::shared_ptr<RE2>> compiled;
  for (const std::string& pattern : patterns) {
    compiled.push_back(std::make_shared<RE2>(pattern, RE2::Quiet));
    if (!compiled.back()->ok()) {
      return Mistake("{} \"{}\" is not a regular expression: {}", flag, pattern,
                     compiled.back()->error());
    }
  }
  return NameTest([compiled](std::string_view name) {
    return std::ranges::any_of(compiled, [name](const auto& pattern) {
      return RE2::PartialMatch({name.data(), name.size()}, *pattern);
    });
  });
}

absl::StatusOr<ColumnSpec> FindColumn(std::string_view flag, const std::string& word,
                                      const Table& schema) {
  std::vector<ColumnSpec> specs = schema.specs();
  if (HasTimes(schema)) specs.push_back({kTimeColumn, ColumnType::kInt});
  std::vector<std::string> names;
  for (const ColumnSpec& spec : specs) {
    if (spec.name == word || TypedName(spec.name) == word) return spec;
    names.push_back(TypedName(spec.name));
  }
  const std::string nearest = NearestName(word, names);
  return Mistake("{}: this view has no column \"{}\"\n  help: {}It has {}.", flag, word,
                 nearest.empty() ? "" : "did you mean \"" + nearest + "\"? ",
                 absl::StrJoin(names, ", "));
}

absl::StatusOr<Minimum> ParseMinimum(const std::string& text, const Table& schema) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) {
    return Mistake("--min \"{}\" is not COLUMN=AMOUNT, such as time=1ms or calls=10", text);
  }
  ASSIGN_OR_RETURN(const ColumnSpec spec, FindColumn("--min", text.substr(0, equals), schema));
  if (spec.type == ColumnType::kText) return Mistake("--min: {} is not a number", spec.name);
  const std::string amount = text.substr(equals + 1);
  if (const auto share = ParsePercent(amount)) {
    if (spec.name.ends_with("percent")) return Minimum{spec.name, 100 * *share};
    return Minimum{spec.name, *share, !spec.name.ends_with("share")};
  }
  const bool is_time = spec.name.ends_with("_ns");
  const auto whole = is_time                        ? ParseDuration(amount)
                     : spec.name.ends_with("bytes") ? ParseBytes(amount)
                                                    : std::nullopt;
  if (whole) return Minimum{spec.name, static_cast<double>(*whole)};
  double number = 0;
  if (absl::SimpleAtod(amount, &number) && std::isfinite(number) && (!is_time || number == 0)) {
    return Minimum{spec.name, number};
  }
  return Mistake("--min {}: \"{}\" is not {} or a share such as 2%", spec.name, amount,
                 is_time ? "a duration such as 5ms" : "an amount");
}

absl::StatusOr<std::optional<int64_t>> AtLeast(std::string_view flag, int64_t given, int least) {
  if (given == ShowFlags::kUnset) return std::nullopt;
  if (given < least) return Mistake("{} must be {} or more", flag, least);
  return given;
}

absl::Status CheckThatFlagsApply(const ShowFlags& flags, const Table& schema) {
  const auto has = [&schema](std::string_view name) { return schema.Find(name) != nullptr; };
  const auto refuse = [&flags](std::string_view flag, std::string_view lacking) {
    return Mistake("{} does not apply to the view {}, which has no {}", flag, flags.view, lacking);
  };
  if (flags.step != ShowFlags::kUnset && !has("step") && !IsSummed(schema)) {
    return refuse("--step", "steps");
  }
  const Column* op = schema.Find("op");
  const bool has_types = (op != nullptr && op->type == ColumnType::kText) ||
                         (IsSummed(schema) && flags.view != "ranges");
  if (!flags.account.empty() && !has_types) return refuse("--account", "operator types");
  if (!flags.show.empty() || !flags.hide.empty()) {
    if (!has("name") && !has("op")) return refuse("--show or --hide", "names");
  }
  if (!flags.start.empty() || !flags.trim.empty() || flags.depth != ShowFlags::kUnset) {
    if (!has("parent")) return refuse("--start, --trim or --depth", "tree; use --show or --top");
  }
  return absl::OkStatus();
}

}  // namespace

std::string TypedName(const std::string& column) {
  return column.ends_with("_ns") ? column.substr(0, column.size() - 3) : column;
}

bool HasTimes(const Table& table) {
  return table.Find("host_ns") != nullptr && table.Find("device_ns") != nullptr &&
         table.Find(kTimeColumn) == nullptr;
}

bool IsSummed(const Table& table) {
  return table.Find("steady_device_ns") != nullptr && table.Find("name") != nullptr;
}

absl::StatusOr<Filters> ParseFilters(const ShowFlags& flags, const Table& schema,
                                     size_t default_top) {
  RETURN_IF_ERROR(CheckThatFlagsApply(flags, schema));
  Filters filters{.view = flags.view,
                  .account_displayed_only = flags.account_displayed_only,
                  .libraries = flags.libraries};
  ASSIGN_OR_RETURN(filters.rank, AtLeast("--rank", flags.rank, 0));
  ASSIGN_OR_RETURN(filters.focus.step, AtLeast("--step", flags.step, 0));
  ASSIGN_OR_RETURN(filters.depth, AtLeast("--depth", flags.depth, 1));
  ASSIGN_OR_RETURN(const auto top, AtLeast("--top", flags.top, 0));
  filters.top = top.value_or(default_top);
  ASSIGN_OR_RETURN(filters.focus.accounts, AnyOf("--account", flags.account));
  ASSIGN_OR_RETURN(filters.start, AnyOf("--start", flags.start));
  ASSIGN_OR_RETURN(filters.trim, AnyOf("--trim", flags.trim));
  ASSIGN_OR_RETURN(filters.show, AnyOf("--show", flags.show));
  ASSIGN_OR_RETURN(filters.hide, AnyOf("--hide", flags.hide));
  if (!flags.order.empty()) {
    ASSIGN_OR_RETURN(const ColumnSpec spec, FindColumn("--order", flags.order, schema));
    filters.order = spec.name;
  }
  for (const std::string& text : flags.minimums) {
    ASSIGN_OR_RETURN(filters.minimums.emplace_back(), ParseMinimum(text, schema));
  }
  for (const std::string& list : flags.select) {
    for (const auto word : absl::StrSplit(list, absl::ByAnyChar(", "), absl::SkipEmpty())) {
      ASSIGN_OR_RETURN(const ColumnSpec spec, FindColumn("--select", std::string(word), schema));
      filters.select.push_back(spec.name);
    }
  }
  return filters;
}

}  // namespace proflint
