#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "engine/advisor/rule_book.h"
#include "engine/advisor/validation.h"
#include "engine/authoring/cases.h"
#include "engine/authoring/reference.h"
#include "engine/authoring/scaffold.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/print/layout.h"
#include "engine/print/words.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

using Purpose = RuleBook::Purpose;

struct RulesOptions {
  AdvisorOptions advisor;
  std::vector<std::string> paths;
  std::string id;
  std::string format = "text";
  bool plugin = false;
  bool python = false;
};

absl::StatusOr<Exit> Print(const absl::StatusOr<std::string>& text) {
  RETURN_IF_ERROR(text.status());
  RETURN_IF_ERROR(WriteStdout(DefuseCiCommands(*text)));
  return Exit::kPassed;
}

absl::StatusOr<Exit> List(const RulesOptions& options) {
  AdvisorOptions advisor = options.advisor;
  advisor.has_baseline = true;  // So that its gate is listed as off only if it is.
  ASSIGN_OR_RETURN(const auto book, RuleBook::Load(advisor, Purpose::kDevelop));
  constexpr size_t kUncut = 1000;
  if (options.format == "json") return Print(ListRulesAsJson(*book));
  return Print(options.format == "markdown" ? RuleReference(*book)
                                            : ListRules(*book, TerminalWidth().value_or(kUncut)));
}

absl::StatusOr<Exit> Explain(const RulesOptions& options) {
  ASSIGN_OR_RETURN(const auto book, RuleBook::Load(options.advisor, Purpose::kDevelop));
  RETURN_IF_ERROR(book->RequireKnown(options.id, nullptr));
  std::string text;
  for (const auto& [id, rule] : book->rules()) {
    if (!Names(options.id, rule)) continue;
    text += (text.empty() ? "" : "\n") + ExplainRule(rule, Stdout());
  }
  return Print(text);
}

absl::StatusOr<Exit> Start(const RulesOptions& options) {
  if (options.plugin && options.python)
    return absl::InvalidArgumentError("give --plugin for C++, or --python, but not both");
  if (options.python) return Print(StartPythonChecker(options.id));
  return Print((options.plugin ? StartPlugin : StartRule)(options.id));
}

// The rules that `validate` and `test` work on, and the mistakes that they meet.
class Subjects {
 public:
  absl::Status Load(const RulesOptions& options, Purpose purpose) {
    AdvisorOptions advisor = options.advisor;
    for (const std::string& path : options.paths) {
      if (!IsConfigFileName(path)) {
        advisor.rule_paths.push_back(path);
      } else if (advisor.config_path.empty()) {
        // Only --config may bring plugins in.
        advisor.config_path = path;
        advisor.config_may_load_plugins = false;
      } else if (std::error_code error;
                 !std::filesystem::equivalent(path, advisor.config_path, error)) {
        return ErrorWithHelp(
            fmt::format("{} and {} are both configurations", advisor.config_path, path),
            "name one at a time");
      }
    }
    ASSIGN_OR_RETURN(book_, RuleBook::Load(advisor, purpose));
    PrintDiagnostics(book_->checkers().failures());
    mistakes_ = book_->checkers().failures().size();

    const bool names_config = advisor.rule_paths.size() < options.paths.size();
    Validator validator(*book_);
    for (const auto& [id, rule] : book_->rules()) {
      const bool named =
          options.paths.empty() || book_->IsGiven(rule) || (names_config && !rule.built_in);
      const bool chosen = advisor.select.empty() || FlagsName(advisor.select, rule);
      if (named && chosen && Accept(validator.Validate(rule))) valid_.push_back(&rule);
    }
    return absl::OkStatus();
  }

  // Prints a failure.
  bool Accept(const absl::Status& status) {
    if (status.ok()) return true;
    PrintError(std::string(status.message()));
    ++mistakes_;
    return false;
  }

  const RuleBook& book() const { return *book_; }
  const std::vector<const Rule*>& valid() const { return valid_; }
  bool has_mistakes() const { return mistakes_ > 0; }

 private:
  std::unique_ptr<RuleBook> book_;
  std::vector<const Rule*> valid_;
  size_t mistakes_ = 0;
};

