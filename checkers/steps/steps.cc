// Steps that are slower than the others of their profile.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "proflint/detail/compute.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::steps {

using namespace sdk;

namespace {

using Rows = std::vector<size_t>;

constexpr auto kCauses =
    std::to_array<std::string_view>({"device_compute", "collective", "device_copy", "input",
                                     "output", "compile", "launch", "host_compute", "other"});
// Steps with this much more work are not slow, only larger.
constexpr double kMoreWork = 1.1;

Rows SteadyRows(const Timeline& timeline) {
  Rows rows;
  for (size_t row = 0; row < timeline.steps().size(); ++row) {
    if (timeline.steps()[row].steady) rows.push_back(row);
  }
  return rows;
}

int64_t MedianOf(const Column& column, const Rows& rows) {
  std::vector<int64_t> values;
  values.reserve(rows.size());
  for (const size_t row : rows) values.push_back(column.Int(row));
  return Median(std::move(values));
}

std::string_view CauseThatGrew(const Table& steps, const Rows& usual, const Rows& slow) {
  std::string_view grown = kCauses.back();
  int64_t most_ns = 0;
  for (const std::string_view cause : kCauses) {
    const Column column = steps[(std::string(cause) + "_ns").c_str()];
    int64_t growth_ns = -MedianOf(column, usual) * static_cast<int64_t>(slow.size());
    for (const size_t row : slow) growth_ns += column.Int(row);
    if (growth_ns > most_ns) grown = cause;
    most_ns = std::max(most_ns, growth_ns);
  }
  return grown;
}

std::string InWords(std::string_view cause) {
  std::string words(cause);
  std::ranges::replace(words, '_', ' ');
  return words;
}

bool HasMoreWork(const Table& steps, const Rows& usual, const Rows& slow) {
  const auto grew = [&](const Column& count) {
    return static_cast<double>(MedianOf(count, slow)) >
           kMoreWork * static_cast<double>(MedianOf(count, usual));
  };
  return grew(steps["ops"]) || grew(steps["kernels"]);
}

// Whether the median of a sum over `events` is larger in the slow steps than in the usual ones.
template <typename Amount>
bool HasMore(const EventSet& events, const Rows& usual, const Rows& slow, Amount amount) {
  std::vector<double> sums(events.timeline().steps().size());
  for (const Event event : events) sums[event.step()] += amount(event);
  const auto median = [&](const Rows& rows) {
    std::vector<double> values;
    for (const size_t row : rows) values.push_back(sums[row]);
    return Median(std::move(values));
  };
  return median(slow) > median(usual);
}

bool HasLargerInputs(const EventSet& ops, const Rows& usual, const Rows& slow) {
  if (!ops.timeline().facts().has_shapes) return false;
  Shapes shapes(ops.timeline());
  return HasMore(ops, usual, slow, [&](Event op) {
    double elements = 0;
    for (const Shape& shape : shapes.Of(op)) elements += Elements(shape);
    return elements;
  });
}

// 0 unless the rows are evenly spaced all through the steady steps.
size_t PeriodOf(const Rows& rows, const Rows& steady) {
  if (rows.size() < 2) return 0;
  const size_t period = rows[1] - rows[0];
  for (size_t at = 2; at < rows.size(); ++at) {
    if (rows[at] - rows[at - 1] != period) return 0;
  }
  const bool throughout =
      rows.front() < steady.front() + period && rows.back() + period > steady.back();
  return period > 1 && throughout ? period : 0;
}

Rows Outliers(const Run& run, const Column& dur, const Rows& steady, int64_t median_ns) {
  std::vector<int64_t> deviations;
  for (const size_t row : steady) deviations.push_back(std::abs(dur.Int(row) - median_ns));
  const auto median = static_cast<double>(median_ns);
  const auto spread = static_cast<double>(Median(std::move(deviations)));
  const double limit = std::max(run.Number("ratio") * median, median + run.Number("mads") * spread);
  Rows slow;
  for (const size_t row : steady) {
    if (dur.Real(row) > limit) slow.push_back(row);
  }
  return slow;
}

// Then the profile does not show how often the stall comes.
bool IsMostlyOneStep(const Column& dur, const Rows& slow, int64_t median_ns) {
  int64_t excess_ns = 0, most_ns = 0;
  for (const size_t row : slow) {
    excess_ns += dur.Int(row) - median_ns;
    most_ns = std::max(most_ns, dur.Int(row) - median_ns);
  }
  return 10 * most_ns >= 9 * excess_ns;
}

// The figures that say which steps were slow. The saving is their time above the median.
Finding DescribeSlow(const Timeline& timeline, const Column& dur, const Rows& steady,
                     const Rows& slow) {
  const int64_t median_ns = MedianOf(dur, steady);
  Finding finding;
  int64_t excess_ns = 0, longest_ns = 0;
  for (const size_t row : slow) {
    excess_ns += dur.Int(row) - median_ns;
    longest_ns = std::max(longest_ns, dur.Int(row));
    if (finding.evidence.size() < 5)
      finding.evidence.push_back({{"step", row}, {"dur_ns", dur.Int(row)}});
  }
  const size_t period = PeriodOf(slow, steady);
  finding.values = {{"slow", slow.size()},
                    {"steps", steady.size()},
                    {"rhythm", period > 0 ? ", one in every " + std::to_string(period) + "," : ""},
                    {"median_ns", median_ns},
                    {"longest_ns", longest_ns}};
  finding.saving_ns = timeline.PerStep(excess_ns);
  return finding;
}

// Every step trains, and the slow ones also run the model forward with no backward pass for it.
void NoteEvaluation(const Run& run, const Column& dur, const Rows& steady, const Rows& slow) {
  const Timeline& timeline = Timeline::Of(run);
  const auto once = [](Event) { return 1; };
  const EventSet backward = timeline.Steady(Role::kBackward);
  // One evaluation does not tell how often they come.
  if (slow.size() < 2 || backward.Steps() < timeline.steady_steps()) return;
  if (HasMore(backward, steady, slow, once)) return;
  const EventSet forward = timeline.Steady(Kind::kOp).Foreground().Where([](Event op) {
    return IsProduct(op.category()) && !detail::InOptimizer(op) &&
           !op.Inside({Role::kBackward, Role::kInput, Role::kCompile});
  });
  if (!HasMore(forward, steady, slow, once)) return;

  std::set<int32_t> usual_frames;
  for (const Event op : forward) {
    if (!std::ranges::binary_search(slow, static_cast<size_t>(op.step())))
      usual_frames.insert(op.frame());
  }
  Finding finding = DescribeSlow(timeline, dur, steady, slow);
  finding.variant = "evaluation";
  finding.location =
      UserLocation(forward.Where([&](Event op) { return !usual_frames.contains(op.frame()); }));
  finding.most_severity = Severity::kNote;
  run.Report(finding);
}

void CheckOutlier(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const Rows steady = SteadyRows(timeline);
  if (static_cast<double>(steady.size()) < run.Number("min_steps")) return run.Skip("few_steps");
  const Table steps = run.View("steps");
  const Column dur = steps["dur_ns"];
  const int64_t median_ns = MedianOf(dur, steady);
  const Rows slow = Outliers(run, dur, steady, median_ns);
  if (slow.empty()) return;
  std::string_view cause = CauseThatGrew(steps, steady, slow);
  const bool computes = cause == "host_compute" || cause == "launch" || cause == "collective";
  // Kernels do not run slower by chance: those steps had more to do.
  if (cause == "device_compute" || (computes && HasMoreWork(steps, steady, slow)))
    return NoteEvaluation(run, dur, steady, slow);
  if (cause == "host_compute" && HasLargerInputs(timeline.Steady(Kind::kOp), steady, slow)) return;

  std::vector<Interval> windows;
  for (const size_t row : slow) windows.push_back(timeline.steps()[row].time);
  Intervals claims = TimeOfCause(run, Named<Cause>(cause), Intervals(std::move(windows)));
  // A compiled call that merely took longer waited for its threads, as did a run that it queued.
  const EventSet queued =
      timeline.Steady(Role::kWrapper).Where([](Event range) { return range.name() == "Pending"; });
  const Intervals calling = (timeline.Steady(Role::kCompiledCall) | queued).Time();
  if (cause == "other" && 2 * (claims & calling).length_ns() > claims.length_ns())
    cause = "host_compute";
  const Location place = UserLocation(timeline, PythonTime(timeline, claims));
  Finding finding = DescribeSlow(timeline, dur, steady, slow);
  Saving saving = AllOf(timeline, std::move(claims)).AtMost(finding.saving_ns.value_or(0));
  finding.saving_ns = saving.per_step_ns;
  finding.claims = std::move(saving.claims).Release();
  AddValues(finding, {{"cause", InWords(cause)}});
  finding.variant = cause;
  finding.location = place;
  if (IsMostlyOneStep(dur, slow, median_ns) || timeline.facts().device_time_unknown)
    finding.most_severity = Severity::kWarning;
  // The same operators took longer: without shapes, larger inputs look like a busy machine.
  if (cause == "host_compute") finding.most_severity = Severity::kNote;
  run.Report(finding);
}

void CheckSlowdown(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const Rows steady = SteadyRows(timeline);
  if (steady.size() < 3 || static_cast<double>(steady.size()) < run.Number("min_steps")) return;
  // Each decoded token attends to one more.
  if (!timeline.facts().server.empty() || timeline.steps()[steady[0]].phase == "decode") return;
  const auto third = static_cast<ptrdiff_t>(steady.size() / 3);
  const Rows first(steady.begin(), steady.begin() + third),
      last(steady.end() - third, steady.end());
  const Table steps = run.View("steps");
  const Column dur = steps["dur_ns"];
  const int64_t first_ns = MedianOf(dur, first), last_ns = MedianOf(dur, last);
  const int64_t middle_ns = MedianOf(dur, Rows(steady.begin() + third, steady.end() - third));
  const int64_t growth_ns = last_ns - first_ns;
  if (static_cast<double>(growth_ns) <= run.Share("min_growth") * static_cast<double>(first_ns)) {
    return;
  }
  // A trend, and not noise or one jump: the middle lies well between the ends, which keep apart.
  const bool rises = std::min(middle_ns - first_ns, last_ns - middle_ns) > growth_ns / 5;
  const auto astray =
      std::count_if(first.begin(), first.end(),
                    [&](size_t row) { return dur.Int(row) > middle_ns; }) +
      std::count_if(last.begin(), last.end(), [&](size_t row) { return dur.Int(row) < middle_ns; });
  if (!rises || astray > third / 4) return;

  const bool more_work = HasMoreWork(steps, first, last);
  const std::string_view cause = CauseThatGrew(steps, first, last);
  // Batches that are sorted by length rightly take ever longer. A tensor that only piles up does
  // not go through the model.
  const EventSet products =
      timeline.Steady(Kind::kOp).Where([](Event op) { return IsProduct(op.category()); });
  if (!more_work && (cause == "host_compute" || cause == "device_compute") &&
      HasLargerInputs(products, first, last)) {
    return;
  }
  // Without a backward pass, the same kernels may well be decoding ever longer sequences.
  const bool sure = more_work || (timeline.Has(Role::kBackward) && cause != "host_compute");
  run.Report({.values = {{"first_ns", first_ns},
                         {"last_ns", last_ns},
                         {"cause", InWords(cause)},
                         {"first_ops", MedianOf(steps["ops"], first)},
                         {"last_ops", MedianOf(steps["ops"], last)}},
              .variant = more_work                     ? "more_work"
                         : timeline.facts().has_device ? ""
                                                       : "no_device",
              // What the mean step loses. The last steps lose more.
              .saving_ns = std::max<int64_t>(timeline.step_ns() - first_ns, 0),
              .most_severity = sure ? Severity::kWarning : Severity::kNote});
}

PROFLINT_CHECKER({.name = "steps/outlier",
                  .check = CheckOutlier,
                  .views = PROFLINT_TIMELINE_VIEWS " causes",
                  .parameters = "min_steps:number ratio:number mads:number"});

PROFLINT_CHECKER({.name = "steps/slowdown",
                  .check = CheckSlowdown,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_steps:number min_growth:percent"});

}  // namespace
}  // namespace proflint::checkers::steps
