// Rules that only say where the compute goes.

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "proflint/detail/compute.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::compute {

using namespace sdk;

namespace {

struct Spot {
  std::string name;
  int64_t self_ns = 0;
  Event longest;
};

// The self time of `work` by name, the most first. `name` is asked once for each `code`, and work
// with no name is left out.
template <typename Code, typename Name>
std::vector<Spot> Spots(const EventSet& work, Code code, Name name) {
  std::map<std::string, Spot> by_name;
  std::unordered_map<int64_t, Spot*> by_code;
  for (const Event event : work) {
    Spot*& spot = by_code[code(event)];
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

// Names a piece of work by its operator type, or else by its kernel.
class Types {
 public:
  explicit Types(const Timeline& timeline) : recorded_(timeline.Column("recorded_op")) {}

  int64_t Code(Event work) const {
    if (!recorded_.IsNull(work.id())) return -recorded_.Code(work.id());
    const Event op = work.Op();
    return (op ? op : work).name_code();
  }
  std::string_view Name(Event work) const {
    return recorded_.IsNull(work.id()) ? detail::ShortName(work)
                                       : detail::ShortName(recorded_.Text(work.id()));
  }
  std::vector<Spot> Of(const EventSet& work) const {
    return Spots(
        work, [&](Event event) { return Code(event); }, [&](Event event) { return Name(event); });
  }

 private:
  Column recorded_;
};

const char* VariantOf(Category category) {
  switch (category) {
    case Category::kMatmul:
      return "matmul";
    case Category::kConvolution:
      return "convolution";
    case Category::kAttention:
      return "attention";
    case Category::kSoftmax:
    case Category::kNormalization:
    case Category::kElementwise:
    case Category::kReduction:
      return "memory_bound";
    default:
      return "";
  }
}

void AddEvidence(const Timeline& timeline, const char* view, const std::vector<Spot>& spots,
                 Finding& finding) {
  for (size_t place = 0; place < std::min(kListed, spots.size()); ++place) {
    finding.evidence.push_back({{"view", view},
                                {"name", spots[place].name},
                                {"self_ns", timeline.PerStep(spots[place].self_ns)}});
  }
}

void AddScopesAndLines(const detail::Compute& compute, Finding& finding) {
  const Timeline& timeline = compute.timeline();
  const Column paths = timeline.scopes()["path"];
  const auto path = [&](Event work) {
    return work.scope() == kNone ? "" : paths.Text(work.scope());
  };
  const auto line = [&](Event work) {
    const Location place = UserLocation(timeline, work.frame());
    if (place.line > 0) return place.file + ":" + std::to_string(place.line);
    return place.function.empty() ? place.file : place.file + " in " + place.function;
  };
  const EventSet& work = compute.work();
  AddEvidence(timeline, "scope",
              Spots(work, [](Event event) { return event.scope(); }, path), finding);
  AddEvidence(timeline, "code",
              Spots(work, [](Event event) { return event.frame(); }, line), finding);
}

void CheckHotOp(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  const Types types(timeline);
  const std::vector<Spot> spots = types.Of(compute.work());
  if (spots.size() < 2 || static_cast<double>(spots.size()) < run.Number("least_types")) return;
  const auto share = [&](const Spot& spot) {
    return static_cast<double>(spot.self_ns) / static_cast<double>(compute.total_ns());
  };
  const Spot& top = spots[0];
  if (compute.total_ns() <= 0 || share(top) < run.Share("share")) return;

  std::string next;
  for (size_t place = 1; place < std::min(kListed, spots.size()); ++place) {
    const int64_t percent = std::llround(100 * share(spots[place]));
    if (percent == 0 && !next.empty()) break;
    next +=
        (next.empty() ? "" : " and ") + spots[place].name + " (" + std::to_string(percent) + "%)";
  }
  const int64_t code = types.Code(top.longest);
  const EventSet calls = compute.work().Where([&](Event work) { return types.Code(work) == code; });
  // Several devices or threads may run it at once.
  const int64_t self_ns =
      std::llround(share(top) * compute.BusyShare() * static_cast<double>(timeline.step_ns()));
  Finding finding = {.values = {{"name", top.name},
                                {"self_ns", self_ns},
                                {"compute_share", share(top)},
                                {"next", next}},
                     .variant = VariantOf(detail::CategoryOfWork(top.longest)),
                     .location = UserLocation(calls),
                     .scope = ScopeOf(calls)};
  AddEvidence(timeline, "op", spots, finding);
  AddScopesAndLines(compute, finding);
  run.Report(finding);
}

void CheckGatherScatter(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  const EventSet work = compute.WorkOf(timeline.Steady(Category::kGatherScatter));
  if (work.empty() || compute.Share(work) < run.Share("share")) return;
  run.Report({.values = {{"name", Types(timeline).Name(work.Longest(1)[0])},
                         {"work_ns", timeline.PerStep(work.TotalNs())},
                         {"compute_share", compute.Share(work)}},
              .location = UserLocation(work),
              .scope = ScopeOf(work),
              .evidence = TopNames(work)});
}

PROFLINT_CHECKER({.name = "compute/hot-op",
                  .check = CheckHotOp,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent least_types:number",
                  .values = "name self_ns compute_share next"});

PROFLINT_CHECKER({.name = "compute/gather-scatter",
                  .check = CheckGatherScatter,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "share:percent",
                  .values = "name work_ns compute_share"});

}  // namespace
}  // namespace proflint::checkers::compute
