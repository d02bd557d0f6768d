#pragma once

#include <span>
#include <string_view>

#include "engine/model/report.h"

// With exit status 2, each place where JSON was asked for holds one document that names the cause.
// No command has to see to that: the errors are those that it printed.
namespace proflint::cli {

// Looks at the raw words after "proflint", since the mistake may be that they do not parse.
void FindJsonReaders(std::span<char* const> words);
bool StdoutIsJson();

// A later failure is added to this report, and does not take its place.
void NoteDelivered(Report report);

void WriteJsonFailure();
// Safe in a signal handler.
void WriteJsonOutOfMemory();

}  // namespace proflint::cli
