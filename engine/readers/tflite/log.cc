// Reads benchmark_model's log and CSV.

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_replace.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/tflite/benchmark.h"
#include "engine/readers/tflite/text_table.h"

namespace proflint::tflite_reader {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

using TextRows = std::vector<TextRow>;

// A section as printed: up to three tables of the same nodes, and a line of totals.
struct TextSection {
  Section section;
  TextRows run_order, top, by_type;
  bool has_start = false;
  std::optional<double> runs, total_us;

  bool empty() const { return run_order.empty() && top.empty() && by_type.empty(); }
};

// Percentages are printed to three decimals.
bool AddsUpToAll(const TextRows& rows) {
  double percent = 0;
  for (const TextRow& row : rows) percent += row.percent;
  return std::abs(percent - 100) < 0.01 + 0.0005 * static_cast<double>(rows.size());
}

double TotalUs(const TextRows& rows) {
  double total = 0;
  for (const TextRow& row : rows) total += row.node.inference_us;
  return total;
}

// The tool's list is out of order once rows merge or repeat. Start times say what came first, and
// so do the indices of the nodes that no delegate took.
void RestoreOrder(TextRows& rows, bool has_start) {
  if (has_start) {
    std::ranges::stable_sort(rows, {}, &TextRow::start_ms);
    return;
  }
  std::vector<size_t> places;
  std::vector<std::pair<double, TextRow>> own;
  for (size_t place = 0; place < rows.size(); ++place) {
    const auto index = NumberAfter(rows[place].node.name, "]:");
    if (!index || ProviderOf(rows[place].node) != "CPU") continue;
    places.push_back(place);
    own.emplace_back(*index, rows[place]);
  }
  std::ranges::stable_sort(own, {}, [](const auto& entry) { return entry.first; });
  for (size_t i = 0; i < own.size(); ++i) rows[places[i]] = std::move(own[i].second);
}

// LiteRT's newer runtime prints a look-alike whose calls and totals are of all runs together.
void DivideByRuns(TextSection& text) {
  const auto is_litert = [](const TextRow& row) {
    return row.node.name.starts_with("[Builtin]:") || row.node.name.starts_with("[Delegate]:");
  };
  if (std::ranges::none_of(text.run_order, is_litert)) return;
  double runs = text.run_order.front().node.calls;
  for (const TextRow& row : text.run_order) runs = std::min(runs, row.node.calls);
  for (TextRow& row : text.run_order) {
    row.node.calls /= runs;
    row.node.inference_us /= runs;
  }
  text.runs = runs;
  text.total_us.reset();
  text.by_type.clear();
}

// Picks the fullest table. Returns whether it lists all of the section's time.
bool TakeRows(TextSection& text) {
  DivideByRuns(text);
  // Logs of 2018 have wrong percentages, so rows that reach the total are whole too.
  const auto whole = [&](const TextRows& rows) {
    return AddsUpToAll(rows) || (text.total_us && TotalUs(rows) >= 0.99 * *text.total_us);
  };
  TextRows* rows = &text.run_order;
  for (TextRows* other : {&text.top, &text.by_type}) {
    if (rows->empty() || (!whole(*rows) && whole(*other) && !other->empty())) rows = other;
  }
  const bool is_whole = whole(*rows);
  if (AddsUpToAll(*rows)) {
    // A share of the total is more exact than a mean that was cut to microseconds.
    const double total_us = text.total_us.value_or(TotalUs(*rows));
    for (TextRow& row : *rows) row.node.inference_us = row.percent / 100 * total_us;
  }
  if (rows == &text.run_order) RestoreOrder(*rows, text.has_start);
  for (TextRow& row : *rows) {
    if (rows == &text.run_order) row.node.run_order = std::ssize(text.section.rows);
    text.section.rows.push_back(std::move(row.node));
  }
  return is_whole;
}

// Collects protobuf text that is printed inside a log.
class MessageLines {
 public:
  bool active() const { return depth_ > 0; }
  const std::string& text() const { return text_; }

  // True if the line opens a part of the message.
  bool Open(std::string_view line) {
    for (const std::string_view opening : {"init_profile {", "runtime_profile {"}) {
      if (!line.ends_with(opening)) continue;
      text_.append(opening) += '\n';
      depth_ = 1;
      prefix_words_.reset();
      return true;
    }
    return false;
  }

