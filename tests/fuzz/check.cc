#include "tests/fuzz/check.h"

#include <simdjson.h>

#include "engine/job/map.h"
#include "engine/job/reduce.h"
#include "engine/job/snapshot.h"
#include "engine/report/formats.h"

namespace proflint::fuzz {
namespace {

const std::shared_ptr<const Advisor>& BuiltInAdvisor() {
  static const std::shared_ptr<const Advisor> advisor =
      Advisor::Load({.discover_config = false}).value();
  return advisor;
}

}  // namespace

std::optional<MappedRun> Map(std::string_view content) {
  const std::string path = Save("profile", content);
  absl::StatusOr<MappedRun> run = MapRun({&path, 1}, *BuiltInAdvisor(),
                                         {.limits = kLimits, .to_store = true, .keeps_open = true});
  return run.ok() ? std::optional(*std::move(run)) : std::nullopt;
}

Report Check(const MappedRun& run, size_t choice) {
  enum Extra : uint8_t { kSnapshot, kSelf, kOtherRank, kNothing, kExtras };
  const size_t extra = choice % kExtras;
  if (extra == kSnapshot) {
    const auto file = InputFile::FromBytes("snapshot", EncodeSnapshot(run.ranks).value());
    const absl::Status read = ReadSnapshot(file).status();
    Require(read.ok(), "a snapshot opens", read.ToString());
  }
  std::vector<MappedRun> baseline;
  if (extra == kSelf) baseline.push_back(run);
  // Ranks differ a little, as runs do.
  if (extra == kOtherRank) baseline.emplace_back().ranks = {run.ranks.back()};
  MappedRun checked = run;
  if (extra == kOtherRank) checked.ranks.resize(1);
  Report report = Reduce(std::move(checked), *BuiltInAdvisor(), std::move(baseline));
  report.open_rank = report.open_base_rank = OpenerOf(run, BuiltInAdvisor(), 1);
  if (extra == kSelf && report.comparison) {
    using enum Comparison::Outcome;
    const Comparison& comparison = *report.comparison;
    Require(comparison.outcome == kSame || comparison.outcome == kUnsure,
            "a run is as fast as itself", comparison.verdict);
  }

  const ReportFormat& format = ReportFormats()[choice / kExtras % ReportFormats().size()];
  const absl::StatusOr<std::string> text = format.Render(report, {});
  if (text.ok() && (format.name == "json" || format.name == "sarif" || format.name == "gitlab")) {
    simdjson::dom::parser parser;
    Require(parser.parse(*text).error() == simdjson::SUCCESS, "a report is valid JSON",
            format.name);
  }
  return report;
}

}  // namespace proflint::fuzz
