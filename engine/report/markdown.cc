#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"
#include "engine/print/layout.h"
#include "engine/print/markup.h"
#include "engine/report/comparison.h"
#include "engine/report/efficiency.h"
#include "engine/report/memory.h"
#include "engine/report/outcome.h"
#include "engine/report/purposes.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

constexpr size_t kLongestReport = 60'000;  // A pull request comment holds 65,536 characters.
constexpr size_t kLongestCell = 160;
constexpr size_t kLongestItem = 300;
constexpr size_t kLongestLine = 2000;
constexpr size_t kLongestProse = 10'000;
constexpr size_t kMarkdownRows = 8;
constexpr size_t kListItems = 20;
constexpr size_t kLongestMarkdownBar = 20;

// Text in which no markup, link or mention can start.
std::string Escaped(std::string_view raw) {
  const std::string text = EscapeMarkdown(Shorten(Printable(raw), kLongestLine));
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at], next = text[at + 1];
    out += byte;
    // Hosts find these after they have undone escapes; a zero-width space stops them.
    if ((byte == '@' && next != ' ') || (byte == '#' && absl::ascii_isdigit(next)) ||
        (byte == ':' && next == '/') || (next == '.' && out.ends_with("www"))) {
      out += "&#8203;";
    }
  }
  return out;
}

std::string Prose(std::string_view text) {
  return MarkdownBlocks(Shorten(text, kLongestProse), Escaped);
}

std::string TableOf(const TextTable& table) {
  std::string out;
  for (const std::vector<std::string>& row : table.rows) {
    for (const std::string& cell : row) out += "| " + Escaped(Shorten(cell, kLongestCell)) + " ";
    out += "|\n";
    if (&row != table.rows.data()) continue;
    for (const bool numeric : table.numeric) out += numeric ? "|--:" : "|---";
    out += "|\n";
  }
  if (table.left_out > 0) out += fmt::format("\nAnd {} more.\n", table.left_out);
  return out.empty() ? out : out + "\n";
}

std::string ListOf(std::string_view title, const std::vector<std::string>& items, bool folded) {
  if (items.empty()) return "";
  std::string list;
  for (size_t place = 0; place < std::min(items.size(), kListItems); ++place) {
    list += "- " + AtLineStart(Escaped(Shorten(items[place], kLongestItem))) + "\n";
  }
  if (items.size() > kListItems) list += fmt::format("- and {} more\n", items.size() - kListItems);
  if (!folded) return fmt::format("**{}**\n\n{}\n", title, list);
  return fmt::format("<details><summary>{} ({})</summary>\n\n{}\n</details>\n\n", title,
                     items.size(), list);
}

std::string ListOf(std::string_view title, const std::vector<Finding>& findings) {
  std::vector<std::string> items;
  items.reserve(findings.size());
  for (const Finding& finding : findings) {
    items.push_back(BriefText(finding.rule, finding.message));
  }
  return ListOf(title, items, false);
}

std::string Changes(const std::string& heading, const Comparison& comparison,
                    std::span<const TextTable> tables) {
  std::string out = "**" + Escaped(heading) + "**\n\n";
  if (const std::string step = StepChangeText(comparison); !step.empty()) {
    out += "Step: " + Escaped(step) + "\n\n";
  }
  if (comparison.gone) out += "Gone: " + Escaped(GoneText(comparison)) + "\n\n";
  out += ListOf("Take care", comparison.caveats, false);
  for (const TextTable& table : tables) out += TableOf(table);
  return out;
}

std::string Section(const Finding& finding, const JobFacts& job) {
  std::string out = fmt::format("### {}: {}", NameOf(finding.severity), Escaped(finding.rule));
  if (finding.novelty != Novelty::kNoBaseline) out += fmt::format(" ({})", NameOf(finding.novelty));
  out += "\n\n" + Prose(finding.message) + TableOf(EvidenceTable(finding, kMarkdownRows));
  std::string facts;
  const auto add = [&facts](std::string_view label, const std::string& text) {
    if (!text.empty()) facts += fmt::format("- **{}** {}\n", label, Escaped(text));
  };
  add("Saves", SavingText(finding, JudgedStepNs(job)));
  add("At", PlaceText(finding));
  add("On", RanksText(finding, job.ranks));
  add("Also explains", SymptomsText(finding));
  if (!facts.empty()) out += facts + "\n";
  if (finding.excerpt) {
    const std::vector<std::string> lines = QuotedLines(*finding.excerpt, kMarkdownRows);
    if (!lines.empty()) out += MarkdownFence(absl::StrJoin(lines, "\n"), "python");
    out += Prose(finding.excerpt->caveat);
  }
  if (finding.fix.empty()) return out;
  const std::string fix = Prose(finding.fix);
  return out + (fix.starts_with('`') ? "**Fix:**\n\n" : "**Fix:** ") + fix;
}

std::string Finished(std::string text) {
  text.erase(text.find_last_not_of('\n') + 1);
  return DefuseCiCommands(text + "\n");
}

}  // namespace

Rendered RenderMarkdown(const Report& report, const Destination&) {
  const Advice& advice = report.advice;
  std::string out = fmt::format(
      "## proflint: {}\n\n{}: {}\n\n**{}**\n\n{}", Tally(advice.findings),
      AtLineStart(Escaped(report.job.source)), Escaped(Headline(report)), Escaped(Verdict(report)),
      TableOf(IsMemoryAlone(report) ? KindTable(report.tables, "█", kLongestMarkdownBar)
                                    : CauseTable(report.job, "█", kLongestMarkdownBar)));
  if (const std::string purposes = PurposesText(report); !purposes.empty())
    out += Escaped(purposes) + "\n\n";
  out += TableOf(PhaseTable(report.job));
  if (const std::string rates = EfficiencyText(report); !rates.empty())
    out += Escaped(rates) + "\n\n";
  if (const std::string all = AllFixesText(report); !all.empty()) out += all + "\n\n";
  std::vector<std::string> failures, cautions, remarks, skipped;
  for (const Diagnostic& diagnostic : advice.diagnostics) {
    (diagnostic.severity == Severity::kError     ? failures
     : diagnostic.severity == Severity::kWarning ? cautions
                                                 : remarks)
        .push_back(diagnostic.message);
  }
  for (const Skipped& each : advice.skipped) skipped.push_back(each.rule + ": " + each.reason);
  out +=
      ListOf("Problems with the analysis", failures, false) + ListOf("Take note", cautions, false);
  if (report.comparison) {
    out += "### Against the baseline\n\n" +
           Changes(OutcomeHeading(report), *report.comparison,
                   {{LeadingChanges(*report.comparison)}}) +
           ListOf("Fixed", report.comparison->fixed_findings);
  }
  const std::string end =
      ListOf("Skipped rules", skipped, true) + ListOf("About the analysis", remarks, true);
  for (size_t place = 0; place < advice.findings.size(); ++place) {
    const std::string section = Section(advice.findings[place], report.job);
    if (out.size() + section.size() + end.size() > kLongestReport) {
      out += fmt::format("And {}; the JSON and HTML reports have all.\n\n",
                         Counted(advice.findings.size() - place, "more finding"));
      break;
    }
    out += section;
  }
  return Finished(out + end);
}

std::string ComparisonMarkdown(const Comparison& comparison) {
  return Finished("## proflint diff\n\n" +
                  Changes(comparison.verdict, comparison, ChangeTables(comparison, kMarkdownRows)) +
                  ListOf("New findings", comparison.new_findings) +
                  ListOf("Fixed findings", comparison.fixed_findings));
}

}  // namespace proflint
