#include "tools/proflint/json_failure.h"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "engine/io/descriptor.h"
#include "engine/report/failure.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/command.h"
#include "tools/proflint/outputs.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

struct JsonReaders {
  pid_t process = 0;  // A plugin's child must not speak for it.
  int stream = -1;    // Where --format json goes.
  std::vector<std::string> files;
  std::vector<std::string> other_outputs = {"/dev/stdout"};
  std::vector<std::string> other_words;  // Any of which may be an input.
  std::optional<Report> delivered;
} json_readers;

std::string DocumentOfFailure() {
  if (!json_readers.delivered) return FailureJson(PrintedErrors());
  std::vector<Diagnostic>& known = json_readers.delivered->advice.diagnostics;
  for (const Diagnostic& each : PrintedErrors()) {
    if (std::ranges::count(known, each) == 0) known.push_back(each);
  }
  return *FindReportFormat("json")->Render(*json_readers.delivered, {});
}

}  // namespace

void FindJsonReaders(std::span<char* const> words) {
  if (words.empty()) return;
  const std::string_view command = words.front();
  // Their --output means something else.
  const bool has_reports = command != "snapshot" && command != "tfprof";
  json_readers.process = getpid();
  bool is_flag = true;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at], name = word.substr(0, word.find('='));
    is_flag &= word != "--";
    std::string_view value = word.substr(std::min(name.size() + 1, word.size()));
    if (is_flag && (word == "--format" || word == "--output") && at + 1 < words.size())
      value = words[++at];
    if (is_flag && name == "--format" && value == "json") {
      json_readers.stream = command == "run" ? STDERR_FILENO : STDOUT_FILENO;
    } else if (is_flag && name == "--output") {
      const std::string_view path = value.substr(value.find('=') + 1);
      if (!has_reports || path.empty() || path == "-") continue;
      (value.starts_with("json=") ? json_readers.files : json_readers.other_outputs)
          .emplace_back(path);
    } else {
      json_readers.other_words.emplace_back(word.starts_with("--") && is_flag ? value : word);
    }
  }
}

bool StdoutIsJson() { return json_readers.stream == STDOUT_FILENO; }

void NoteDelivered(Report report) {
  report.open_rank = nullptr;
  json_readers.delivered = std::move(report);
}

// What cannot be written now is not told again: stderr has the cause.
void WriteJsonFailure() {
  const std::optional<Report>& delivered = json_readers.delivered;
  const bool was_told = delivered && ExitOf(delivered->advice.diagnostics) == Exit::kFailed;
  const std::string document = DocumentOfFailure();
  for (const std::string& path : json_readers.files) {
    const absl::StatusOr<OutputFile> file =
        ClaimReport(path, InputsOf(json_readers.other_words, {}));
    const auto is_apart = [&](const std::string& other) {
      return file->CheckApartFrom(other).ok();
    };
    if (!file.ok() || !std::ranges::all_of(json_readers.other_outputs, is_apart)) continue;
    if (!file->is_stream() || !delivered) file->Write(document).IgnoreError();
  }
  if (json_readers.stream == STDERR_FILENO && !was_told)
    WriteAll(STDERR_FILENO, document).IgnoreError();
  if (!StdoutIsJson() || EndOfStdout() == '\n') return;
  // Rows are printed in batches, so some may have gone out already.
  const bool among_rows = EndOfStdout() == '}';
  if (among_rows || EndOfStdout() == '\0')
    WriteStdout(among_rows ? ",\n" + document + "]\n" : document).IgnoreError();
}

void WriteJsonOutOfMemory() {
  constexpr std::string_view kDocument =
      R"({"schema": 1, "error": "out of memory", )"
      R"("diagnostics": [{"severity": "error", "message": "out of memory"}]})"
      "\n";
  if (getpid() == json_readers.process && EndOfStdout() == '\0')
    std::ignore = write(json_readers.stream, kDocument.data(), kDocument.size());
}

}  // namespace proflint::cli
