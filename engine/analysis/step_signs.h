#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/model/profile.h"

namespace proflint {

// Events that tell where steps begin, and what kind of step each is.
enum class Sign : uint8_t {
  kProduct,    // A matmul, convolution or attention, outside a backward pass that is known as one.
  kMixer,      // A convolution, attention or softmax, of which a layer has only a few.
  kEmbedding,  // Looks up embeddings.
  kPick,       // Picks a token from the logits.
  kAppend,     // Concatenates, as to the tokens so far or to their cache.
  kFetch,      // Asks a data loader for a batch.
  kUpload,     // A host-to-device copy that is large enough to be a batch.
  kRead,       // The host reads a result.
  kBackward,   // A backward pass, or one of its nodes.
  kGradient,   // An operator or kernel that is named for computing one.
  kOptimizer,
};

// Where the host issued a piece of work.
inline EventId IssuerOf(const Events& events, EventId work) {
  const bool launched = IsDeviceWork(events.kind[work]) && events.launcher[work] != kNone;
  return launched ? events.launcher[work] : work;
}

// The signs of a profile, at the times when the host issued them. Of nested ones only the outermost
// counts, and none that a compiler runs as it traces or tunes.
class StepSigns {
 public:
  struct Place {
    int64_t time_ns = 0;
    EventId event = kNone;
    TrackId issuer = kNone;
  };

  explicit StepSigns(const Profile& profile);

  std::span<const Place> All(Sign sign) const { return places_[static_cast<size_t>(sign)]; }
  std::span<const Place> In(Sign sign, Interval time) const;
  bool Has(Sign sign, Interval time) const { return !In(sign, time).empty(); }
  bool Trains(Interval time = {INT64_MIN, INT64_MAX}) const {
    return Has(Sign::kBackward, time) || Has(Sign::kGradient, time);
  }

  const Intervals& compiling() const { return compiling_; }
  // The end of the ranges that are named as warm-up and run the model; INT64_MIN with none.
  int64_t warm_ns() const { return warm_ns_; }
  // The time of the ranges that are named as evaluation.
  const Intervals& evaluation() const { return evaluation_; }

 private:
  void ReadRanges(const Profile& profile);

  std::array<std::vector<Place>, static_cast<size_t>(Sign::kOptimizer) + 1> places_;
  int64_t warm_ns_ = INT64_MIN;
  Intervals compiling_, evaluation_;
};

}  // namespace proflint
