#include "engine/report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_join.h"
#include "engine/base/places.h"
#include "engine/base/text.h"
#include "engine/model/saved_bytes.h"
#include "engine/print/layout.h"

namespace proflint {
namespace {

constexpr size_t kMostRankRuns = 8;
constexpr size_t kMostRowsOfNoise = 2;

std::string Amount(const Change& change, double value) {
  if (change.what == "memory" && value != 0) return FormatBytes(value);
  return change.what == "count" || value == 0 ? FormatCount(value) : FormatDuration(value);
}

std::string Signed(double difference, const std::string& size) {
  return (difference < 0 ? "-" : "+") + size;
}

std::string Growth(double base, double now) {
  if (base <= 0) return "new";
  if (now <= 0) return "gone";
  if (now >= 10 * base) return FormatCount(std::round(now / base)) + "x";
  return Signed(now - base, FormatPercent(std::abs(now - base) / base));
}

std::string CallsText(const Change& change) {
  const std::string base = FormatCount(change.base_calls);
  const std::string now = FormatCount(change.now_calls);
  return base == now || change.what == "count" ? "" : fmt::format("{} -> {} calls", base, now);
}

std::string GroupHead(const std::string& what) {
  return what == "op" ? "operator" : what == "code" ? "function" : what;
}

TextTable EmptyChangeTable(const std::string& head) {
  return {.rows = {{head, "before", "now", "change", "", ""}},
          .numeric = {false, true, true, true, true, false}};
}

std::vector<std::string> ChangeRow(const Change& change) {
  const double difference = change.now - change.base;
  std::string remark = CallsText(change);
  if (!change.beyond_noise) remark += remark.empty() ? "within noise" : ", within noise";
  return {change.what == "cause" ? Spaced(change.name) : change.label(),
          Amount(change, change.base),
          Amount(change, change.now),
          Signed(difference, Amount(change, std::abs(difference))),
          Growth(change.base, change.now),
          remark};
}

std::string RankList(const std::vector<int>& ranks, int job_ranks) {
  if (std::ssize(ranks) == job_ranks) return "all " + Counted(job_ranks, "rank");
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] - 1 == ranks[last]) ++last;
    runs.push_back(first == last ? std::to_string(ranks[first])
                                 : fmt::format("{}-{}", ranks[first], ranks[last]));
  }
  if (runs.size() <= kMostRankRuns) {
    return (ranks.size() == 1 ? "rank " : "ranks ") + absl::StrJoin(runs, ", ");
  }
  runs.resize(kMostRankRuns);
  return fmt::format("{}: {}, …", Counted(ranks.size(), "rank"), absl::StrJoin(runs, ", "));
}

}  // namespace

std::vector<Diagnostic> WorstDiagnostics(std::vector<Diagnostic> diagnostics, size_t most) {
  std::ranges::stable_sort(diagnostics, std::greater(), &Diagnostic::severity);
  if (diagnostics.size() <= most) return diagnostics;
  diagnostics[most - 1].message =
      fmt::format("And {} more; --format json has all.", diagnostics.size() - most + 1);
  diagnostics.resize(most);
  return diagnostics;
}

std::string Tally(std::span<const Finding> findings) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kNote}) {
    size_t all = 0, known = 0;
    for (const Finding& finding : findings) {
      if (finding.severity != severity) continue;
      ++all;
      if (finding.novelty == Novelty::kKnown) ++known;
    }
    if (all == 0) continue;
    parts.push_back(Counted(all, NameOf(severity)));
    if (known > 0) parts.back() += known == all ? " (known)" : fmt::format(" ({} known)", known);
  }
  return parts.empty() ? "No findings" : absl::StrJoin(parts, ", ");
}

std::string_view LimitText(Bottleneck bottleneck) {
  constexpr std::array kWords = {
      "",          "compute",           "input",    "communication",         "copying", "output",
      "compiling", "launching kernels", "the host", "time outside operators"};
  static_assert(kWords.size() == std::size(sdk::Words<Bottleneck>::kAll));
  return kWords[static_cast<size_t>(bottleneck)];
}

std::optional<double> FixedStepNs(const Report& report) {
  double saved_ns = 0;
  for (const Finding& finding : report.advice.findings) {
    if (finding.saving_ns)
      saved_ns += static_cast<double>(finding.added_saving_ns.value_or(*finding.saving_ns));
  }
  if (saved_ns <= 0) return std::nullopt;
  return std::max(0.0, JudgedStepNs(report.job) - saved_ns);
}

