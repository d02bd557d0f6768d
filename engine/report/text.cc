#include "engine/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "engine/model/saved_bytes.h"
#include "engine/print/layout.h"
#include "engine/print/page.h"
#include "engine/report/comparison.h"
#include "engine/report/efficiency.h"
#include "engine/report/memory.h"
#include "engine/report/outcome.h"
#include "engine/report/purposes.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

// What keeps the usual report on one screen.
constexpr int kLinesOnAScreen = 44;
constexpr size_t kFindingsInFull = 5;
constexpr size_t kFindingsInFullWithNotes = 2;
constexpr size_t kEvidenceRows = 3;
constexpr size_t kOwnerRows = 4;
constexpr size_t kChangeRows = 6;
constexpr size_t kMostDiagnostics = 10;
constexpr size_t kLongestBar = 40;
constexpr size_t kTagWidth = 9;       // "warning" and a gap.
constexpr size_t kBriefLength = 190;  // Three lines of 80 columns, less what wrapping wastes.
constexpr size_t kLabelWidth = 6;

// How much of the lesser parts there is room for.
struct Room {
  size_t tables;  // Of evidence.
  size_t source_lines;
  size_t notes;
  size_t skip_reasons;
};
constexpr Room kAmple = {
    .tables = kFindingsInFull, .source_lines = 4, .notes = 8, .skip_reasons = 8};
constexpr Room kTight = {.tables = 2, .source_lines = 3, .notes = 3, .skip_reasons = 2};

Ink InkOf(Severity severity) {
  return severity == Severity::kError     ? Ink::kRed
         : severity == Severity::kWarning ? Ink::kYellow
                                          : Ink::kCyan;
}

std::string Tag(const Page& page, std::string_view word, Ink ink) {
  return PadRight(page.In(ink, word), kTagWidth);
}

void WriteMore(Page& page, size_t count, std::string_view noun) {
  page.Paragraph(Tag(page, "", Ink::kPlain), "and " + Counted(count, noun), Ink::kDim);
}

void WriteBreakdown(Page& page, const Report& report) {
  const JobFacts& job = report.job;
  const std::string_view cell = page.colour() ? "█" : "#";
  const size_t longest = std::min(kLongestBar, page.width() - 37);
  std::vector<std::vector<std::string>> rows =
      (IsMemoryAlone(report) ? KindTable(report.tables, cell, longest)
                             : CauseTable(job, cell, longest))
          .rows;
  const bool on_device =
      std::ranges::count(JudgedCauses(job), "device_compute", &CauseTime::cause) > 0;
  Grid grid;
  grid.AlignRight(1);
  grid.AlignRight(2);
  for (size_t at = 1; at < rows.size(); ++at) {
    const bool useful = rows[at].front() == (on_device ? "device compute" : "host compute");
    rows[at].back() = page.In(useful ? Ink::kGreen : Ink::kBlue, rows[at].back());
    grid.AddRow(std::move(rows[at]));
  }
  for (const std::string& line : grid.TakeLines()) page.Line("  " + line);
}

Ink InkOf(Comparison::Outcome outcome) {
  using enum Comparison::Outcome;
  return outcome == kSlower || outcome == kUnsure ? Ink::kRed
         : outcome == kFaster                     ? Ink::kGreen
                                                  : Ink::kBold;
}

void WriteChanges(Page& page, const Comparison& comparison, std::span<const TextTable> tables) {
  page.Paragraph("  step  ", StepChangeText(comparison));
  if (comparison.gone) page.Paragraph("  gone  ", GoneText(comparison));
  for (const std::string& caveat : comparison.caveats) page.Paragraph("  but   ", caveat);
  page.Tables(tables, 2, true);
}

void WriteTitle(Page& page, const Finding& finding, const JobFacts& job) {
  const bool known = finding.novelty == Novelty::kKnown;
  const std::string tag =
      Tag(page, NameOf(finding.severity), known ? Ink::kDim : InkOf(finding.severity));
  const std::string rule = Printable(finding.rule);
  std::string rest = SavingText(finding, JudgedStepNs(job));
  if (!rest.empty()) rest.insert(0, "saves ");
  if (const std::string_view novelty = NameOf(finding.novelty); !novelty.empty()) {
    (rest += rest.empty() ? "" : "  ") += novelty;
  }
  const auto fits = [&](size_t size) {
    return kTagWidth + WidthOf(rule) + 2 + size <= page.width();
  };
  // What follows the saving goes to a line of its own, if that lets the saving stay.
  const size_t end =
      fits(rest.size()) ? rest.size() : std::min(rest.find("; "), rest.find(" by itself"));
  if (rest.empty() || end == rest.npos || !fits(end + (end < rest.size() ? 1 : 0))) {
    page.Paragraph(tag, rule, Ink::kBold);
    page.Paragraph(Tag(page, "", Ink::kPlain), rest);
    return;
  }
  const size_t next = std::min(rest.find(' ', end), rest.size());
  page.Line(tag + page.In(Ink::kBold, rule) + "  " + rest.substr(0, next));
  page.Paragraph(Tag(page, "", Ink::kPlain), OneLine(rest.substr(next)));
}

