#include "engine/readers/unread_recordings.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/io/archive.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/common/strings.h"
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

// Where the content says nothing, only the name can tell what the file was meant to be.
bool IsNamedLikeAProfile(const Candidate& file, const Candidate& sample) {
  if (KindOf(file) == KindOf(sample)) return true;
  if (file.is_whole_json) return false;
  const std::string_view extension = ExtensionOf(file.name());
  if (EqualsAny(extension, {".json", ".xplane.pb"})) return true;
  const bool like_sample = !extension.empty() && extension == ExtensionOf(sample.name());
  return file.file.stored_bytes() == 0 &&
         (like_sample || EqualsAny(extension, {".sqlite", ".nsys-rep"}));
}

bool IsUnreadRecording(const Candidate& file, const Candidate& sample,
                       std::span<const Candidate> files) {
  if (!file.is_archive) return IsProfile(file) || IsNamedLikeAProfile(file, sample);
  const std::vector<InputFile> members = PeekInto(file.file);
  if (members.empty()) return IsNamedLikeAProfile(file, sample);
  return std::ranges::any_of(members, [&](const InputFile& start) {
    const Candidate member = Examine(start, start.Head(), "");
    return IsProfile(member) &&
           std::ranges::count(files, member.head_hash, &Candidate::head_hash) == 0;
  });
}

// As an Nsight Systems report lies beside its export, or a viewer's files beside an XSpace.
bool Accompanies(const Candidate& file, const Candidate& member) {
  if (FolderOf(file.name()) != FolderOf(member.name())) return false;
  if (member.identity.format->files_are_hosts && IsFromTensorBoard(member.name())) return true;
  return !file.is_archive && StemOf(file.name()) == StemOf(member.name()) && !IsLater(file, member);
}

}  // namespace

bool IsLostRank(const Candidate& file, std::span<const Candidate> run) {
  if (file.identity.format != nullptr) return false;
  return std::ranges::any_of(run, [&](const Candidate& member) {
    const bool has_ranks = member.identity.format->files_are_hosts || member.rank();
    const bool is_packed_copy = file.is_archive && WithoutPacking(file.name()) == member.name();
    return has_ranks && !member.identity.format->joins_files && !is_packed_copy &&
           FolderOf(file.name()) == FolderOf(member.name()) && KindOf(file) == KindOf(member);
  });
}

absl::Status RefuseIfSuperseded(std::span<const Candidate> run, std::span<const Candidate> files) {
  for (const Candidate& file : files) {
    const auto settles = [&](const Candidate& member) {
      return IsLater(member, file) || Accompanies(file, member);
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
