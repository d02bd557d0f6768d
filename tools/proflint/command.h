#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/diagnostic.h"

namespace CLI {
class App;
}

namespace proflint::cli {

enum class Exit : uint8_t { kPassed = 0, kFindings = 1, kFailed = 2 };

// Failed if any is an error, as when a part of the run could not be read.
Exit ExitOf(std::span<const Diagnostic> diagnostics);

// A failed status is printed as "error: MESSAGE", and exits with 2.
using Action = std::function<absl::StatusOr<Exit>()>;

// The part of CLI11 that commands use. Its header is slow to compile, so only command.cc has it.
// A name with no dashes is a positional argument. Targets must outlive parsing: keep them in a
// shared_ptr that the action holds.
class Command {
 public:
  // Builds the command line with `define`, parses it, and runs the chosen action.
  static int Main(int argc, char** argv, const std::function<void(Command)>& define);

  Command Add(const std::string& name, const std::string& help) const;
  // Text after the options in --help: examples.
  void Footer(const std::string& text) const;

  void Required(const std::string& name, std::string& target, const std::string& help) const;
  void Required(const std::string& name, std::vector<std::string>& target,
                const std::string& help) const;
  void Option(const std::string& name, std::string& target, const std::string& help) const;
  void Option(const std::string& name, int64_t& target, const std::string& help) const;
  // Repeatable; a flag takes one value each time.
  void Option(const std::string& name, std::vector<std::string>& target,
              const std::string& help) const;
  void Choice(const std::string& name, std::string& target, const std::vector<std::string>& choices,
              const std::string& help) const;
  void Flag(const std::string& name, bool& target, const std::string& help) const;
  // Keeps the latest option out of the help, and so out of what is promised.
  void HideLast() const;
  // Refuses an empty value for the latest option, as a shell's unset variable gives.
  void RefuseEmptyLast() const;

  void Runs(Action action) const;
  // For a command that parses its own arguments, --help included.
  void RunsRaw(std::function<absl::StatusOr<Exit>(const std::vector<std::string>&)> action) const;

 private:
  struct Chosen;
  Command(CLI::App* app, Chosen* chosen) : app_(app), chosen_(chosen) {}

  CLI::App* app_;
  Chosen* chosen_;
};

}  // namespace proflint::cli