// `told` has the caveats that earlier findings gave.
void WriteExcerpt(Page& page, const Excerpt& excerpt, size_t most, std::set<std::string>& told) {
  const std::string margin(2 + kLabelWidth, ' ');
  for (const std::string& line : QuotedLines(excerpt, most)) {
    page.Line(margin + page.In(line.starts_with('>') ? Ink::kBold : Ink::kDim,
                               Cut(line, page.width() - margin.size())));
  }
  if (told.insert(excerpt.caveat).second) page.Paragraph(margin, excerpt.caveat, Ink::kDim);
}

void WriteInFull(Page& page, const Finding& finding, const JobFacts& job, bool with_table,
                 size_t source_lines, std::set<std::string>& told) {
  page.Gap();
  WriteTitle(page, finding, job);
  page.Paragraph("  ", finding.message);
  const TextTable evidence = EvidenceTable(finding, kEvidenceRows);
  if (with_table) page.Tables({&evidence, 1}, 4, false);
  const auto labelled = [&page](std::string_view label, std::string_view text, Ink ink) {
    page.Paragraph("  " + PadRight(page.In(ink, label), kLabelWidth), text);
  };
  labelled("at", Cut(Printable(PlaceText(finding)), kBriefLength), Ink::kDim);
  if (finding.excerpt) WriteExcerpt(page, *finding.excerpt, source_lines, told);
  labelled("on", RanksText(finding, job.ranks, with_table), Ink::kDim);
  if (!finding.symptoms.empty()) labelled("also", "explains " + SymptomsText(finding), Ink::kDim);
  labelled("fix", finding.fix, Ink::kGreen);
  page.Gap();
}

// Returns whether anything was cut.
bool WriteInBrief(Page& page, const std::string& tag, const Finding& finding) {
  std::string text = finding.rule;
  const bool known = finding.novelty == Novelty::kKnown;
  if (const int64_t saving_ns = finding.saving_alone_ns.value_or(finding.saving_ns.value_or(0));
      saving_ns > 0) {
    text += fmt::format(" ({}{} a step)", known ? "known, " : "", FormatDuration(saving_ns));
  } else if (const double bytes = SavedBytes(finding); bytes > 0) {
    text += fmt::format(" ({}{})", known ? "known, " : "", FormatBytes(bytes));
  } else if (known) {
    text += " (known)";
  }
  text = BriefText(text, finding.message);
  std::string kept = Cut(text, kBriefLength);
  if (const size_t space = kept.rfind(' '); kept != text && space + 20 > kept.size()) {
    kept.replace(space, kept.npos, " …");
  }
  page.Paragraph(tag, kept);
  return kept != text || !finding.fix.empty();
}

// Returns whether some finding was not given in full.
bool WriteFindings(Page& page, const Report& report, const Room& room) {
  const std::vector<Finding>& findings = report.advice.findings;
  const size_t grave =
      findings.size() - std::ranges::count(findings, Severity::kNote, &Finding::severity);
  size_t in_full = 0, notes_in_full = 0, notes = 0;
  std::vector<const Finding*> brief;
  std::set<std::string> told;
  for (const Finding& finding : findings) {
    const bool note = finding.severity == Severity::kNote;
    const bool saves_memory = SavedBytes(finding) > 0 && IsMemoryAlone(report);
    const bool pays = (finding.saving_ns.value_or(0) > 0 || saves_memory) && !finding.fix.empty();
    if (finding.novelty != Novelty::kKnown &&
        (note ? pays && grave + notes_in_full++ < kFindingsInFullWithNotes
              : in_full < kFindingsInFull)) {
      WriteInFull(page, finding, report.job, in_full++ < room.tables, room.source_lines, told);
    } else if (!note || Fails(report, finding) || ++notes <= room.notes) {
      brief.push_back(&finding);
    }
  }
  bool cut = notes > room.notes;
  for (const Finding* finding : brief) {
    cut |= WriteInBrief(page, Tag(page, NameOf(finding->severity), InkOf(finding->severity)),
                        *finding);
  }
  if (notes > room.notes) WriteMore(page, notes - room.notes, "more note");
  return cut;
}

