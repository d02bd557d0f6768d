#include "engine/compare/other_analysis.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/statistics.h"
#include "engine/compare/likeness.h"

namespace proflint {
namespace {

// Times that differ by less are the same.
constexpr double kSameShare = 0.02;
constexpr size_t kFewestPaced = 3;

// Of a row of `steps`, what is compared. Causes other than these moved between releases.
struct StepRow {
  int64_t rank = 0;
  std::string phase;
  bool steady = false, warmup = false;
  int64_t dur_ns = 0, device_ns = 0, host_ns = 0, ops = 0, kernels = 0;
  int64_t host_start_ns = 0, host_dur_ns = 0;
};
using StepRows = std::vector<StepRow>;

const Table& ProfileTable(const Report& run) { return *run.tables.Find("profile"); }

StepRows StepsOf(const Report& run, size_t place) {
  const Table& steps = *run.tables.Find("steps");
  const int64_t rank = ProfileTable(run)["rank"].Int(place);
  StepRows rows;
  for (const size_t row : RowsOfRank(steps, rank)) {
    const auto at = [&](std::string_view column) { return steps[column].Int(row); };
    rows.push_back({rank, std::string(steps["phase"].Text(row)), at("steady") == 1,
                    at("warmup") == 1, at("dur_ns"), at("device_compute_ns"), at("host_compute_ns"),
                    at("ops"), at("kernels"), at("host_start_ns"), at("host_dur_ns")});
  }
  return rows;
}

void PutSteps(const StepRows& rows, Report& run) {
  using enum ColumnType;
  TableBuilder table({{"rank", kInt},
                      {"phase", kText},
                      {"steady", kId},
                      {"warmup", kId},
                      {"dur_ns", kInt},
                      {"device_compute_ns", kInt},
                      {"host_compute_ns", kInt},
                      {"ops", kInt},
                      {"kernels", kInt}});
  for (const StepRow& row : rows) {
    table.AddRow({row.rank, row.phase, row.steady, row.warmup, row.dur_ns, row.device_ns,
                  row.host_ns, row.ops, row.kernels});
  }
  run.tables.Put("steps", std::move(table).Finish());
}

void KeepRows(const std::string& view, Report& run, auto keeps) {
  const Table& table = *run.tables.Find(view);
  std::vector<size_t> rows;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (keeps(table, row)) rows.push_back(row);
  }
  run.tables.Put(view, SelectRows(table, rows));
}

// Which work a range, scope or function owns is the analysis's word. An operator's own time is not.
void KeepParts(bool operators, Report& run) {
  const auto none = [](const Table&, size_t) { return false; };
  for (const char* view : {"ranges", "scope", "code"}) KeepRows(view, run, none);
  for (const char* view : {"op", "kernels"}) {
    if (!operators) KeepRows(view, run, none);
  }
  KeepRows("per_step", run, [&](const Table& table, size_t row) {
    return operators && table["what"].Text(row) == "op";
  });
}

// The calls of each operator on the host, and of each kernel. Whether `op` also lists a kernel, in
// place of the compiled region around it, is the analysis's word.
std::map<std::string_view, double> CallsByName(const Report& run) {
  std::map<std::string_view, double> calls;
  const Table &ops = *run.tables.Find("op"), &kernels = *run.tables.Find("kernels");
  for (size_t row = 0; row < ops.rows(); ++row) {
    if (ops["host_ns"].Int(row) > 0) calls[ops["name"].Text(row)] += ops["calls"].Int(row);
  }
  for (size_t row = 0; row < kernels.rows(); ++row) {
    calls[kernels["name"].Text(row)] += kernels["calls"].Int(row);
  }
  return calls;
}

double AllCalls(const Report& run) {
  double total = 0;
  for (const auto& [name, calls] : CallsByName(run)) total += calls;
  return total;
}

// Leaves out of the run's operators those kernels that the baseline does not list among its own.
void KeepOperatorsOf(const Report& base, Report& run) {
  std::set<std::string> unlisted;
  const Table &before = *base.tables.Find("op"), &after = *run.tables.Find("op");
  for (size_t row = 0; row < after.rows(); ++row) {
    if (after["host_ns"].Int(row) == 0) unlisted.emplace(after["name"].Text(row));
  }
  for (size_t row = 0; row < before.rows(); ++row)
    unlisted.erase(std::string(before["name"].Text(row)));
  for (const char* view : {"op", "per_step"}) {
    KeepRows(view, run, [&](const Table& table, size_t row) {
      return !unlisted.contains(std::string(table["name"].Text(row)));
    });
  }
}

double Sum(const StepRows& rows, int64_t StepRow::* field) {
  double total = 0;
  for (const StepRow& row : rows) total += static_cast<double>(row.*field);
  return total;
}

bool AreSame(double before, double after) {
  return std::abs(after - before) <= kSameShare * before;
}

bool HasPhases(const StepRows& rows) {
  return std::ranges::any_of(rows, [](const StepRow& row) { return !row.phase.empty(); });
}

std::string MainPhaseOf(const StepRows& rows) {
  const auto steady = std::ranges::find_if(rows, &StepRow::steady);
  return steady == rows.end() ? "" : steady->phase;
}

// For a baseline that tells no phases. Its steps are all of these, or only those of the main phase.
void ForgetPhases(bool keep_others, StepRows& rows) {
  const std::string main = MainPhaseOf(rows);
  bool leads = true;
  for (StepRow& row : rows) {
    leads &= row.warmup || row.phase == "prefill";
    row.steady = !leads && (row.steady || (keep_others && row.phase != main));
    row.warmup = leads;
    row.phase.clear();
  }
}

// The baseline's steps count as this run's at their places do.
void CountAlike(const StepRows& now, StepRows& base) {
  const std::string own_main = MainPhaseOf(base), main = MainPhaseOf(now);
  std::map<std::string, int> warm_up, left;
  for (const StepRow& row : now) warm_up[row.phase] += row.warmup;
  for (const StepRow& row : base) ++left[row.phase];
  for (StepRow& row : base) {
    const bool is_whole = row.steady || row.warmup || row.phase != own_main;
    row.warmup = --left[row.phase] > 0 && warm_up[row.phase]-- > 0;
    row.steady = is_whole && !row.warmup && row.phase == main;
  }
  if (base.size() != now.size() || base.size() < 2) return;
  base.front().steady &= now.front().steady;
  base.back().steady &= now.back().steady;
}

// From the start of a server's step to that of the next, unless a new request starts that one.
StepRows Paced(const StepRows& rows) {
  StepRows paced;
  for (size_t at = 0; at + 1 < rows.size(); ++at) {
    if (rows[at + 1].phase == "prefill") continue;
    const int64_t dur_ns = rows[at + 1].host_start_ns - rows[at].host_start_ns;
    paced.push_back({rows[at].rank, rows[at].phase, rows[at].steady, rows[at].warmup, dur_ns,
                     std::min(rows[at].device_ns, dur_ns)});
  }
  return paced;
}

bool HasAPace(const StepRows& rows) {
  const StepRows paced = Paced(rows);
  std::map<std::string, size_t> counts;
  for (const StepRow& row : paced) ++counts[row.phase];
  return counts[MainPhaseOf(rows)] >= kFewestPaced &&
         std::ranges::all_of(rows, [&](const StepRow& row) { return counts[row.phase] > 0; });
}

// Steps that grew or shrank while the recording stayed as long were only placed differently.
bool MovedInTheRecording(const Report& base, const StepRows& before, const Report& now,
                         const StepRows& after) {
  const auto is_the_hosts = [](const StepRows& rows) {
    return AreSame(Sum(rows, &StepRow::host_dur_ns), Sum(rows, &StepRow::dur_ns));
  };
  if (before.size() != after.size() || (is_the_hosts(before) && is_the_hosts(after))) return false;
  const double was_ns = Sum(before, &StepRow::dur_ns), is_ns = Sum(after, &StepRow::dur_ns);
  const int64_t grown_ns =
      ProfileTable(now)["span_ns"].Int(0) - ProfileTable(base)["span_ns"].Int(0);
  return !AreSame(was_ns, is_ns) && 2 * std::abs(grown_ns) < std::abs(is_ns - was_ns);
}

Basis BasisOf(const Report& base, const Report& now) {
  const StepRows before = StepsOf(base, 0), after = StepsOf(now, 0);
  const auto is_empty = [](const StepRow& row) { return row.dur_ns == 0; };
  if (std::ranges::count_if(before, is_empty) > std::ranges::count_if(after, is_empty)) {
    return Basis::kNothing;
  }
  const std::string_view origin = ProfileTable(now)["step_origin"].Text(0);
  if (origin == ProfileTable(base)["step_origin"].Text(0)) {
    const std::string main = MainPhaseOf(before);
    if (origin == "markers" && (main == "prefill" || main == "decode")) {
      if (HasAPace(before) && HasAPace(after)) return Basis::kPace;
    } else if (origin == "inferred" ? RepeatAlike(MainPhase(base), MainPhase(now))
                                    : !MovedInTheRecording(base, before, now, after)) {
      return Basis::kSteps;
    }
  }
  const bool same_work = AreSame(AllCalls(base), AllCalls(now));
  return same_work ? Basis::kRecording : Basis::kNothing;
}

StepRows WholeRecording(const Report& run, size_t place) {
  const Table &profile = ProfileTable(run), &kernels = *run.tables.Find("kernels");
  StepRow whole{
      .rank = profile["rank"].Int(place), .steady = true, .dur_ns = profile["span_ns"].Int(place)};
  for (const size_t row : RowsOfRank(kernels, whole.rank))
    whole.device_ns += kernels["device_ns"].Int(row);
  whole.device_ns = std::min(whole.device_ns, whole.dur_ns);
  return {whole};
}

}  // namespace

