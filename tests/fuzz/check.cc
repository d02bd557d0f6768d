#include "tests/fuzz/check.h"

#include <simdjson.h>

#include <array>

#include "engine/advisor/rule_book.h"
#include "engine/job/map.h"
#include "engine/job/reduce.h"
#include "engine/job/snapshot.h"
#include "engine/report/formats.h"
#include "tests/fuzz/dice.h"

namespace proflint::fuzz {
namespace {

// A team may set any threshold. One parameter in `rarity` is 0, or if `large` may be far too large.
std::shared_ptr<const Advisor> Tuned(size_t rarity, bool large) {
  using Words = std::array<std::string_view, 4>;  // By ParameterType.
  constexpr Words kZero = {"0ms", "0B", "0%", "0"}, kLarge = {"9e9s", "8e6TiB", "100%", "1e18"};
  AdvisorOptions options = {.discover_config = false};
  const auto book = RuleBook::Load(options, RuleBook::Purpose::kAdvise).value();
  Dice dice(rarity);
  for (const auto& [id, rule] : book->rules()) {
    for (const Parameter& each : rule.parameters) {
      const auto type = static_cast<size_t>(each.quantity.type);
      if (type >= kZero.size() || !rule.gate.empty() || !dice.OneIn(rarity)) continue;
      const Words& words = large && dice.OneIn(2) ? kLarge : kZero;
      options.parameters.push_back({id, each.name, std::string(words[type])});
    }
  }
  return Advisor::Load(options).value();
}

const std::shared_ptr<const Advisor>& AdvisorFor(size_t choice) {
  static const auto usual = Tuned(SIZE_MAX, false), eager = Tuned(1, false);
  static const std::array all = {usual, usual, usual, eager, eager, Tuned(1, true), Tuned(2, true)};
  return all[choice % all.size()];
}

}  // namespace

std::optional<MappedRun> Map(std::string_view content) {
  const std::string path = Save("profile", content);
  absl::StatusOr<MappedRun> run = MapRun({&path, 1}, *AdvisorFor(content.size()),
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
  Report report = Reduce(std::move(checked), *AdvisorFor(choice), std::move(baseline));
  report.open_rank = report.open_base_rank = OpenerOf(run, AdvisorFor(choice), 1);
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
