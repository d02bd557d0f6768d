#include <cmath>
#include <set>

#include "checkers/comm/arrivals.h"

namespace proflint::checkers::comm {
namespace {

void CheckImbalance(const Run& run) {
  const Job& job = Job::Of(run);
  if (!job.IsLongEnough(run)) return;
  const double least_ns = job.LeastWaitNs(run);
  const auto late = [&](const CommonStep& step) {
    return step.IsLate(step.latest, least_ns) ? &step.latest : nullptr;
  };
  std::set<int64_t> late_ranks;
  double saving_ns = 0;
  double wait_ns = 0;  // Of the mean rank, beyond that of the last to arrive.
  for (const CommonStep& step : job.steps) {
    if (late(step) == nullptr) continue;
    late_ranks.insert(step.latest.rank);
    const auto ranks = static_cast<double>(step.arrivals.size());
    for (const Arrival& each : step.arrivals) {
      wait_ns += job.PerStep(each.WaitsLongerThan(step.latest)) / ranks;
      saving_ns += job.PerStep(job.responses.GainNs(each, step.latest)) / ranks;
    }
  }
  if (late_ranks.size() < 2 || wait_ns < least_ns || !Stragglers(job, least_ns).empty()) return;
  const Excess excess = LargestExcess(job, late);
  std::vector<Row> rows;
  const Column numbers = run.View("steps")["step"];
  for (const CommonStep& step : job.steps) {
    if (late(step) == nullptr || rows.size() == kListed) continue;
    rows.push_back({{"step", numbers.At(step.latest.row)},
                    {"last_rank", step.latest.rank},
                    {"others_wait_ns", std::llround(step.LateNs(step.latest))}});
  }
  run.Report({.values = {{"wait_ns", std::llround(wait_ns)},
                         {"late_ranks", late_ranks.size()},
                         {"steps", job.steps.size()},
                         {"extra_ns", std::llround(excess.extra_ns)},
                         {"cause", excess.words}},
              .variant = std::string(NameOf(excess.cause)),
              .saving_ns = std::llround(saving_ns),
              .evidence = std::move(rows)});
}

PROFLINT_CHECKER({.name = "comm/imbalance",
                  .check = CheckImbalance,
                  .views = "steps collectives replay",
                  .parameters = "share:percent least_steps:number",
                  .values = "wait_ns late_ranks steps extra_ns cause"});

}  // namespace
}  // namespace proflint::checkers::comm