  void Add(std::string_view line) {
    // Some loggers dress only a message's first line, so the second one tells.
    if (!prefix_words_) {
      if (line.ends_with("_profiles {")) prefix_words_ = CountWords(line) - 2;
      if (line.ends_with('}')) {
        depth_ = 0;
        text_ += "}\n";
      }
      if (!prefix_words_) return;
    }
    line = DropWords(line, *prefix_words_);
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
    const size_t key = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
    const std::string_view rest = key == kNowhere || key == 0 ? "" : line.substr(key);
    const bool is_field = rest.starts_with(": ") && (rest[2] == '"' || CountWords(rest) == 2);
    if (line != "}" && rest != " {" && !is_field) return;
    depth_ += line == "}" ? -1 : is_field ? 0 : 1;
    text_.append(line) += '\n';
  }

 private:
  std::string text_;
  int64_t depth_ = 0;
  std::optional<size_t> prefix_words_;
};

// What is known of the run that is being read.
struct Run {
  std::vector<TextSection> sections = {{}};
  MessageLines message;
  std::optional<int64_t> threads;
  bool past_start_up = false;
};

Benchmark Finish(Run run) {
  Benchmark benchmark;
  if (!run.message.text().empty()) benchmark = ParseTextMessage(run.message.text());
  benchmark.threads = run.threads;
  if (benchmark.MainGraph() != nullptr) return benchmark;

  bool found_main = false;
  bool has_totals = false;
  double main_runs = 0;
  for (TextSection& text : run.sections) {
    if (text.empty()) continue;
    const bool whole = TakeRows(text);
    // A table may be pasted alone, but the tool itself ends every section with its totals.
    const bool is_cut = std::exchange(has_totals, text.runs.has_value()) && !text.runs;
    if (!text.section.at_start_up) benchmark.incomplete |= !whole || is_cut;
    if (!text.section.at_start_up && !std::exchange(found_main, true)) {
      main_runs = text.runs.value_or(0);
      if (main_runs >= 1) benchmark.runs = static_cast<int64_t>(main_runs);
      benchmark.inference_us = text.total_us;
    }
    // A branch of an IF does not run in every inference.
    const bool known = !text.section.at_start_up && text.runs && main_runs >= 1;
    const double share = known ? std::clamp(*text.runs / main_runs, 0.0, 1.0) : 1;
    for (NodeRow& row : text.section.rows) {
      row.calls *= share;
      row.inference_us *= share;
    }
    benchmark.sections.push_back(std::move(text.section));
  }
  return benchmark;
}

class LogParser {
 public:
  void AddLine(std::string_view line) {
    if (line.ends_with("STARTING!")) {
      EndRun();
      awaits_tables_ = true;
      return;
    }
    if (run_.message.active()) return run_.message.Add(line);
    if (layout_) {
      if (std::optional<TextRow> row = ParseRow(line, *layout_)) {
        return CurrentTable().push_back(*std::move(row));
      }
    }
    if (const auto layout = ParseHeader(line)) return StartTable(*layout);
    if (ReadHeading(line) || run_.message.Open(line)) return;
    if (Contains(line, "Top by ")) ranked_ = true;
    if (Contains(line, "Run Order")) ranked_ = false;
    if (Contains(line, "Timings (microseconds)")) ReadTotals(line);
    for (const std::string_view label : {"Num threads: [", "threads used for CPU inference: ["}) {
      if (const auto threads = NumberAfter(line, label); threads >= 1.0) {
        run_.threads = static_cast<int64_t>(*threads);
      }
    }
  }

  Benchmark Result() && {
    EndRun();
    // An earlier benchmark must not pass for the one that was cut short.
    last_.incomplete |= awaits_tables_;
    return std::move(last_);
  }

 private:
  TextSection& Current() { return run_.sections.back(); }
  TextRows& CurrentTable() {
    return layout_->by_type ? Current().by_type : ranked_ ? Current().top : Current().run_order;
  }

