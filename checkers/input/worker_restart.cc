#include <algorithm>
#include <vector>

#include "proflint/sdk.hpp"

namespace proflint::checkers::input {
namespace {

using namespace sdk;

// With no stacks, iter(loader) shows only as the drawing and reading of a seed just before a fetch.
EventSet SeedsBeforeFetches(const Timeline& timeline, const NameSet& fetches) {
  constexpr int kMostRowsBeforeFetch = 100;
  constexpr int64_t kAtOnceNs = 1'000'000;
  const NameSet reads = timeline.Tagged("scalar_read"), shuffles = timeline.Tagged("shuffles");
  return timeline.Steady(timeline.Tagged("draws_seed")).Where([&](Event seed) {
    const Event read = seed.NextSibling();
    if (!read || !reads(read)) return false;
    // The sampler draws a seed in each epoch, though the workers stay.
    const Event next = read.NextSibling();
    if (next && shuffles(next) && next.start_ns() - read.end_ns() < kAtOnceNs) return false;
    // A trainer may put a range of its own around the fetch.
    const EventId end = std::min<EventId>(timeline.size(), read.id() + kMostRowsBeforeFetch);
    for (EventId id = read.id(); id < end && timeline[id].track() == seed.track(); ++id) {
      if (fetches(timeline[id])) return true;
      if (IsProduct(timeline[id].category())) break;
    }
    return false;
  });
}

void CheckWorkerRestart(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const NameSet from_workers = timeline.Tagged("worker_fetch");
  const bool has_workers = !from_workers.empty();
  const bool by_seeds = has_workers && !timeline.facts().has_stacks;
  const NameSet calls = timeline.Tagged(has_workers ? "starts_workers" : "starts_pipeline");
  const EventSet starts =
      (by_seeds ? SeedsBeforeFetches(timeline, from_workers) : timeline.Steady(calls)).Foreground();
  if (starts.empty()) return;
  const EventSet waits = timeline.Steady(Role::kInput).Foreground();
  const auto fetches = (has_workers ? waits.Where(from_workers) : waits).Outermost().ByStart();

  std::vector<Interval> time;
  const EventSet first_fetches = starts.Outermost().Map([&](Event start) {
    const auto first = std::ranges::lower_bound(fetches, start.start_ns(), {}, &Event::start_ns);
    if (first == fetches.end() || first->step() > start.step() + 1) return Event();
    const bool is_call = start.kind() == Kind::kPython;
    time.push_back({start.start_ns(), is_call ? start.end_ns() : first->start_ns()});
    // The fetch that finds an epoch at its end also stops the workers, just before they restart.
    constexpr int kMostRowsBetween = 3;
    constexpr int64_t kAtOnceNs = 5'000'000;
    if (first != fetches.begin() && !is_call && start.id() - first[-1].id() <= kMostRowsBetween &&
        start.start_ns() - first[-1].end_ns() < kAtOnceNs) {
      time.push_back({first[-1].start_ns(), start.start_ns()});
    }
    // An iterator that is used once stops its workers straight after the fetch.
    const Event next = by_seeds && starts.size() >= fetches.size() ? first->NextSibling() : Event();
    time.push_back({first->start_ns(), next ? next.start_ns() : first->end_ns()});
    return *first;
  });
  if (static_cast<double>(first_fetches.size()) < std::max(1.0, run.Number("min_restarts"))) return;
  const Intervals stopping = timeline.Steady(timeline.Tagged("stops_workers")).Time();
  Finding finding = Describe(starts, RemoveHost(timeline, Intervals(std::move(time)) | stopping));
  finding.evidence = LongestRows(first_fetches);
  AddValues(finding, {{"restarts", first_fetches.size()}, {"steps", timeline.steady_steps()}});
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "input/worker-restart",
                  .check = CheckWorkerRestart,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_restarts:number"});

}  // namespace
}  // namespace proflint::checkers::input
