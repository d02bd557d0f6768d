#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/base/value.h"
#include "engine/model/edit.h"
#include "engine/model/intervals.h"
#include "engine/model/table.h"
#include "proflint/vocabulary.hpp"

namespace proflint {

struct Location {
  std::string file;
  int line = 0;  // 0 is unknown.
  std::string function;
};

// The user's source around a location. It is never stored.
struct Excerpt {
  std::string path;  // From the working folder.
  int first_line = 0;
  int marked_line = 0;             // The location's line, or where its function begins now.
  std::vector<std::string> lines;  // Printable. None if the line cannot be told any more.
  std::string caveat;              // A sentence, if the file has changed or may have.
};

// A finding that another one explains.
struct Symptom {
  std::string rule;
  std::string message;
};

// A few events around the place where a finding shows best: the timeline that a snapshot has.
struct TimelineSlice {
  static constexpr std::string_view kCrowd = "short events";  // The kind of a span of several.
  struct Span {
    std::string track;
    std::string name;
    std::string kind;
    std::string tone;  // Its colour in the page, if its kind does not tell.
    Interval time;
  };
  Interval window;
  Intervals claimed;
  std::vector<Span> spans;
};

// Against --baseline. kKnown findings do not fail the build.
enum class Novelty : uint8_t { kNoBaseline, kNew, kWorse, kKnown };

struct Finding {
  std::string rule;
  // Tells findings of one rule apart, and is the same across ranks and runs: a call site, an
  // operator type. Empty if the rule has one finding.
  std::string subject;
  Severity severity = Severity::kNote;
  // How far folding and merging may move the severity with the saving; equal if it is fixed.
  Severity least_severity = Severity::kNote;
  Severity most_severity = Severity::kError;
  std::string summary;  // The rule's one line.
  std::string message;
  std::string fix;
  std::optional<int64_t> saving_ns;  // For each steady step.
  // Of a replayed saving: what it adds to the fixes that were priced before it.
  std::optional<int64_t> added_saving_ns;
  // What it saves with no other fix made, where that is clearly more. The severity follows this.
  std::optional<int64_t> saving_alone_ns;
  sdk::Bottleneck next_limit = sdk::Bottleneck::kUnset;  // Once this fix alone is made.
  bool saving_is_bound = false;  // It is exposed time, as the replay could not be trusted.
  std::optional<Location> location;
  std::optional<Excerpt> excerpt;
  std::string scope;  // The module, name scope or named range.
  std::vector<Row> evidence;
  std::vector<Symptom> symptoms;
  std::vector<int> ranks;  // Where it was found, ascending; empty for the job as a whole.
  std::string advice_key;
  std::vector<Interval> spans;    // Its longest instances, the longest first.
  std::optional<int> spans_rank;  // Whose they and the figures are. Empty for a rule of the job.
  std::optional<TimelineSlice> slice;
  Novelty novelty = Novelty::kNoBaseline;

  // These mean something only beside the rank's events, so its summary has none of them.
  Intervals claims;  // The time that it explains.
  // The fix. Findings that pay only together share theirs.
  std::shared_ptr<const std::vector<Edit>> edits;
  // What the edits save in the replayed steps, times this, is the saving. 0 if it is not replayed.
  double replayed_part = 0;
};

// A rule that lacked its data.
struct Skipped {
  std::string rule;
  std::string reason;  // Says how to record the data.
  bool operator==(const Skipped&) const = default;
};

// What a rule with an `overview` key says, before folding.
struct OverviewVerdict {
  std::string field;  // The rule's `overview` value: "input", "kernel_launch", "precision".
  std::string level;  // "moderate" or "high".
  std::string statement;
  std::string fix;
};

// What the rules gave for one rank, or for the job.
struct Advice {
  std::vector<Finding> findings;  // The most important first.
  std::vector<Skipped> skipped;
  std::vector<OverviewVerdict> verdicts;
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> left_out;  // Of a rank: the built-in rules that were not selected.
};

struct RuleStamp {
  std::string id;
  std::string summary;
  std::string advice_key;
  uint64_t hash = 0;       // Of all that decides the rule's findings.
  uint64_t team_hash = 0;  // Of the team's part in that, which no upgrade changes; 0 if none.
};

// All that the map step keeps of one rank. It owns its tables.
struct RankSummary {
  int rank = 0;
  TableSet tables;
  Advice advice;
  std::vector<RuleStamp> rules;  // The rules of `scope: rank` that ran.
};

}  // namespace proflint
