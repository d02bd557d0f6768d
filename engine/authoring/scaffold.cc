#include "engine/authoring/scaffold.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "absl/strings/str_replace.h"
#include "engine/base/status.h"
#include "engine/host/plugin_library.h"
#include "engine/io/output_file.h"
#include "engine/rules/rule.h"

namespace proflint {
namespace {

constexpr const char* kRule = R"(rules:
  - id: @ID@
    summary: One operator type takes a large part of the step
    why: Say here what the rule looks for, and why it matters.
    severity: warning  # Or note, error, or auto to follow the saving.
@CHECK@    params:
      limit: {value: 5ms, doc: Time in each step from which an operator is reported.}
@QUERY@    needs: [steps]
    message: "{name} takes {time_ns} of each step, which is over {limit}"
    fix: Call {name} less often, or on smaller tensors.
    cases:
      - name: a slow operator
        tables:
          steps: [{dur_ns: 100ms, repeat: 2}]
          op: [{name: "aten::mm", steady_host_ns: 40ms}]
        expect: [{subject: "aten::mm", saving: 15ms, message: takes 20 ms}]
      - name: one just under the limit
        tables:
          steps: [{dur_ns: 100ms, repeat: 2}]
          op: [{name: "aten::mm", steady_host_ns: 9ms}]
        expect: []
)";

constexpr const char* kQuery =
    R"(    # Each row is a finding. "proflint query --tables" lists the views.
    query: |
      WITH per_step AS (
        SELECT name, steady_host_ns / (SELECT steady_steps FROM profile) AS time_ns FROM op)
      SELECT name, time_ns, time_ns - :limit AS saving_ns
      FROM per_step WHERE time_ns > :limit
)";

constexpr const char* kSource = R"(#include <cstdint>
#include <string>

#include "proflint/plugin.hpp"

namespace {

// A checker measures. Thresholds and wording belong to its rule, in rules.yaml.
void Check(const proflint::sdk::Run& run) {
  const int64_t limit_ns = run.Duration("limit");
  const int64_t steps = run.View("profile")["steady_steps"].Int(0);
  if (steps == 0) return run.Skip("steps");

  // "proflint query --columns op" describes this view.
  const auto op = run.View("op");
  const auto name = op["name"], host_ns = op["steady_host_ns"];
  for (size_t row = 0; row < op.rows(); ++row) {
    const int64_t time_ns = host_ns.Int(row) / steps;
    if (time_ns <= limit_ns) continue;
    run.Report({.values = {{"name", name.Text(row)}, {"time_ns", time_ns}},
                .subject = std::string(name.Text(row)),
                .saving_ns = time_ns - limit_ns});
  }
}

}  // namespace

PROFLINT_PLUGIN({.name = "@ID@",
                 .check = Check,
                 .views = "profile op",
                 .parameters = "limit:duration",
                 .values = "name time_ns"})
)";

constexpr const char* kCMakeLists = R"(cmake_minimum_required(VERSION 3.22)
project(@NAME@ LANGUAGES CXX)

find_package(proflint CONFIG REQUIRED)

add_library(plugin MODULE checker.cc)
target_link_libraries(plugin PRIVATE proflint::plugin)
set_target_properties(plugin PROPERTIES PREFIX "" OUTPUT_NAME @NAME@ CXX_VISIBILITY_PRESET hidden)
)";

// The name of the file or folder to start.
absl::StatusOr<std::string> FreeName(const std::string& id, const char* ending) {
  if (!IsRuleId(id)) {
    return ErrorWithHelp(fmt::format("\"{}\" is not a rule id", id),
                         "write it as family/name in lower case, like acme/costly-copy");
  }
  std::string name = id.substr(id.find('/') + 1) + ending;
  struct stat unused{};
  if (lstat(name.c_str(), &unused) == 0) return ErrorWithHelp(name + " already exists", "");
  return name;
}

absl::Status WriteNewFile(const std::string& path, std::string_view text) {
  ASSIGN_OR_RETURN(const OutputFile file, OutputFile::Claim(path, {}, {}));
  return file.Write(text);
}

std::string RuleText(const std::string& id, const std::string& checker, const char* query) {
  return absl::StrReplaceAll(
      kRule, {{"@ID@", id}, {"@CHECK@", "    checker: " + checker + "\n"}, {"@QUERY@", query}});
}

}  // namespace

absl::StatusOr<std::string> StartRule(const std::string& id) {
  ASSIGN_OR_RETURN(const std::string file, FreeName(id, ".yaml"));
  RETURN_IF_ERROR(WriteNewFile(file, RuleText(id, "sql", kQuery)));
  return fmt::format(
      "Wrote {0}. Edit it, then:\n"
      "  proflint rules test {0}\n"
      "  proflint check PROFILE --rules {0}\n",
      file);
}

absl::StatusOr<std::string> StartPlugin(const std::string& id) {
  ASSIGN_OR_RETURN(const std::string name, FreeName(id, ""));
  ASSIGN_OR_RETURN(const Installation installation, FindInstallation());
  const auto write = [&](const char* file, const std::string& text) {
    return WriteNewFile(name + "/" + file,
                        absl::StrReplaceAll(text, {{"@ID@", id}, {"@NAME@", name}}));
  };
  RETURN_IF_ERROR(write("CMakeLists.txt", kCMakeLists));
  RETURN_IF_ERROR(write("checker.cc", kSource));
  RETURN_IF_ERROR(write("rules.yaml", RuleText(id, id, "")));
  return fmt::format(
      "Wrote CMakeLists.txt, checker.cc and rules.yaml in {0}. Next:\n"
      "  cd {0}\n"
      "  cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH='{1}'\n"
      "  cmake --build build\n"
      "  proflint rules test rules.yaml --plugin build/{0}.so\n"
      "  proflint check PROFILE --rules rules.yaml --plugin build/{0}.so\n",
      name, installation.root);
}

}  // namespace proflint
