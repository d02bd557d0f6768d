// Steps that wait for data.

#include <algorithm>
#include <cmath>

#include "proflint/detail/input_waits.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::input {

using namespace sdk;

namespace {

constexpr std::string_view kWithoutWorkers = "*_SingleProcessDataLoaderIter*";
constexpr std::string_view kWithWorkers = "*_MultiProcessingDataLoaderIter*";

// Points at the function that loads, where the loading can be seen; else at the one that waits.
Finding DescribeWaits(const EventSet& waits, Saving saving) {
  const Timeline& timeline = waits.timeline();
  const Location loading = UserLocation(timeline, PythonTime(timeline, saving.claims));
  const Event longest = waits.Longest(1)[0];
  const bool one_sample =
      10 * saving.claims.Overlap(longest.time()) > 9 * saving.claims.length_ns();
  Finding finding = Describe(waits, std::move(saving));
  if (!loading.file.empty()) finding.location = loading;
  // The wait is a named range itself, which says nothing new.
  if (finding.scope.ends_with(longest.name())) {
    finding.scope.resize(finding.scope.size() - longest.name().size());
    if (finding.scope.ends_with('/')) finding.scope.pop_back();
  }
  if (one_sample) finding.most_severity = Severity::kWarning;
  AddValues(finding, {{"waiter", timeline.facts().has_device ? "device" : "step"}});
  return finding;
}

// How many loaders it takes to make a step's data in the time that is left once nothing waits.
int64_t LoadersNeeded(const Timeline& timeline, int64_t loading_ns, int64_t exposed_ns) {
  const int64_t rest_ns = std::max<int64_t>(timeline.step_ns() - exposed_ns, 1);
  return (loading_ns + rest_ns - 1) / rest_ns;
}

// When a worker's batch is ready, but has yet to be read from the queue and unpickled.
Intervals ReceivingTime(const Timeline& timeline) {
  const auto time_in = [&](std::string_view function) {
    return timeline.SteadyNamed({function}).Foreground().Time();
  };
  const Intervals polling = time_in("*multiprocessing/connection.py(*): poll");
  return polling.empty() ? polling : time_in("*multiprocessing/queues.py(*): get") - polling;
}

// The profile shows no loader, and the engine has put pauses before the batches down to one.
void CheckUnseenLoader(const Run& run, const Timeline& timeline) {
  const Intervals waits = TimeOfCause(run, Cause::kInput, timeline.steady_time());
  if (waits.empty() || timeline.Share(waits) < run.Share("moderate")) return;
  Finding finding = Describe(timeline, AllOf(timeline, waits));
  finding.variant = "unseen";
  const auto holds_most = [&](Interval wait) { return 2 * Length(wait) > waits.length_ns(); };
  if (std::ranges::any_of(waits, holds_most)) finding.most_severity = Severity::kWarning;
  run.Report(finding);
}

void CheckBound(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(Role::kInput)) return CheckUnseenLoader(run, timeline);
  const EventSet waits = detail::InputWaits(timeline);
  Saving saving = Exposed(waits);
  const int64_t exposed_ns = saving.per_step_ns;
  if (exposed_ns == 0 || timeline.Share(exposed_ns) < run.Share("moderate")) return;
  const bool receives =
      2 * (ReceivingTime(timeline) & saving.claims).length_ns() > saving.claims.length_ns();
  Finding finding = DescribeWaits(waits, std::move(saving));
  if (Matches(waits.Longest(1)[0].name(), kWithWorkers))
    finding.variant = receives ? "receiving" : "workers";
  // Rounded up, and to a tenth where a whole number would be far too much.
  const int64_t tenths = LoadersNeeded(timeline, 10 * timeline.step_ns(), exposed_ns);
  AddValues(finding, {{"factor", tenths < 20 ? Value(static_cast<double>(tenths) / 10)
                                             : Value((tenths + 9) / 10)}});
  run.Report(finding);
}

// What the loader's fetcher calls tells the kind of dataset. Deeper calls do not, as either kind
// may wrap the other.
const char* KindOfDataset(const Run& run, const Timeline& timeline) {
  const NameSet fetcher = timeline.NamesListed(run.Text("fetcher"));
  const auto fetcher_calls = [&](const char* parameter) {
    const auto by_fetcher = [&](Event call) { return call.parent() && fetcher(call.parent()); };
    return !timeline.Steady(timeline.NamesListed(run.Text(parameter))).Where(by_fetcher).empty();
  };
  if (fetcher_calls("iterable_calls")) return "iterable";
  return fetcher_calls("map_style_calls") ? "map_style" : "";
}

