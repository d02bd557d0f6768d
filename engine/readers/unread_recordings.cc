#include "engine/readers/unread_recordings.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/io/archive.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/exported_reports.h"
#include "engine/readers/file_names.h"

namespace proflint {
namespace {

// The files of a job differ in their numbers, or are named after their hosts.
std::string KindOf(const Candidate& file) {
  const std::string_view name = WithoutPacking(BaseName(file.name()));
  return WithoutNumbers(name.ends_with(".xplane.pb") ? ".xplane.pb" : name);
}

bool IsProfile(const Candidate& file) {
  const Format* format = file.identity.format;
  if (format == nullptr) return file.identity.recognition.is_recording;
  // A saved model holds a graph.
  return !format->joins_files || file.identity.recognition.match == Recognition::Match::kYes;
}

bool NameSays(const Candidate& file, std::initializer_list<std::string_view> words) {
  return ContainsAny(absl::AsciiStrToLower(std::string(BaseName(file.name()))), words);
}

bool IsCalledAProfile(const Candidate& file) {
  return NameSays(file, {"trace", "profil", ".xplane.pb", ".nsys-rep", ".qdrep"});
}

// By its suffix it would be a profile like `sample`, or an archive, but it does not hold that.
bool IsBroken(const Candidate& file, const Candidate& sample) {
  const std::string_view extension = ExtensionOf(file.name());
  if (EqualsAny(extension, {".json", ".jsonl", ".xplane.pb", ".nsys-rep", ".qdrep"})) return true;
  if (IsNamedAsArchive(file.name())) return true;
  // An empty log is nothing unusual.
  return file.file.stored_bytes() == 0 && extension == ExtensionOf(sample.name()) &&
         !EqualsAny(extension, {"", ".log", ".txt"});
}

// Where the content says nothing, only the name can tell what the file was meant to be.
bool IsMeantAsAProfile(const Candidate& file, const Candidate& sample) {
  if (file.is_whole_json) return false;
  if (KindOf(file) == KindOf(sample)) return true;
  if (!IsBroken(file, sample)) return false;
  if (IsCalledAProfile(file)) return true;
  // Beside monday.json, friday.json may be the next run; beside trace.json it is something else.
  return !IsCalledAProfile(sample) && FolderOf(file.name()) == FolderOf(sample.name()) &&
         !NameSays(file, {"report", "result", "metric", "summary", "proflint"});
}

bool HoldsNewProfile(std::span<const InputFile> members, std::span<const Candidate> files) {
  return std::ranges::any_of(members, [&](const InputFile& content) {
    const Candidate member = Examine(content, content.Head(), "");
    const auto is_copy = [&](const Candidate& file) { return IsCopy(member, file); };
    return IsProfile(member) && std::ranges::none_of(files, is_copy);
  });
}

bool IsUnreadRecording(const Candidate& file, const Candidate& sample,
                       std::span<const Candidate> files) {
  if (!file.is_archive) return IsProfile(file) || IsMeantAsAProfile(file, sample);
  const std::vector<InputFile> starts = PeekInto(file.file);
  if (starts.empty()) return IsMeantAsAProfile(file, sample);
  if (!HoldsNewProfile(starts, {})) return false;
  if (HoldsNewProfile(starts, files)) return true;
  // Two runs of one program can start alike, so only the whole tells a backup.
  const absl::StatusOr<Unpacked> whole = Unpack(file.file);
  return !whole.ok() || HoldsNewProfile(whole->files, files);
}

// As an Nsight Systems report lies beside its export, or a viewer's files beside an XSpace.
bool Accompanies(const Candidate& file, const Candidate& member, std::span<const Candidate> files) {
  if (FolderOf(file.name()) != FolderOf(member.name())) return false;
  if (member.identity.format->files_are_hosts && IsFromTensorBoard(member.name())) return true;
  return IsSourceOf(file, member, files) && !IsLater(file, member);
}

bool IsNamedAsPeerOf(const Candidate& file, const Candidate& member) {
  const Format& format = *member.identity.format;
  if (format.joins_files || (!format.files_are_hosts && !member.rank())) return false;
  if (file.is_archive && WithoutPacking(file.name()) == member.name()) return false;
  if (FolderOf(file.name()) == FolderOf(member.name())) return KindOf(file) == KindOf(member);
  const auto rank = RankInName(WithoutPacking(file.name()));
  const auto other = RankInName(WithoutPacking(member.name()));
  return file.name_rank && rank && other && rank->rest == other->rest;
}

bool IsOfAnEarlierCycle(const Candidate& file, std::span<const Candidate> run) {
  const bool is_full = run.front().identity.recognition.world_size == std::ssize(run);
  return std::ranges::all_of(run, [&](const Candidate& member) {
    const bool is_long_ago = file.name_time_ns && LeadNs(member, file) > kOneRecordingNs;
    return is_long_ago || (is_full && IsLater(member, file));
  });
}

}  // namespace

bool IsLostRank(const Candidate& file, std::span<const Candidate> run) {
  const auto is_peer = [&](const Candidate& member) { return IsNamedAsPeerOf(file, member); };
  return file.identity.format == nullptr && !file.is_marked_trace &&
         std::ranges::any_of(run, is_peer) && !IsOfAnEarlierCycle(file, run);
}

absl::Status RefuseIfSuperseded(std::span<const Candidate> run, std::span<const Candidate> files) {
  for (const Candidate& file : files) {
    const auto settles = [&](const Candidate& member) {
      return IsLater(member, file) || Accompanies(file, member, files);
    };
    if (file.identity.format != nullptr || std::ranges::any_of(run, settles) ||
        IsLostRank(file, run) || !IsUnreadRecording(file, run.front(), files)) {
      continue;
    }
    return absl::FailedPreconditionError(AboutFile(
        file.name(),
        fmt::format("{}\n  help: It may be a later recording than {}, so that was not taken in its "
                    "place. Name the profile that you mean, or remove this file.",
                    file.identity.recognition.advice, run.front().name())));
  }
  return absl::OkStatus();
}

}  // namespace proflint
