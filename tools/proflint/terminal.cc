#include "tools/proflint/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "engine/print/layout.h"
#include "engine/print/page.h"

namespace proflint::cli {
namespace {

char end_of_stdout = '\0';
std::vector<Diagnostic> printed_errors;

// Empty in a pipe or a file, unless COLUMNS is set.
std::optional<int> ColumnsAt(int descriptor) {
  const char* asked = std::getenv("COLUMNS");
  if (int columns = 0; asked != nullptr && absl::SimpleAtoi(asked, &columns) && columns > 0)
    return columns;
  if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    return size.ws_col;
  return std::nullopt;
}

Destination DestinationAt(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return {.colour = isatty(descriptor) != 0 && (refusal == nullptr || *refusal == '\0') &&
                    (terminal == nullptr || std::string_view(terminal) != "dumb"),
          .columns = ColumnsAt(descriptor).value_or(Destination().columns)};
}

}  // namespace

absl::Status WriteStdout(std::string_view text) {
  if (!text.empty()) end_of_stdout = text.back();
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return absl::OkStatus();
  }
  // After `| head` a message is only noise, but the status must not pass a gate.
  if (errno == EPIPE) std::_Exit(2);
  return absl::DataLossError(std::string("cannot write to stdout: ") + std::strerror(errno));
}

char EndOfStdout() { return end_of_stdout; }

void PrintDiagnostics(std::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    std::string text = std::string(NameOf(diagnostic.severity)) + ": " + diagnostic.message;
    // An error's lines are laid out, with a mark under its place.
    if (ColumnsAt(STDERR_FILENO) && diagnostic.severity != Severity::kError) {
      Page page(Stderr());
      page.Paragraph("", text);
      text = std::move(page).Finish();
    }
    text = PlainLines(text) + '\n';
    // A message may quote a profile.
    std::fputs(DefuseCiCommands(text).c_str(), stderr);
    if (diagnostic.severity == Severity::kError) printed_errors.push_back(diagnostic);
  }
}

std::span<const Diagnostic> PrintedErrors() { return printed_errors; }

void PrintError(std::string_view message) {
  PrintDiagnostics({{{Severity::kError, std::string(message)}}});
}

void Say(std::string_view text) { std::fputs(fmt::format("proflint: {}\n", text).c_str(), stderr); }

Destination Stdout() { return DestinationAt(STDOUT_FILENO); }

Destination Stderr() { return DestinationAt(STDERR_FILENO); }

std::optional<size_t> TerminalWidth() { return ColumnsAt(STDOUT_FILENO); }

}  // namespace proflint::cli
