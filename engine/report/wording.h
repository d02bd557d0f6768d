#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/report.h"
#include "engine/print/layout.h"
#include "engine/print/words.h"

// The sentences that all reports share. They may hold text from the profile: each format escapes.
namespace proflint {

// The gravest first. If there are too many, the last counts the rest.
std::vector<Diagnostic> WorstDiagnostics(std::vector<Diagnostic> diagnostics, size_t most);

// "PyTorch, 1 GPU (Tesla V100), 5 steady steps of 120 ms".
std::string Headline(const Report& report);
// What limits the step, in one sentence.
std::string Verdict(const Report& report);
// The step by which rules judge, and its causes: those that took time, the largest first.
double JudgedStepNs(const JobFacts& job);
std::vector<CauseTime> JudgedCauses(const JobFacts& job);
// The judged step once every finding is fixed; nothing if none has a saving.
std::optional<double> FixedStepNs(const Report& report);
// "1 error, 2 warnings (1 known)", or "No findings".
std::string Tally(std::span<const Finding> findings);

// Each of these is empty if there is nothing to say.
// "input", as in "the limit is input".
std::string_view LimitText(Bottleneck bottleneck);
// "With all fixes, a step would take about 48 ms in place of 120 ms."
std::string AllFixesText(const Report& report);
// "about 72 ms a step (60%); then input is the limit".
std::string SavingText(const Finding& finding, double step_ns);
// "train.py:42 in main (Net/conv1)".
std::string PlaceText(const Finding& finding);
// The marked line and its body or continuation, behind a gutter: "> 42 | for batch in loader:".
std::vector<std::string> QuotedLines(const Excerpt& excerpt, size_t most);
// "ranks 0-3, 7", and whose evidence it is if that is shown.
std::string RanksText(const Finding& finding, int job_ranks, bool shows_evidence = true);
// The rules of the findings that it explains.
std::string SymptomsText(const Finding& finding);
// "new", "worse" or "known".
std::string_view NameOf(Novelty novelty);
// All that a finding says, as plain lines, for formats that have one field for it.
std::string FullText(const Report& report, const Finding& finding);

// Where the judged step goes, with a bar in the last column. With no rows if nothing was timed.
TextTable CauseTable(const JobFacts& job, std::string_view bar_cell, size_t longest_bar);
// With no rows if the steps have no phases.
TextTable PhaseTable(const JobFacts& job);
// What a person can check of a finding, with units. With no rows if the message says it all.
TextTable EvidenceTable(const Finding& finding, size_t most_rows);

// "120 ms -> 150 ms, +30 ms (+25%); noise about 2 ms; 3 baseline runs".
std::string StepChangeText(const Comparison& comparison);
// "input/no-workers: predicted 31 ms, measured 29 ms saved a step"; empty if no finding is gone.
std::string GoneText(const Comparison& comparison);
// One table for each kind of thing that changed. The last column holds remarks.
std::vector<TextTable> ChangeTables(const Comparison& comparison, size_t most_rows);
// Of each kind, the largest change that is beyond noise.
TextTable LeadingChanges(const Comparison& comparison);

}  // namespace proflint