Restated Restate(std::span<const Report> baseline, const Report& report) {
  Restated runs{.now = report, .baseline = {baseline.begin(), baseline.end()}};
  KeepOperatorsOf(baseline.front(), runs.now);
  Basis& basis = runs.basis;
  for (const Report& base : baseline) basis = std::max(basis, BasisOf(base, runs.now));
  if (basis == Basis::kNothing) return runs;
  if (basis == Basis::kRecording) {
    runs.step_share = std::min(
        1.0, SumOf(report, "steps", "dur_ns") / std::max(SumOf(report, "profile", "span_ns"), 1.0));
  }

  const bool marked = ProfileTable(report)["step_origin"].Text(0) == "markers";
  bool same_main = true;
  // This run's come last.
  std::vector<StepRows> tables(baseline.size() + 1);
  for (int place = 0; place < report.job.ranks; ++place) {
    std::vector<StepRows> rows;
    for (const Report& run : baseline) rows.push_back(StepsOf(run, place));
    StepRows& now = rows.emplace_back(StepsOf(report, place));
    if (!HasPhases(rows.front())) ForgetPhases(marked || now.size() == rows.front().size(), now);
    for (size_t run = 0; run < rows.size(); ++run) {
      same_main &= MainPhaseOf(rows[run]) == MainPhaseOf(now);
      if (run < baseline.size()) CountAlike(now, rows[run]);
      const Report& own = run < baseline.size() ? baseline[run] : report;
      std::ranges::copy(basis == Basis::kSteps  ? rows[run]
                        : basis == Basis::kPace ? Paced(rows[run])
                                                : WholeRecording(own, place),
                        std::back_inserter(tables[run]));
    }
  }
  for (size_t at = 0; at < tables.size(); ++at) {
    Report& run = at < baseline.size() ? runs.baseline[at] : runs.now;
    PutSteps(tables[at], run);
    KeepParts(basis == Basis::kSteps && same_main, run);
  }
  return runs;
}

