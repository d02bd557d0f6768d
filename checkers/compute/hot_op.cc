#include <map>
#include <unordered_map>

#include "checkers/compute/work.h"

namespace proflint::checkers::compute {
namespace {

struct Spot {
  std::string name;
  int64_t self_ns = 0;
  Event longest;
};

// The self time of `work` by name, the most first. `name` is asked once for each `code`, and work
// with no name is left out.
std::vector<Spot> Spots(const EventSet& work, auto code, auto name) {
  std::map<std::string, Spot> by_name;
  std::unordered_map<std::invoke_result_t<decltype(code), Event>, Spot*> by_code;
  for (const Event event : work) {
    Spot*& spot = by_code[std::invoke(code, event)];
    if (spot == nullptr) spot = &by_name[std::string(name(event))];
    spot->self_ns += event.self_ns();
    if (!spot->longest || event.self_ns() > spot->longest.self_ns()) spot->longest = event;
  }
  std::vector<Spot> spots;
  for (const auto& [key, spot] : by_name) {
    if (!key.empty()) spots.push_back({key, spot.self_ns, spot.longest});
  }
  std::ranges::stable_sort(spots, std::greater(), &Spot::self_ns);
  return spots;
}

void CheckHotOp(const Run& run) {
  const Compute& compute = Compute::Of(run);
  const Timeline& timeline = compute.timeline;
  const auto type = [&](Event work) { return compute.TypeOf(work); };
  const std::vector<Spot> types = Spots(compute.work, type, type);
  if (static_cast<double>(types.size()) < std::max(2.0, run.Number("least_types"))) return;
  const Spot& top = types[0];
  const double share = compute.Share(top.self_ns);
  if (share <= 0 || share < run.Share("share")) return;

  std::string next;
  for (size_t place = 1; place < std::min(kListed, types.size()); ++place) {
    const int64_t percent = std::llround(100 * compute.Share(types[place].self_ns));
    if (percent == 0 && place > 1) break;
    next += (place > 1 ? " and " : "") + types[place].name + " (" + std::to_string(percent) + "%)";
  }
  const EventSet calls = compute.work.Where([&](Event work) { return type(work) == top.name; });
  Finding finding = {.values = {{"name", top.name},
                                {"self_ns", compute.StepNs(share)},
                                {"compute_share", share},
                                {"next", next}},
                     .variant = std::string(NameOf(CategoryOfWork(top.longest))),
                     .location = UserLocation(calls),
                     .scope = ScopeOf(calls)};
  const auto list = [&](const char* view, const std::vector<Spot>& spots) {
    for (const Spot& spot : std::span(spots).first(std::min(kListed, spots.size()))) {
      const int64_t self_ns = compute.StepNs(compute.Share(spot.self_ns));
      finding.evidence.push_back({{"view", view}, {"name", spot.name}, {"self_ns", self_ns}});
    }
  };
  const Column paths = timeline.scopes()["path"];
  const auto path = [&](Event work) {
    return work.scope() == kNone ? "" : paths.Text(work.scope());
  };
  const auto line = [&](Event work) {
    const Location place = UserLocation(timeline, work.frame());
    if (place.line > 0) return place.file + ":" + std::to_string(place.line);
    return place.function.empty() ? place.file : place.file + " in " + place.function;
  };
  list("op", types);
  list("scope", Spots(compute.work, &Event::scope, path));
  list("code", Spots(compute.work, &Event::frame, line));
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "compute/hot-op",
                  .check = CheckHotOp,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent least_types:number",
                  .values = "name self_ns compute_share next"});

}  // namespace
}  // namespace proflint::checkers::compute