// One entry for each reason, the commonest first. Returns whether some were left out.
bool WriteSkipped(Page& page, std::span<const Skipped> skipped, const Room& room) {
  std::vector<std::pair<std::string, std::vector<std::string>>> groups;
  size_t left = 0;
  for (const Skipped& each : skipped) {
    // With no way to record it given, the job used none: its owner misses nothing.
    if (each.reason == "the profile has no accelerator activity") continue;
    ++left;
    auto group =
        std::ranges::find(groups, each.reason, [](const auto& pair) { return pair.first; });
    if (group == groups.end()) group = groups.insert(group, {each.reason, {}});
    group->second.push_back(each.rule);
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const auto& pair) { return pair.second.size(); });
  groups.resize(std::min(groups.size(), room.skip_reasons));
  for (const auto& [reason, rules] : groups) {
    left -= rules.size();
    const std::string names =
        rules.size() <= 2 ? absl::StrJoin(rules, ", ") : Counted(rules.size(), "rule");
    page.Paragraph(Tag(page, "skipped", Ink::kDim), BriefText(names, reason), Ink::kDim);
  }
  if (left > 0) WriteMore(page, left, "more skipped rule");
  return left > 0;
}

void WriteDiagnostics(Page& page, const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& each : WorstDiagnostics(diagnostics, kMostDiagnostics)) {
    const bool note = each.severity == Severity::kNote;
    const char* word = note ? "info" : each.severity == Severity::kError ? "failed" : "caution";
    page.Paragraph(Tag(page, word, note ? Ink::kDim : InkOf(each.severity)), each.message,
                   note ? Ink::kDim : Ink::kPlain);
  }
}

void WriteClosing(Page& page, std::span<const Finding> findings, bool cut) {
  std::string text = Tally(findings) + ".";
  const auto notes = std::ranges::count(findings, Severity::kNote, &Finding::severity);
  if (notes > 0 && notes == std::ssize(findings)) text.insert(0, "No errors or warnings; ");
  if (cut) text += " In full: --format markdown.";
  const std::string more =
      findings.empty() ? "" : "More: proflint rules explain " + findings[0].rule;
  if (text.size() + 1 + more.size() > page.width()) {
    text += "\n" + more;
  } else if (!more.empty()) {
    text += " " + more;
  }
  page.Paragraph("", text);
}

std::string Compose(const Report& report, const Destination& destination, const Room& room) {
  Page page(destination);
  const std::string source = Printable(report.job.source), headline = Printable(Headline(report));
  const bool fits = WidthOf(source) + 2 + WidthOf(headline) <= page.width();
  page.Paragraph("", source + (fits ? ": " : ":\n") + headline);
  page.Gap();
  page.Paragraph("", Verdict(report), Ink::kBold);
  if (const std::string rates = EfficiencyText(report); !rates.empty()) page.Paragraph("", rates);
  page.Gap();
  WriteBreakdown(page, report);
  if (const std::string purposes = PurposesText(report); !purposes.empty())
    page.Paragraph("  ", purposes, Ink::kDim);
  if (IsMemoryAlone(report)) page.Tables({{OwnerTable(report.tables, kOwnerRows)}}, 2, true);
  const TextTable phases = PhaseTable(report.job);
  page.Tables({&phases, 1}, 2, true);
  page.Gap();
  if (report.comparison) {
    page.Paragraph("", OutcomeHeading(report), Passes(report) ? Ink::kBold : Ink::kRed);
    WriteChanges(page, *report.comparison, {{LeadingChanges(*report.comparison)}});
    page.Gap();
  }
  bool cut = WriteFindings(page, report, room);
  if (report.comparison) {
    for (const Finding& fixed : report.comparison->fixed_findings) {
      WriteInBrief(page, Tag(page, "fixed", Ink::kGreen), fixed);
    }
  }
  cut |= WriteSkipped(page, report.advice.skipped, room);
  WriteDiagnostics(page, report.advice.diagnostics);
  page.Gap();
  if (const std::string all = AllFixesText(report); !all.empty()) page.Paragraph("", all);
  WriteClosing(page, report.advice.findings, cut);
  return std::move(page).Finish();
}

}  // namespace

Rendered RenderText(const Report& report, const Destination& destination) {
  std::string text = Compose(report, destination, kAmple);
  return std::ranges::count(text, '\n') <= kLinesOnAScreen ? text
                                                           : Compose(report, destination, kTight);
}

std::string ComparisonText(const Comparison& comparison, const Destination& destination) {
  Page page(destination);
  page.Paragraph("", comparison.verdict, InkOf(comparison.outcome));
  WriteChanges(page, comparison, ChangeTables(comparison, kChangeRows));
  page.Gap();
  for (const Finding& finding : comparison.new_findings) {
    if (finding.rule == comparison.rule) continue;  // Its message is the verdict.
    WriteInBrief(page, Tag(page, "new", InkOf(finding.severity)), finding);
  }
  for (const Finding& finding : comparison.fixed_findings) {
    WriteInBrief(page, Tag(page, "fixed", Ink::kGreen), finding);
  }
  return std::move(page).Finish();
}

}  // namespace proflint