std::string CaveatOf(Basis basis) {
  return fmt::format(
      "Another release of proflint stored the baseline, so {}. Store it again with proflint "
      "snapshot PROFILE -o FILE.",
      basis == Basis::kSteps  ? "only steps and operators are compared"
      : basis == Basis::kPace ? "only the time from one step's start to the next is compared"
                              : "the whole recordings are compared, each as one step");
}

bool OperatorsGrew(std::span<const Report> baseline, const Report& report, double share) {
  const auto time_ns = [](const Report& run) {
    const double device_ns = SumOf(run, "kernels", "device_ns");
    return device_ns > 0 ? device_ns : SumOf(run, "op", "host_ns");
  };
  return std::ranges::all_of(
      baseline, [&](const Report& base) { return time_ns(report) > (1 + share) * time_ns(base); });
}

bool CallsMore(const Report& base, const Report& report) {
  const auto before = CallsByName(base);
  std::vector<double> ratios;
  for (const auto& [name, calls] : CallsByName(report)) {
    const auto known = before.find(name);
    if (known == before.end()) return true;
    ratios.push_back(calls / known->second);
  }
  // A longer recording calls all of them more often.
  const double usual = std::max(Median(ratios), 1.0);
  return std::ranges::any_of(
      ratios, [&](double ratio) { return ratio > usual && !AboutEqual(usual, ratio); });
}

}  // namespace proflint
