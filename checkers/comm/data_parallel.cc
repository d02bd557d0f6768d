// Rules on how PyTorch's data parallelism is set up.

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "checkers/comm/collectives.h"
#include "proflint/detail/devices.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::comm {

using namespace sdk;

namespace {

// From each forward pass to the next, where no optimizer runs between.
std::vector<Interval> PassesWithoutUpdate(const Timeline& timeline) {
  const NameSet forward = timeline.Names({"DistributedDataParallel.forward"});
  if (forward.empty() || !timeline.Has(Role::kOptimizer)) return {};
  const std::vector<Event> forwards = timeline.AllWhere(forward).ByStart();
  const std::vector<Event> updates = timeline.All(Role::kOptimizer).ByStart();
  std::vector<Interval> passes;
  for (size_t next = 1; next < forwards.size(); ++next) {
    const Interval pass = {forwards[next - 1].start_ns(), forwards[next].start_ns()};
    const auto update = std::ranges::lower_bound(updates, pass.start_ns, {}, &Event::start_ns);
    if (update != updates.end() && update->start_ns() > pass.end_ns) passes.push_back(pass);
  }
  return passes;
}

bool SameBackwardInEachStep(const Timeline& timeline) {
  std::map<int32_t, std::pair<size_t, uint64_t>> by_step;  // A count, and a sum over the names.
  for (const Event node : timeline.Steady(Role::kBackward)) {
    auto& [count, names] = by_step[node.step()];
    ++count;
    names += static_cast<uint64_t>(node.name_code());
  }
  return by_step.size() > 1 && std::ranges::all_of(by_step, [&](const auto& each) {
           return each.second == by_step.begin()->second;
         });
}

void ReportDataParallel(const Run& run, const Timeline& timeline) {
  const EventSet forwards = timeline.SteadyNamed({"DataParallel.forward"});
  if (forwards.empty()) return;
  const int devices = detail::Accelerator::Of(run).used;
  if (devices < 2) return;
  const EventSet copies =
      timeline.SteadyNamed({"Broadcast", "BroadcastBackward", "ReduceAddCoalesced", "Scatter",
                            "ScatterBackward", "Gather", "GatherBackward"});
  const Intervals time = ExposedTime(copies) | ExposedTime(copies.DeviceWork());
  Finding finding = Describe(forwards, AllOf(timeline, time).Times(run.Share("removed")).Assumed());
  AddValues(finding, {{"devices", devices}});
  finding.subject = finding.variant = "data_parallel";
  run.Report(finding);
}

void CheckSyncEveryMicrobatch(const Run& run) {
  const Collectives& collectives = Collectives::Of(run);
  const Timeline& timeline = collectives.timeline();
  if (collectives.all().empty()) return;
  const std::vector<Interval> passes = PassesWithoutUpdate(timeline);
  if (passes.empty()) return;
  // The reducer's hooks run inside the backward pass. An all-reduce elsewhere is the user's own.
  std::vector<uint8_t> reduces(passes.size());
  const auto pass_at = [&](int64_t time_ns) {
    const auto pass = std::ranges::upper_bound(passes, time_ns, {}, &Interval::end_ns);
    return pass != passes.end() && pass->start_ns <= time_ns ? pass - passes.begin() : -1;
  };
  for (const Event call : timeline.Steady(Role::kCollectiveCall)) {
    const auto pass = pass_at(call.start_ns());
    if (pass >= 0 && call.Inside({Role::kBackward})) reduces[pass] = 1;
  }
  const EventSet needless = collectives.OfType("all_reduce").Where([&](Event transfer) {
    const auto pass = pass_at((transfer.launcher() ? transfer.launcher() : transfer).start_ns());
    return pass >= 0 && reduces[pass] != 0;
  });
  if (needless.empty()) return;
  Finding finding = collectives.Describe(needless, collectives.Exposed(needless));
  AddValues(finding, {{"passes", CountPerStep(timeline, std::ranges::count(reduces, 1))}});
  run.Report(finding);
}

void CheckUnusedParameterSearch(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet searches = timeline.SteadyNamed({"*reducer::search_unused_parameters"});
  if (searches.empty() || !SameBackwardInEachStep(timeline)) return;
  run.Report(Describe(searches, Exposed(searches)));
}

void CheckSlowBackend(const Run& run) {
  const Collectives& collectives = Collectives::Of(run);
  const Timeline& timeline = collectives.timeline();
  ReportDataParallel(run, timeline);
  const bool only_gloo = timeline.facts().backend == "gloo";
  const int64_t large = run.Bytes("large");
  const EventSet by_gloo = collectives.all().Where([&](Event transfer) {
    return transfer.name().starts_with("gloo:") &&
           collectives.Bytes(transfer).value_or(only_gloo ? large : 0) >= large;
  });
  if (by_gloo.empty() || !by_gloo.InMostSteps()) return;
  Saving saving = AllOf(timeline, by_gloo.Time() & timeline.no_compute_time());
  Finding finding =
      collectives.Describe(by_gloo, std::move(saving).Times(run.Share("removed")).Assumed());
  AddValues(finding, {{"mean_bytes", collectives.MeanBytes(by_gloo)}});
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "comm/sync-every-microbatch",
                  .check = CheckSyncEveryMicrobatch,
                  .views = PROFLINT_TIMELINE_VIEWS " causes",
                  .values = "time_ns time_share calls passes"});

PROFLINT_CHECKER({.name = "comm/unused-parameter-search",
                  .check = CheckUnusedParameterSearch,
                  .views = PROFLINT_TIMELINE_VIEWS " causes",
                  .values = "time_ns time_share calls"});

PROFLINT_CHECKER({.name = "comm/slow-backend",
                  .check = CheckSlowBackend,
                  .views = PROFLINT_TIMELINE_VIEWS " causes devices",
                  .parameters = "large:bytes removed:percent",
                  .values = "time_ns time_share calls mean_bytes devices"});

}  // namespace
}  // namespace proflint::checkers::comm
