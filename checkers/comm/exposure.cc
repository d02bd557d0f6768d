// Rules on the collectives for which one rank's step waits.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "checkers/comm/collectives.h"
#include "proflint/sdk.hpp"

namespace proflint::checkers::comm {

using namespace sdk;

namespace {

struct TypeTotal {
  std::string type;
  EventSet transfers;
  int64_t exposed_ns = 0;
};

// The most exposed first.
std::vector<TypeTotal> ByType(const Collectives& collectives, const EventSet& transfers) {
  std::vector<TypeTotal> totals;
  const auto type = [&](Event transfer) { return std::string(collectives.Type(transfer)); };
  for (Group& group : GroupBy(transfers, type)) {
    const int64_t exposed_ns = collectives.ExposedTime(group.events).length_ns();
    totals.push_back({std::move(group.key), std::move(group.events), exposed_ns});
  }
  std::ranges::stable_sort(totals, std::greater(), &TypeTotal::exposed_ns);
  return totals;
}

// Bytes for each second in the quickest call, which waited least for other ranks.
std::optional<double> BestRate(const Collectives& collectives, const EventSet& transfers) {
  double best = 0;
  for (const Event transfer : transfers) {
    if (transfer.dur_ns() <= 0) continue;
    best = std::max(best, 1e9 * static_cast<double>(collectives.Bytes(transfer).value_or(0)) /
                              static_cast<double>(transfer.dur_ns()));
  }
  return best > 0 ? std::optional(best) : std::nullopt;
}

std::vector<Row> EvidenceOf(const Collectives& collectives, const std::vector<TypeTotal>& types) {
  const Timeline& timeline = collectives.timeline();
  std::vector<Row> rows;
  rows.reserve(types.size());
  for (const TypeTotal& each : types) {
    rows.push_back({{"collective", each.type},
                    {"calls", CountPerStep(timeline, each.transfers.size())},
                    {"mean_bytes", collectives.MeanBytes(each.transfers)},
                    {"exposed_ns", timeline.PerStep(each.exposed_ns)},
                    {"best_rate_bytes_per_second", BestRate(collectives, each.transfers)}});
  }
  return rows;
}

// PyTorch marks its backward pass wherever it records operators.
bool ShowsNoTraining(const Timeline& timeline) {
  const Facts& facts = timeline.facts();
  return !facts.server.empty() || (facts.framework == "pytorch" && !timeline.Has(Role::kBackward));
}

// Advice on gradients and shards needs signs of training, and that on replicas signs of inference:
// a recording may hold no operators, or only a forward pass. A server has settings of its own.
std::string_view VariantOfExposure(const Timeline& timeline, std::string_view type) {
  if (!ShowsNoTraining(timeline)) {
    // PyTorch's CPU builds refuse the bfloat16 hook.
    const bool on_cpu = timeline.facts().framework == "pytorch" && !timeline.facts().has_device;
    return on_cpu && type == "all_reduce" ? "cpu_all_reduce" : VariantOfCollective(type);
  }
  if (!timeline.facts().server.empty()) return "";
  if (type == "all_to_all" || type == "barrier") return type;
  const bool infers =
      type == "all_reduce" && timeline.facts().has_device && timeline.Has(Kind::kOp);
  return infers ? "inference" : "";
}

// The two generations of FSDP have different settings, and other libraries shard too.
const char* VariantOfSharding(const Run& run, const Timeline& timeline) {
  if (!timeline.NamesListed(run.Text("fsdp2_ranges")).empty()) return "fsdp2";
  return timeline.NamesListed(run.Text("fsdp1_ranges")).empty() ? "sharded" : "fsdp1";
}

void ReportBarriers(const Run& run, const Collectives& collectives) {
  const Timeline& timeline = collectives.timeline();
  const EventSet barriers = collectives.OfType("barrier");
  if (!timeline.repeats() || !barriers.InMostSteps()) return;
  Saving saving = collectives.Exposed(barriers);
  if (timeline.Share(saving.per_step_ns) < run.Share("barrier_share")) return;
  // Without the barrier, the next collective would do the waiting.
  Finding finding = collectives.Describe(barriers, std::move(saving));
  finding.saving_ns.reset();
  finding.claims.clear();
  finding.subject = finding.variant = "barrier";
  run.Report(finding);
}

EventSet FirstOfEachStep(const EventSet& transfers) {
  std::map<int32_t, Event> firsts;
  for (const Event transfer : transfers) {
    Event& first = firsts[transfer.step()];
    if (!first || transfer.start_ns() < first.start_ns()) first = transfer;
  }
  return transfers.Where([&](Event transfer) { return firsts[transfer.step()] == transfer; });
}

void CheckExposed(const Run& run) {
  const Collectives& collectives = Collectives::Of(run);
  const Timeline& timeline = collectives.timeline();
  if (collectives.all().empty()) return;
  Saving saving = collectives.Exposed(collectives.all());
  const double share = timeline.Share(saving.per_step_ns);
  if (share < run.Share("moderate")) return;

  const std::vector<TypeTotal> types = ByType(collectives, collectives.all());
  const TypeTotal& largest = types[0];
  const std::optional<double> mean_bytes = collectives.MeanBytes(largest.transfers);
  const std::optional<double> rate = BestRate(collectives, largest.transfers);
  const bool on_device = largest.transfers[0].on_device();
  const bool slow = on_device && mean_bytes >= static_cast<double>(run.Bytes("large")) && rate &&
                    *rate < static_cast<double>(run.Bytes("slow"));
  // Overlap hides no more than there is compute. A sound link makes the transfer itself shorter.
  int64_t most_ns = collectives.FreeComputeNs();
  if (slow) {
    const double gone = 1 - *rate / std::max(*rate, static_cast<double>(run.Bytes("sound")));
    most_ns = std::max<int64_t>(most_ns, std::llround(gone * timeline.PerStep(largest.exposed_ns)));
    saving.assumed = true;
  }
  const bool capped = most_ns < saving.per_step_ns * 9 / 10;
  Finding finding = collectives.Describe(collectives.all(), std::move(saving).AtMost(most_ns));
  const EventSet calls = collectives.Calls(largest.transfers);
  finding.location = UserLocation(calls);
  finding.scope = ScopeOf(calls);
  AddValues(finding, {{"collective", largest.type.empty() ? "collective" : largest.type},
                      {"largest_calls", CountPerStep(timeline, largest.transfers.size())},
                      {"mean_bytes", mean_bytes},
                      {"rate_bytes", rate},
                      {"limit", capped ? " There is too little compute to hide it all." : ""}});
  finding.evidence = EvidenceOf(collectives, types);
  finding.variant = slow ? "slow" : VariantOfExposure(timeline, largest.type);
  if (finding.variant == "sharded") finding.variant = VariantOfSharding(run, timeline);
  // On a CPU the transfer needs the cores too, so overlap may not hide it.
  if (!on_device) finding.most_severity = Severity::kWarning;
  if (share < run.Share("share")) finding.most_severity = Severity::kNote;
  // However little compute there is to hide it behind.
  if (share >= std::max(run.Share("high"), run.Share("share")))
    finding.least_severity = Severity::kWarning;
  run.Report(finding);
}

void CheckSmallCollectives(const Run& run) {
  const Collectives& collectives = Collectives::Of(run);
  const Timeline& timeline = collectives.timeline();
  ReportBarriers(run, collectives);
  const int64_t limit = run.Bytes("small");
  // Gloo's sizes are recorded only with shapes, but a large transfer between hosts is never quick.
  const EventSet unsized = collectives.all().Where(
      [&](Event transfer) { return !transfer.on_device() && !collectives.Bytes(transfer); });
  const bool quick = !unsized.empty() && unsized.MedianNs() < run.Duration("quick");
  const EventSet small = collectives.all().Where([&](Event transfer) {
    const int64_t if_unknown = quick && !transfer.on_device() ? 0 : limit;
    return collectives.Bytes(transfer).value_or(if_unknown) < limit &&
           collectives.Type(transfer) != "send_recv";
  });
  // Tensor-parallel layers each need the one before, so their collectives cannot be merged.
  const bool may_infer = timeline.facts().has_device && ShowsNoTraining(timeline);
  if (small.empty() || may_infer || small.PerStep() < run.Number("least_calls")) return;
  // The one that replaces them still takes as long as the first, which also waits for late ranks.
  const EventSet calls = collectives.Calls(small);
  Saving saving = timeline.facts().has_device
                      ? collectives.Exposed(small)
                      : AllOf(timeline, collectives.ExposedTime(small) | ExposedTime(calls));
  const int64_t first_ns =
      timeline.PerStep(collectives.ExposedTime(FirstOfEachStep(small)).length_ns());
  saving.assumed = quick;
  const int64_t left_ns = saving.per_step_ns - first_ns;
  Finding finding = collectives.Describe(small, std::move(saving).AtMost(left_ns));
  AddValues(finding,
            {{"mean_bytes", collectives.MeanBytes(small)}, {"median_ns", small.MedianNs()}});
  const NameSet batch_norm = timeline.Names({"*SyncBatchNorm*"});
  const auto for_batch_norm = [&](Event call) {
    return static_cast<bool>(call.Enclosing([&](Event outer) { return batch_norm(outer); }));
  };
  finding.variant = 2 * calls.Where(for_batch_norm).size() > calls.size()
                        ? "batch_norm"
                        : VariantOfCollective(ByType(collectives, small)[0].type);
  if (!collectives.MeanBytes(small)) finding.variant = "unsized";
  run.Report(finding);
}

void CheckPipelineBubble(const Run& run) {
  const Collectives& collectives = Collectives::Of(run);
  // NCCL's kernel for an all-to-all has the same name, so the call must be known to be a send.
  const EventSet sends = collectives.OfType("send_recv").Where([](Event transfer) {
    return !transfer.on_device() || transfer.Inside({Role::kCollectiveCall});
  });
  Saving saving = collectives.Exposed(sends);
  if (sends.empty() || collectives.timeline().Share(saving.per_step_ns) < run.Share("share"))
    return;
  run.Report(collectives.Describe(sends, std::move(saving).Times(run.Share("removed")).Assumed()));
}

PROFLINT_CHECKER(
    {.name = "comm/exposed",
     .check = CheckExposed,
     .views = PROFLINT_TIMELINE_VIEWS " causes",
     .parameters = "share:percent moderate:percent high:percent large:bytes slow:bytes "
                   "sound:bytes fsdp1_ranges:text fsdp2_ranges:text",
     .values = "time_ns time_share calls collective largest_calls mean_bytes rate_bytes limit"});

PROFLINT_CHECKER(
    {.name = "comm/small-collectives",
     .check = CheckSmallCollectives,
     .views = PROFLINT_TIMELINE_VIEWS " causes",
     .parameters = "small:bytes quick:duration least_calls:number barrier_share:percent",
     .values = "time_ns time_share calls mean_bytes median_ns"});

PROFLINT_CHECKER({.name = "comm/pipeline-bubble",
                  .check = CheckPipelineBubble,
                  .views = PROFLINT_TIMELINE_VIEWS " causes",
                  .parameters = "share:percent removed:percent",
                  .values = "time_ns time_share calls"});

}  // namespace
}  // namespace proflint::checkers::comm
