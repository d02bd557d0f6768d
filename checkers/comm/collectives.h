#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "proflint/sdk.hpp"

namespace proflint::checkers::comm {

using namespace sdk;

// One rank's transfers in the steady steps. There are none in a job of one rank.
class Collectives {
 public:
  static const Collectives& Of(const Run& run) {
    return run.Shared<Collectives>("comm/collectives");
  }
  explicit Collectives(const Run& run);

  const Timeline& timeline() const { return timeline_; }
  const EventSet& all() const { return all_; }
  // Empty, and nothing, where the profile does not say.
  std::string_view Type(Event transfer) const { return types_.Text(transfer.id()); }
  std::optional<int64_t> Bytes(Event transfer) const;
  EventSet OfType(std::string_view type) const;
  // NULL if no size is known.
  std::optional<double> MeanBytes(const EventSet& transfers) const;

  // The time in which the transfers run and nothing computes.
  Intervals ExposedTime(const EventSet& transfers) const { return transfers.Time() & exposed_; }
  // That time as a saving. On a device it is no more than the host spent waiting for the device.
  Saving Exposed(const EventSet& transfers) const;
  // The time in which something computes and no transfer runs, for each step.
  int64_t FreeComputeNs() const;

  // Where the transfers were asked for: a library's own thread has no stack.
  EventSet Calls(const EventSet& transfers) const;
  // A finding about the transfers, placed at their calls.
  Finding Describe(const EventSet& transfers, Saving saving) const;

 private:
  const Timeline& timeline_;
  Column types_, bytes_;
  EventSet all_;
  Intervals exposed_, computing_;
};

// The wording for a type of collective: `sharded` for those that move shards, and else the type.
std::string_view VariantOfCollective(std::string_view type);

}  // namespace proflint::checkers::comm
