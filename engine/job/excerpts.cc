#include "engine/job/excerpts.h"

#include <sys/stat.h>

#include <algorithm>

#include "engine/advisor/recorded_source.h"
#include "engine/base/home_paths.h"
#include "engine/base/text.h"
#include "engine/io/file_state.h"

namespace proflint {
namespace {

// Since the epoch; 0 if unknown.
struct RecordingTimes {
  int64_t recorded_ns = 0;
  int64_t saved_ns = 0;  // The profile's own file.

  // A file as old as the profile's came with it, in a checkout or a copy.
  bool Precede(const SourceFile& file) const {
    constexpr int64_t kTogetherNs = 2'000'000'000;
    return recorded_ns > 0 && file.modified_ns > recorded_ns &&
           std::abs(file.modified_ns - saved_ns) > kTogetherNs;
  }
};

RecordingTimes TimesOf(const Stamp& stamp, const std::set<std::string>& profiles) {
  RecordingTimes times;
  if (struct stat status{};
      !profiles.empty() && stat(profiles.begin()->c_str(), &status) == 0 && S_ISREG(status.st_mode))
    times.saved_ns = EpochNanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  times.recorded_ns = IsDate(stamp.recorded_ns) ? stamp.recorded_ns : times.saved_ns;
  return times;
}

Excerpt Around(const SourceFile& file, int line, std::string caveat) {
  constexpr int kBefore = 3, kAfter = 6;
  constexpr size_t kLongestLine = 200, kTabWidth = 4;
  Excerpt excerpt{.path = Printable(file.path),
                  .first_line = std::max(1, line - kBefore),
                  .marked_line = line,
                  .caveat = std::move(caveat)};
  const int last = std::min(line + kAfter, static_cast<int>(file.lines.size()));
  for (int number = excerpt.first_line; number <= last; ++number) {
    std::string text = Shorten(file.lines[number - 1], 2 * kLongestLine);
    for (size_t tab = text.find('\t'); tab != text.npos; tab = text.find('\t', tab))
      text.replace(tab, 1, kTabWidth - tab % kTabWidth, ' ');
    text.erase(text.find_last_not_of(" \f") + 1);
    excerpt.lines.push_back(Shorten(Printable(WithoutHome(text)), kLongestLine));
  }
  return excerpt;
}

std::optional<Excerpt> Quote(const RecordedSource& source, const Location& at,
                             const RecordingTimes& times) {
  using enum RecordedSource::Fit;
  const SourceFile& file = source.file();
  if (!source.IsPlausible() && !file.is_named) return std::nullopt;
  const std::string path = Printable(file.path),
                    changed = path + " has changed since the recording";
  const bool has_moved = source.Count(kMoved) > 0;
  // No edit since the recording can explain the lines of a file that is older than it.
  if (!source.IsPlausible() || source.FitOf({at.function, at.line}) == kMissing ||
      (has_moved && file.modified_ns < times.recorded_ns))
    return Excerpt{.path = path, .caveat = changed + ", or is another file."};
  const std::vector<PythonOutline::Definition> named = source.DefinitionsOf(at.function);
  const int only_head = named.size() == 1 ? named[0].head : 0;
  if (!has_moved) {
    if (at.line <= 0 && only_head == 0) return std::nullopt;
    return Around(
        file, at.line > 0 ? at.line : only_head,
        times.Precede(file) ? path + " is newer than the recording, so it may differ." : "");
  }
  // Once lines have moved, only the start of a function can be told again.
  const bool stayed = std::ranges::count(named, at.line, &PythonOutline::Definition::first) > 0;
  if (stayed) return Around(file, at.line, changed + ".");
  if (only_head == 0) return Excerpt{.path = path, .caveat = changed + "."};
  return Around(file, only_head, changed + "; this is where the function begins now.");
}

}  // namespace

void QuoteSource(const std::set<std::string>& profiles, Report& report) {
  const RecordingTimes times = TimesOf(report.job.stamp, profiles);
  std::vector<Location> places;
  for (const Finding& finding : report.advice.findings) {
    if (finding.location) places.push_back(*finding.location);
  }
  const auto sources = FindSources(places, report.tables);
  for (Finding& finding : report.advice.findings) {
    if (const auto& at = finding.location; at && sources.contains(at->file))
      finding.excerpt = Quote(sources.at(at->file), *at, times);
  }
}

}  // namespace proflint
