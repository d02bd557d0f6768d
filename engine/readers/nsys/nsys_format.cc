#include "engine/readers/nsys/nsys_format.h"

#include <fmt/core.h>

#include "engine/io/child_process.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/nsys/report_export.h"
#include "engine/readers/nsys/session_reader.h"

namespace proflint {
namespace {

using namespace std::string_view_literals;
using Match = Recognition::Match;

Recognition Recognize(const InputFile& file, std::string_view head) {
  if (nsys::IsReport(head)) {
    if (IsOnPath("nsys")) return {.match = Match::kYes, .needs_export = true};
    return {.match = Match::kUnreadable,
            .advice = fmt::format("is an Nsight Systems report, which only nsys can read; put nsys "
                                  "on the PATH, or run `{}` and pass the .sqlite file",
                                  nsys::ExportCommand(file)),
            .is_recording = true,
            .needs_export = true};
  }
  if (!head.starts_with("SQLite format 3\0"sv)) return {};
  // To open a compressed file is to unpack all of it.
  if (Contains(head, "CREATE TABLE StringIds")) return {Match::kYes};
  const absl::StatusOr<nsys::ExportFile> database = nsys::ExportFile::Open(file);
  if (!database.ok()) return {Match::kUnreadable, std::string(database.status().message())};
  if (database->Has("StringIds")) return {Match::kYes};
  return {Match::kUnreadable, "is a SQLite database, but not an export of Nsight Systems"};
}

absl::StatusOr<std::vector<Profile>> Read(std::span<const InputFile> files, int threads) {
  const InputFile& file = files.front();
  absl::StatusOr<nsys::ExportFile> database =
      nsys::IsReport(file.Head().value_or("")) ? nsys::Export(file) : nsys::ExportFile::Open(file);
  if (database.ok()) database->UseThreads(threads);
  auto ranks = database.ok() ? nsys::ReadSession(*database, file.name()) : database.status();
  if (ranks.ok()) return ranks;
  return FileError(file.name(), ranks.status());
}

}  // namespace

const Format kNsysFormat = {.name = "nsys", .recognize = Recognize, .read = Read};

}  // namespace proflint
