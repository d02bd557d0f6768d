#include "tools/proflint/analysis.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/str_replace.h"
#include "engine/base/status.h"
#include "engine/job/excerpts.h"
#include "engine/job/map_baseline.h"
#include "engine/job/reduce.h"

namespace proflint::cli {

absl::StatusOr<Analyst> Analyst::Load(const AdvisorOptions& rules, const InputOptions& input,
                                      const BaselineOptions& baseline) {
  Analyst analyst;
  analyst.options_.jobs = input.jobs();
  ASSIGN_OR_RETURN(analyst.options_.limits, input.limits());
  AdvisorOptions gated = rules;
  gated.has_baseline |= !baseline.paths.empty();
  ASSIGN_OR_RETURN(analyst.advisor_, Advisor::Load(gated));
  analyst.options_.other_runs = baseline.new_run;
  ASSIGN_OR_RETURN(analyst.baseline_,
                   MapBaseline(baseline.paths, *analyst.advisor_, analyst.options_));
  analyst.options_.other_runs = baseline.paths;
  return analyst;
}

absl::StatusOr<MappedRun> Analyst::Map(std::span<const std::string> paths) const {
  MapOptions options = options_;
  options.keeps_open = true;
  return MapWith(paths, options);
}

absl::StatusOr<MappedRun> Analyst::MapToStore(std::span<const std::string> paths) const {
  MapOptions options = options_;
  options.to_store = true;
  return MapWith(paths, options);
}

absl::StatusOr<MappedRun> Analyst::MapWith(std::span<const std::string> paths,
                                           const MapOptions& options) const {
  ASSIGN_OR_RETURN(MappedRun run, MapRun(paths, *advisor_, options));
  RETURN_IF_ERROR(RefuseSelfComparison(run, baseline_));
  RETURN_IF_ERROR(RefuseOtherBaseline(paths, run.files, options_.other_runs, options_.limits));
  return run;
}

Report Analyst::Reduce(MappedRun run, std::string title) const {
  return ReduceAgainst(baseline_, std::move(run), std::move(title));
}

Report Analyst::ReduceAgainst(std::vector<MappedRun> baseline, MappedRun run, std::string title,
                              std::optional<TimedChange> timed) const {
  RankOpener open_rank = OpenerOf(run, advisor_, options_.jobs);
  RankOpener open_base_rank =
      baseline.empty() ? nullptr : OpenerOf(baseline.back(), advisor_, options_.jobs);
  const std::set<std::string> files = run.files;
  Report report =
      proflint::Reduce(std::move(run), *advisor_, std::move(baseline), std::move(timed));
  QuoteSource(files, report);
  report.open_rank = std::move(open_rank);
  report.open_base_rank = std::move(open_base_rank);
  report.job.source = std::move(title);
  return report;
}

Report Analyst::Reduce(MappedRun run, std::string title, MappedRun base, TimedChange timed) const {
  return ReduceAgainst({std::move(base)}, std::move(run), std::move(title), std::move(timed));
}

Tolerance Analyst::tolerance() const { return ToleranceOf(*advisor_); }

absl::StatusOr<Report> Analyst::Analyse(std::span<const std::string> paths) const {
  ASSIGN_OR_RETURN(MappedRun run, Map(paths));
  std::string title = TitleOf(paths, run);
  return Reduce(std::move(run), std::move(title));
}

std::string TitleOf(std::span<const std::string> paths, const MappedRun& run) {
  std::vector<std::string> read;
  std::ranges::copy_if(paths, std::back_inserter(read), [&](const std::string& path) {
    const auto next = run.files.lower_bound(path);
    return next != run.files.end() && next->starts_with(path);
  });
  if (!read.empty()) paths = read;
  if (paths.size() == 1) return paths.front();
  return paths.front() + " and " + std::to_string(paths.size() - 1) + " more";
}

void DropFolders(std::span<const std::string> paths, Report& report) {
  const auto shorten = [&](std::string& text) {
    for (const std::string& path : paths)
      absl::StrReplaceAll({{path, path.substr(path.rfind('/') + 1)}}, &text);
  };
  for (Diagnostic& diagnostic : report.advice.diagnostics) shorten(diagnostic.message);
  if (report.comparison) std::ranges::for_each(report.comparison->caveats, shorten);
}

const ReportFormat* FindReportFormat(std::string_view name) {
  for (const ReportFormat& format : ReportFormats()) {
    if (format.name == name) return &format;
  }
  return nullptr;
}

}  // namespace proflint::cli