std::string AllFixesText(const Report& report) {
  const std::vector<Finding>& findings = report.advice.findings;
  const auto pays = [](const Finding& each) { return each.saving_ns.value_or(0) > 0; };
  if (std::ranges::count_if(findings, pays) < 2) return "";
  constexpr double kClearlyMore = 1.1;
  double listed_ns = 0;
  for (const Finding& each : findings) listed_ns += static_cast<double>(each.saving_ns.value_or(0));
  const double step_ns = JudgedStepNs(report.job), fixed_ns = FixedStepNs(report).value_or(0);
  return fmt::format(
      "With all fixes, a step would take {} {} in place of {}{}.",
      std::ranges::any_of(findings, &Finding::saving_is_bound) ? "at least" : "about",
      FormatDuration(fixed_ns), FormatDuration(step_ns),
      step_ns - fixed_ns > kClearlyMore * listed_ns ? ", as some save more once others are made"
                                                    : "");
}

std::string SavingText(const Finding& finding, double step_ns) {
  const auto saving =
      static_cast<double>(finding.saving_alone_ns.value_or(finding.saving_ns.value_or(0)));
  if (saving <= 0) {
    const double bytes = SavedBytes(finding);
    return bytes > 0 ? fmt::format("about {} of memory", FormatBytes(bytes)) : "";
  }
  // A saving of this size would be a warning if the rule were sure of it.
  const bool unsure = finding.severity == Severity::kNote && step_ns > 0 && saving > 0.05 * step_ns;
  std::string text = fmt::format("{} {} a step",
                                 finding.saving_is_bound ? "at most"
                                 : unsure                ? "perhaps"
                                                         : "about",
                                 FormatDuration(saving));
  if (step_ns > 0) text += fmt::format(" ({})", FormatPercent(saving / step_ns));
  if (finding.saving_alone_ns) {
    const int64_t added_ns = finding.saving_ns.value_or(0);
    return fmt::format("{} by itself, and {} after the other fixes", text,
                       added_ns < saving / 100 ? "nothing" : FormatDuration(added_ns));
  }
  const std::string_view limit = LimitText(finding.next_limit);
  return limit.empty() ? text : fmt::format("{}; then {} is the limit", text, limit);
}

std::string PlaceText(const Finding& finding) {
  std::string scope = ReadablePath(finding.scope);
  if (!finding.location || finding.location->file.empty()) return scope;
  const Location& at = *finding.location;
  const bool is_quoted = finding.excerpt && !finding.excerpt->lines.empty();
  std::string text = is_quoted ? finding.excerpt->path : at.file;
  if (const int line = is_quoted ? finding.excerpt->marked_line : at.line; line > 0)
    text += fmt::format(":{}", line);
  if (!at.function.empty()) text += " in " + at.function;
  return scope.empty() ? text : fmt::format("{} ({})", text, scope);
}

std::vector<std::string> QuotedLines(const Excerpt& excerpt, size_t most) {
  if (excerpt.lines.empty()) return {};
  const auto indent_of = [](const std::string& line) { return line.find_first_not_of(' '); };
  const std::span lines =
      std::span(excerpt.lines).subspan(excerpt.marked_line - excerpt.first_line);
  const size_t indent = std::min(indent_of(lines[0]), lines[0].size());
  size_t count = 1;
  for (size_t next = 1; next < std::min(lines.size(), most); ++next) {
    if (lines[next].empty()) continue;
    const size_t own = indent_of(lines[next]);
    if (own < indent || (own == indent && lines[count - 1][indent] != '@' &&
                         lines[next].find_first_of(")]}") != own))
      break;
    count = next + 1;
  }
  const size_t digits = std::to_string(excerpt.marked_line + count - 1).size();
  std::vector<std::string> quoted;
  for (size_t at = 0; at < count; ++at) {
    quoted.push_back(
        fmt::format("{} {:>{}} |", at == 0 ? '>' : ' ', excerpt.marked_line + at, digits));
    if (!lines[at].empty()) quoted.back() += " " + lines[at].substr(indent);
  }
  return quoted;
}

std::string RanksText(const Finding& finding, int job_ranks, bool shows_evidence) {
  if (job_ranks <= 1 || finding.ranks.empty()) return "";
  std::string ranks = RankList(finding.ranks, job_ranks);
  // The message may give means, which the evidence never does.
  if (!shows_evidence || finding.ranks.size() == 1 || !finding.spans_rank ||
      EvidenceTable(finding, 1).rows.empty())
    return ranks;
  return fmt::format("{}; the evidence is of rank {}", ranks, *finding.spans_rank);
}

std::string SymptomsText(const Finding& finding) {
  std::vector<std::string> rules;
  for (const Symptom& symptom : finding.symptoms) {
    if (std::ranges::count(rules, symptom.rule) == 0) rules.push_back(symptom.rule);
  }
  return absl::StrJoin(rules, ", ");
}

std::string_view NameOf(Novelty novelty) {
  constexpr std::array<std::string_view, 4> kNames = {"", "new", "worse", "known"};
  return kNames[static_cast<size_t>(novelty)];
}

