#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "engine/base/diagnostic.h"
#include "engine/print/destination.h"

namespace proflint::cli {

// Fails on a closed pipe or a full disk, which must not pass a gate.
absl::Status WriteStdout(std::string_view text);
// The last character that WriteStdout was given; '\0' if none.
char EndOfStdout();
// To stderr, as "warning: MESSAGE".
void PrintDiagnostics(std::span<const Diagnostic> diagnostics);
void PrintError(std::string_view message);
std::span<const Diagnostic> PrintedErrors();
// To stderr, as "proflint: TEXT", which stands out among a job's output.
void Say(std::string_view text);
// Has colour on a terminal, unless NO_COLOR is set or TERM is dumb. Its width is COLUMNS,
// or else the terminal's, or else 80.
Destination Stdout();
Destination Stderr();
// For lists that scripts filter by line: empty in a pipe, unless COLUMNS is set.
std::optional<size_t> TerminalWidth();

}  // namespace proflint::cli