  void EndRun() {
    Benchmark benchmark = Finish(std::exchange(run_, {}));
    layout_.reset();
    ranked_ = false;
    if (benchmark.MainGraph() == nullptr) return;
    if (last_.MainGraph() != nullptr) benchmark.runs_passed_over = last_.runs_passed_over + 1;
    last_ = std::move(benchmark);
    awaits_tables_ = false;
  }

  void StartSection(Section section) {
    run_.sections.push_back({.section = std::move(section)});
    layout_.reset();
    ranked_ = false;
  }

  void StartTable(const TableLayout& layout) {
    // Tables after the totals, with no heading between, are those of another run.
    if (Current().total_us && !Current().empty()) {
      const bool ranked = ranked_;
      Current().section.at_start_up ? StartSection({}) : EndRun();
      ranked_ = ranked;
    }
    layout_ = layout;
    // A second ranking, by memory, repeats the nodes.
    CurrentTable().clear();
    if (!layout.by_type && !ranked_) Current().has_start = layout.has_start;
  }

  bool ReadHeading(std::string_view line) {
    const bool start_up = Contains(line, "Profiling Info for Benchmark Initialization");
    if (start_up || Contains(line, "Profiling Info for Regular Benchmark Runs")) {
      if (run_.past_start_up) EndRun();
      run_.past_start_up = !start_up;
      StartSection({.at_start_up = start_up});
      return true;
    }
    Section section = {.at_start_up = Current().section.at_start_up};
    section.inside_delegate = Contains(line, "Delegate internal:");
    const bool graph =
        Contains(line, " profile:") && (Contains(line, "Subgraph (") || Contains(line, "Primary "));
    if (!graph && !section.inside_delegate) return false;
    section.subgraph =
        static_cast<int>(std::clamp(NumberAfter(line, "index: ").value_or(0), 0.0, 1e9));
    const size_t name = line.find("name: ");
    const size_t end = line.rfind(") profile:");
    if (name != kNowhere && end != kNowhere && end >= name + 6) {
      section.name = line.substr(name + 6, end - name - 6);
    }
    StartSection(std::move(section));
    return true;
  }

  void ReadTotals(std::string_view line) {
    Current().runs = NumberAfter(line, "count=");
    // With one run, or with equal ones, only the latest is printed. A line cut short says nothing.
    if (Contains(line, " std=")) {
      Current().total_us = NumberAfter(line, " avg=");
    } else if (Current().runs == 1.0 || Contains(line, "all same")) {
      Current().total_us = NumberAfter(line, "curr=");
    }
    ranked_ = false;
    layout_.reset();
  }

  Run run_;
  std::optional<TableLayout> layout_;
  bool ranked_ = false;         // The table lists the costliest nodes only.
  bool awaits_tables_ = false;  // The latest benchmark has printed no profile yet.
  Benchmark last_;
};

// iOS dresses only some lines, and a paste often starts in the middle of one. So the prefixes that
// we know go line by line; any other must be on the header too.
std::string_view WithoutSystemPrefix(std::string_view line) {
  static const RE2 prefix(R"([^\t]{0,80}?\b[VDIWE][ /]tflite *(?:\( *\d+\))?: ?)"
                          R"(|\d{4}-\d\d-\d\d \S+ [^\t\[]{1,80}\[\d+:\w+\] ?)",
                          RE2::Latin1);
  re2::StringPiece rest(line.data(), line.size());
  RE2::Consume(&rest, prefix);
  return {rest.data(), rest.size()};
}

}  // namespace

Benchmark ParseLog(std::string_view text) {
  // Web pages pad with no-break spaces, and terminals add colours.
  std::string plain =
      absl::StrReplaceAll({text.data(), text.size()}, {{"\xC2\xA0", " "}, {"\r", "\n"}});
  if (Contains(plain, "\x1b")) RE2::GlobalReplace(&plain, RE2(R"(\x1b\[[0-9;]*m)"), "");
  LogParser parser;
  for (std::string_view rest = plain; !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    line = WithoutSystemPrefix(line.substr(0, line.find_last_not_of(" \t") + 1));
    if (!line.empty()) parser.AddLine(line);
  }
  return std::move(parser).Result();
}

}  // namespace proflint::tflite_reader
