#include "checkers/comm/collectives.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "proflint/detail/estimates.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::comm {

using namespace sdk;

Collectives::Collectives(const Run& run)
    : timeline_(Timeline::Of(run)),
      types_(timeline_.Column("collective")),
      bytes_(timeline_.Column("bytes")),
      all_(timeline_) {
  if (timeline_.facts().world_size == 1 || !timeline_.Has(Role::kCollective)) return;
  all_ = timeline_.Steady(Role::kCollective).Outermost();
  const Cause compute = timeline_.facts().has_device ? Cause::kDeviceCompute : Cause::kHostCompute;
  exposed_ = TimeOfCause(run, Cause::kCollective, timeline_.steady_time());
  computing_ = TimeOfCause(run, compute, timeline_.steady_time());
}

std::optional<int64_t> Collectives::Bytes(Event transfer) const {
  if (bytes_.IsNull(transfer.id())) return std::nullopt;
  return bytes_.Int(transfer.id());
}

EventSet Collectives::OfType(std::string_view type) const {
  return all_.Where([&](Event transfer) { return Type(transfer) == type; });
}

std::optional<double> Collectives::MeanBytes(const EventSet& transfers) const {
  double total = 0, known = 0;
  for (const Event transfer : transfers) {
    total += bytes_.Real(transfer.id());
    known += bytes_.IsNull(transfer.id()) ? 0 : 1;
  }
  return known > 0 ? std::optional(total / known) : std::nullopt;
}

Saving Collectives::Exposed(const EventSet& transfers) const {
  Saving saving = AllOf(timeline_, ExposedTime(transfers));
  if (transfers.empty() || !transfers.Longest(1)[0].on_device()) return saving;
  return detail::WithinHeadroom(timeline_, std::move(saving));
}

int64_t Collectives::FreeComputeNs() const {
  return timeline_.PerStep((computing_ - all_.Time()).length_ns());
}

EventSet Collectives::Calls(const EventSet& transfers) const {
  const std::vector<Event> calls = timeline_.All(Role::kCollectiveCall).Outermost().ByStart();
  return transfers.Map([&](Event transfer) {
    if (transfer.on_device()) return transfer;
    const auto after = std::ranges::upper_bound(calls, transfer.start_ns(), {}, &Event::start_ns);
    return after == calls.begin() ? transfer : *(after - 1);
  });
}

Finding Collectives::Describe(const EventSet& transfers, Saving saving) const {
  Finding finding = sdk::Describe(transfers, std::move(saving));
  const EventSet calls = Calls(transfers);
  finding.location = UserLocation(calls);
  finding.scope = ScopeOf(calls);
  return finding;
}

std::string_view VariantOfCollective(std::string_view type) {
  return type == "all_gather" || type == "reduce_scatter" ? "sharded" : type;
}

}  // namespace proflint::checkers::comm