void CheckNoWorkers(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet loads = detail::InputWaits(timeline).Where(timeline.Names({kWithoutWorkers}));
  Saving saving = Exposed(loads);
  const int64_t exposed_ns = saving.per_step_ns;
  if (exposed_ns == 0 || timeline.Share(exposed_ns) < run.Share("min_share")) return;
  const int64_t loading_ns = timeline.PerStep(loads.TotalNs());
  const int64_t most = std::max<int64_t>(std::llround(run.Number("max_workers")), 1);
  // One to spare, as batches vary.
  const int64_t workers = std::min(LoadersNeeded(timeline, loading_ns, exposed_ns) + 1, most);
  Finding finding =
      DescribeWaits(loads, std::move(saving).AtMost(timeline.step_ns() - loading_ns / workers));
  finding.variant = KindOfDataset(run, timeline);
  AddValues(finding, {{"workers", workers}});
  run.Report(finding);
}

// The first of `fetches`, which are in time order, that starts at or after `event` does.
auto FirstFrom(const std::vector<Event>& fetches, Event event) {
  return std::ranges::lower_bound(fetches, event.start_ns(), {}, &Event::start_ns);
}

// The fetch that finds an epoch at its end also stops the workers, just before they start again.
Event FetchThatEnds(const std::vector<Event>& fetches, Event start) {
  constexpr int kMostRowsBetween = 3;
  constexpr int64_t kAtOnceNs = 5'000'000;
  const auto after = FirstFrom(fetches, start);
  if (after == fetches.begin() || start.kind() == Kind::kPython) return {};
  const Event last = *(after - 1);
  const bool adjoins = last.track() == start.track() &&
                       start.id() - last.id() <= kMostRowsBetween &&
                       start.start_ns() - last.end_ns() < kAtOnceNs;
  return adjoins ? last : Event();
}

// With no stacks, iter(loader) shows only as the drawing of a seed just before a fetch.
bool DrawsLoaderSeed(Event event, const NameSet& with_workers) {
  constexpr int kMostOpsBeforeFetch = 24;
  Event next = event.NextSibling();
  if (!next || next.name() != "aten::item") return false;
  for (int ops = 0; next && ops < kMostOpsBeforeFetch; ++ops, next = next.NextSibling()) {
    if (with_workers(next)) return true;
  }
  return false;
}

EventSet LoaderStarts(const Timeline& timeline, const NameSet& with_workers) {
  if (with_workers.empty()) return timeline.SteadyNamed({"MakeIterator"}).Outermost();
  EventSet calls = timeline.SteadyNamed({"*dataloader.py(*): _get_iterator"});
  if (!calls.empty() || timeline.facts().has_stacks) return calls;
  return timeline.SteadyNamed({"aten::random_"}).Where([&](Event event) {
    return DrawsLoaderSeed(event, with_workers);
  });
}

void CheckWorkerRestart(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(Role::kInput)) return;
  const NameSet with_workers = timeline.Names({kWithWorkers});
  const EventSet starts = LoaderStarts(timeline, with_workers).Foreground();
  if (starts.empty()) return;
  const EventSet waits = timeline.Steady(Role::kInput).Foreground().Outermost();
  const std::vector<Event> fetches =
      (with_workers.empty() ? waits : waits.Where(with_workers)).ByStart();

  const bool used_once =
      starts.size() >= fetches.size() && !with_workers.empty() && !timeline.facts().has_stacks;
  std::vector<Interval> time;
  const EventSet first_fetches = starts.Map([&](Event start) {
    const auto first = FirstFrom(fetches, start);
    if (first == fetches.end() || first->step() > start.step() + 1) return Event();
    const Event fetch = *first;
    time.push_back(start.kind() == Kind::kPython ? start.time()
                                                 : Interval{start.start_ns(), fetch.start_ns()});
    if (const Event last = FetchThatEnds(fetches, start))
      time.push_back({last.start_ns(), start.start_ns()});
    // An iterator that is used once stops its workers straight after the fetch.
    const Event next = used_once ? fetch.NextSibling() : Event();
    time.push_back({fetch.start_ns(), next ? next.start_ns() : fetch.end_ns()});
    return fetch;
  });
  if (static_cast<double>(first_fetches.size()) < run.Number("min_restarts")) return;
  const Intervals stopping = timeline.SteadyNamed({"*: _shutdown_workers"}).Time();
  Finding finding = Describe(
      starts, AllOf(timeline, (Intervals(std::move(time)) | stopping) & timeline.idle_time()));
  finding.evidence = LongestRows(first_fetches);
  AddValues(finding, {{"restarts", first_fetches.size()}, {"steps", timeline.steady_steps()}});
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "input/bound",
                  .check = CheckBound,
                  .views = PROFLINT_TIMELINE_VIEWS " causes",
                  .parameters = "moderate:percent"});

PROFLINT_CHECKER({.name = "input/no-workers",
                  .check = CheckNoWorkers,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_share:percent max_workers:number fetcher:text "
                                "iterable_calls:text map_style_calls:text"});

PROFLINT_CHECKER({.name = "input/worker-restart",
                  .check = CheckWorkerRestart,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_restarts:number"});

}  // namespace
}  // namespace proflint::checkers::input