absl::StatusOr<Exit> Validate(const RulesOptions& options) {
  Subjects subjects;
  RETURN_IF_ERROR(subjects.Load(options, Purpose::kDevelop));
  for (const Rule* rule : subjects.valid()) subjects.Accept(ValidateCases(*rule, subjects.book()));
  if (subjects.has_mistakes()) return Exit::kFailed;
  return Print(fmt::format("No mistakes in {}.\n", Counted(subjects.valid().size(), "rule")));
}

std::string Describe(const Rule& rule, std::span<const CaseResult> results) {
  using enum CaseResult::Expectation;
  std::string text;
  for (const CaseResult& result : results) {
    if (result.problems.empty()) continue;
    text += Printable(fmt::format("FAILED {}: {} ({})", rule.id, result.name, result.place)) + "\n";
    for (const std::string& problem : result.problems) text += "  " + Printable(problem) + "\n";
  }
  for (const auto& [wanted, what] : {std::pair(kFindings, "fires"), {kSilence, "stays silent"}}) {
    const auto covers = [wanted = wanted](const CaseResult& each) {
      return each.expectation == wanted;
    };
    if (std::none_of(results.begin(), results.end(), covers)) {
      text += fmt::format("note: {} has no case in which it {}\n", rule.id, what);
    }
  }
  return text;
}

absl::StatusOr<Exit> Test(const RulesOptions& options) {
  Subjects subjects;
  RETURN_IF_ERROR(subjects.Load(options, Purpose::kTest));
  size_t passed = 0, failed = 0;
  for (const Rule* rule : subjects.valid()) {
    const auto results = RunCases(*rule, subjects.book());
    if (!subjects.Accept(results.status())) continue;
    for (const CaseResult& result : *results) ++(result.problems.empty() ? passed : failed);
    RETURN_IF_ERROR(WriteStdout(DefuseCiCommands(Describe(*rule, *results))));
  }
  if (passed + failed == 0 && !subjects.has_mistakes()) {
    return ErrorWithHelp("there is no case to run", "give a rule \"cases\", as \"rules new\" does");
  }
  if (passed + failed > 0) {
    RETURN_IF_ERROR(WriteStdout(fmt::format("{}: {} passed, {} failed.\n",
                                            Counted(subjects.valid().size(), "rule"),
                                            Counted(passed, "case"), failed)));
  }
  if (subjects.has_mistakes()) return Exit::kFailed;
  return failed > 0 ? Exit::kFindings : Exit::kPassed;
}

}  // namespace

void AddRulesCommand(const Command& root) {
  const auto options = std::make_shared<RulesOptions>();
  const Command rules = root.Add("rules", "List, explain, start, validate and test rules");
  const auto add = [&](const char* name, const char* help, auto action) {
    const Command command = rules.Add(name, help);
    command.Option("--config", options->advisor.config_path,
                   "In place of the nearest proflint.yaml");
    command.Option("--plugin", options->advisor.plugin_paths,
                   "A shared object, a folder of them, or a Python file");
    command.Runs([options, action] { return action(*options); });
    return command;
  };

  const Command list = add("list", "List the rules", List);
  list.Choice("--format", options->format, {"text", "json", "markdown"},
              "Markdown is the full reference");
  const Command explain = add("explain", "Say what a rule finds, why, and the fix", Explain);
  explain.Required("ID", options->id, "A rule's id, or a family");
  for (const Command& command : {list, explain}) {
    command.Option("--rules", options->advisor.rule_paths, "A further rule file, or a folder");
  }

  const Command start = rules.Add("new", "Start a rule, or a plugin project");
  start.Required("ID", options->id, "The new rule's id, such as acme/costly-copy");
  start.Flag("--plugin", options->plugin, "Start a C++ plugin in place of a SQL rule");
  start.Flag("--python", options->python, "Start a Python checker in place of a SQL rule");
  start.Runs([options] { return Start(*options); });

  for (const Command& command : {add("validate", "Check rule files, with no profile", Validate),
                                 add("test", "Run the cases of rules", Test)}) {
    command.Option("PATH", options->paths,
                   "Rule files, folders or proflint.yaml. Default: all rules");
    command.Option("--select", options->advisor.select, "Only these ids, families or packs");
  }
}

}  // namespace proflint::cli
