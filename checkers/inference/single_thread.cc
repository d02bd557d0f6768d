#include <algorithm>

#include "checkers/inference/checks.h"
#include "proflint/detail/list_in_words.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::inference {

using namespace sdk;

EventSet NodeCalls(const Timeline& timeline) {
  const Column provider = timeline.Column("provider");
  return timeline.AllWhere(
      [&](Event event) { return event.steady() && !provider.IsNull(event.id()); });
}

std::string ListTypes(const EventSet& calls) {
  std::vector<std::string> types;
  for (Group& group : GroupByName(calls)) types.push_back(std::move(group.key));
  return detail::ListInWords(types);
}

// The profile does not say how many cores are free, so no saving is claimed.
void CheckSingleThread(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const Column threads = timeline.Column("threads"), calls = timeline.Column("calls");
  const Column provider = timeline.Column("provider");
  const EventSet nodes = NodeCalls(timeline);
  // Rows are ordered by thread. Several threads mean concurrent runs, or the parallel executor.
  const EventSet on_host = nodes.Where([](Event node) { return !node.on_device(); });
  if (on_host.empty() || on_host[0].track() != on_host[on_host.size() - 1].track()) return;
  const int64_t heavy_ns = run.Duration("heavy");
  const EventSet heavy = on_host.Where([&](Event node) {
    return IsProduct(node.category()) && threads.Int(node.id()) == 1 &&
           Matches(provider.Text(node.id()), {"CPU*", "XNNPACK"}) &&
           node.self_ns() / std::max<int64_t>(1, calls.Int(node.id(), 1)) >= heavy_ns;
  });
  const double share = timeline.Share(heavy.Time());
  if (heavy.empty() || share < run.Share("share")) return;
  run.Report({.values = {{"time_share", share}, {"types", ListTypes(heavy)}},
              .evidence = TopNames(heavy)});
}

PROFLINT_CHECKER({.name = "inference/single-thread",
                  .check = CheckSingleThread,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "heavy:duration share:percent",
                  .values = "time_share types"});

}  // namespace proflint::checkers::inference