std::string FullText(const Report& report, const Finding& finding) {
  std::string text = PlainLines(finding.message);
  const auto add = [&text](std::string_view label, const std::string& what) {
    if (!what.empty()) text.append("\n").append(label).append(what);
  };
  add("Saves ", SavingText(finding, JudgedStepNs(report.job)));
  add("At: ", Printable(PlaceText(finding)));
  add("On: ", RanksText(finding, report.job.ranks, false));
  add("Against the baseline: ", std::string(NameOf(finding.novelty)));
  add("Fix: ", PlainLines(finding.fix));
  return text;
}

TextTable CauseTable(const JobFacts& job, std::string_view bar_cell, size_t longest_bar) {
  constexpr double kLeastShare = 0.01;
  TextTable table{.rows = {{"cause", "a step", "share", ""}},
                  .numeric = {false, true, true, false}};
  for (const CauseTime& time : JudgedCauses(job)) {
    const double share = std::min(time.ns / JudgedStepNs(job), 1.0);
    if (share < kLeastShare) continue;
    std::string bar;
    for (auto cells = std::lround(share * static_cast<double>(longest_bar)); cells > 0; --cells)
      bar += bar_cell;
    table.rows.push_back({Spaced(time.cause), FormatDuration(time.ns), FormatPercent(share), bar});
  }
  return table.rows.size() > 1 ? table : TextTable();
}

TextTable PhaseTable(const JobFacts& job) {
  if (job.phases.empty()) return {};
  TextTable table{.rows = {{"phase", "steps", "p50", "p99"}}, .numeric = {false, true, true, true}};
  for (const PhaseTime& phase : job.phases) {
    table.rows.push_back({phase.phase, FormatCount(phase.steps), FormatDuration(phase.p50_ns),
                          FormatDuration(phase.p99_ns)});
  }
  return table;
}

std::string StepChangeText(const Comparison& comparison) {
  const double base = comparison.base_step_ns, now = comparison.step_ns;
  if (base <= 0 || now <= 0) return "";
  std::string text =
      fmt::format("{} -> {}, {} ({})", FormatDuration(base), FormatDuration(now),
                  Signed(now - base, FormatDuration(std::abs(now - base))), Growth(base, now));
  if (comparison.timed) {
    return fmt::format("{}; in {} with no profiler on", text,
                       Counted(comparison.base_runs, "turn"));
  }
  if (comparison.noise_ns > 0) text += "; noise about " + FormatDuration(comparison.noise_ns);
  text += "; " + Counted(comparison.base_runs, "baseline run");
  if (comparison.bases.empty()) return text;
  const Stamp& first = comparison.bases.front();
  if (const std::string name = first.Name(); !name.empty())
    text += (comparison.bases.size() == 1 ? ": " : ", starting with ") + Printable(name);
  for (const Stamp& each : comparison.bases) {
    if (!each.accepted.empty()) return text + "; accepted: " + OneLine(each.accepted);
  }
  return text;
}

std::string GoneText(const Comparison& comparison) {
  if (!comparison.gone) return "";
  const GoneFindings& gone = *comparison.gone;
  std::string text =
      fmt::format("{}{}: predicted {}{}", absl::StrJoin(gone.rules, ", "),
                  gone.rules.size() > 1 ? " together" : "", gone.is_bound ? "at most " : "",
                  FormatDuration(gone.predicted_ns));
  text += gone.measured_ns > 0 ? ", measured " + FormatDuration(gone.measured_ns) + " saved a step"
                               : " saved a step, measured none";
  if (gone.unpriced_rules.empty()) return text;
  return text + "; also gone, with no prediction: " + absl::StrJoin(gone.unpriced_rules, ", ");
}

TextTable LeadingChanges(const Comparison& comparison) {
  TextTable table;
  std::string_view what;
  for (const Change& change : comparison.changes) {
    if (!change.beyond_noise || change.base == change.now || change.what == what) continue;
    what = change.what;
    if (table.rows.empty()) table = EmptyChangeTable("largest changes");
    table.rows.push_back(ChangeRow(change));
    table.rows.back()[0].insert(0, GroupHead(change.what) + " ");
  }
  return table;
}

std::vector<TextTable> ChangeTables(const Comparison& comparison, size_t most_rows) {
  std::vector<TextTable> tables;
  std::string_view what;
  for (const Change& change : comparison.changes) {
    if (change.base == change.now) continue;
    if (tables.empty() || change.what != what) {
      what = change.what;
      tables.push_back(EmptyChangeTable(GroupHead(change.what)));
    }
    if (tables.back().rows.size() > (change.beyond_noise ? most_rows : kMostRowsOfNoise)) {
      ++tables.back().left_out;
    } else {
      tables.back().rows.push_back(ChangeRow(change));
    }
  }
  return tables;
}

}  // namespace proflint
