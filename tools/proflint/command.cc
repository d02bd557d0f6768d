#include "tools/proflint/command.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>
#include <new>

#include "engine/base/text.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

int Fail(std::string_view message) {
  PrintError(message);
  return static_cast<int>(Exit::kFailed);
}

int Finish(const Action& action) {
  try {
    const absl::StatusOr<Exit> exit = action();
    return exit.ok() ? static_cast<int>(*exit) : Fail(std::string(exit.status().message()));
  } catch (const std::bad_alloc&) {
    return Fail("out of memory");
  }
}

std::string Suggestion(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty()) continue;
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  const std::string nearest = NearestName(word.substr(0, word.find('=')), names);
  if (!nearest.empty()) return "did you mean \"" + nearest + "\"? ";
  if (app.get_parent() == nullptr && CLI::ExistingPath(word).empty()) {
    return "to analyse it, run: proflint check " + word + ". ";
  }
  return "";
}

std::string ExplainUsageError(const CLI::App& root, const CLI::ParseError& error) {
  const CLI::App* app = &root;
  std::string path = root.get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    path += " " + app->get_name();
  }
  const std::vector<std::string> unknown = app->remaining();
  const std::string cause = unknown.empty() ? error.what() : "unexpected \"" + unknown[0] + '"';
  const std::string hint = unknown.empty() ? "" : Suggestion(*app, unknown[0]);
  return cause + "\n  help: " + hint + "See \"" + path + " --help\".";
}

}  // namespace

Exit ExitOf(std::span<const Diagnostic> diagnostics) {
  const bool failed = std::ranges::count(diagnostics, Severity::kError, &Diagnostic::severity) > 0;
  return failed ? Exit::kFailed : Exit::kPassed;
}

struct Command::Chosen {
  Action action;
  std::map<std::string, std::function<absl::StatusOr<Exit>(const std::vector<std::string>&)>> raw;
};

int Command::Main(int argc, char** argv, const std::function<void(Command)>& define) {
  CLI::App app("Says what wastes time in a machine-learning profile, and how to fix it.",
               "proflint");
  app.set_version_flag("--version", "proflint " PROFLINT_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  Chosen chosen;
  define(Command(&app, &chosen));

  if (argc > 1 && chosen.raw.contains(argv[1])) {
    return Finish([&] { return chosen.raw[argv[1]]({argv + 2, argv + argc}); });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return Fail(argc > 1 ? ExplainUsageError(app, error) : "no command\n\n" + app.help());
  }
  return Finish(chosen.action);
}

Command Command::Add(const std::string& name, const std::string& help) const {
  app_->require_subcommand(1);
  CLI::App* command = app_->add_subcommand(name, help);
  command->require_subcommand(0, 0)->footer("")->group("Commands");
  return {command, chosen_};
}

void Command::Footer(const std::string& text) const { app_->footer(text); }

void Command::Required(const std::string& name, std::string& target,
                       const std::string& help) const {
  app_->add_option(name, target, help)->required();
}

void Command::Required(const std::string& name, std::vector<std::string>& target,
                       const std::string& help) const {
  Option(name, target, help);
  app_->get_options().back()->required();
}

void Command::Option(const std::string& name, std::string& target, const std::string& help) const {
  app_->add_option(name, target, help);
}

void Command::Option(const std::string& name, int64_t& target, const std::string& help) const {
  app_->add_option(name, target, help);
}

void Command::Option(const std::string& name, std::vector<std::string>& target,
                     const std::string& help) const {
  if (!name.starts_with('-')) {
    app_->add_option(name, target, help);
    return;
  }
  // One call for each value: CLI11 would split a vector's value that looks like "[a,b]".
  app_->add_option_function<std::string>(
          name, [&target](const std::string& value) { target.push_back(value); }, help)
      ->trigger_on_parse();
}

void Command::Choice(const std::string& name, std::string& target,
                     const std::vector<std::string>& choices, const std::string& help) const {
  std::string listed;
  for (const std::string& choice : choices) listed += (listed.empty() ? "" : "|") + choice;
  const auto refuse_others = [=](const std::string& value) -> std::string {
    if (std::find(choices.begin(), choices.end(), value) != choices.end()) return "";
    return '"' + value + "\" is not one of " + listed;
  };
  app_->add_option(name, target, help)->type_name(listed)->check(refuse_others);
}

void Command::Flag(const std::string& name, bool& target, const std::string& help) const {
  app_->add_flag(name, target, help);
}

void Command::RefuseEmptyLast() const {
  app_->get_options().back()->check(
      [](const std::string& value) { return value.empty() ? "the value is empty" : ""; });
}

void Command::HideLast() const { app_->get_options().back()->group(""); }

void Command::Runs(Action action) const {
  app_->callback([chosen = chosen_, action = std::move(action)] { chosen->action = action; });
}

void Command::RunsRaw(
    std::function<absl::StatusOr<Exit>(const std::vector<std::string>&)> action) const {
  chosen_->raw[app_->get_name()] = std::move(action);
}

}  // namespace proflint::cli
