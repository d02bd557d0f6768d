#pragma once

#include <array>
#include <span>
#include <string>

#include "engine/model/bound.h"
#include "engine/replay/schedule.h"
#include "engine/replay/starvation.h"

namespace proflint {

// Predicts the mean steady step under edits, from a stretch of steps. Safe to use from several
// threads.
class Replay {
 public:
  // The stretch must hold a steady step.
  Replay(Stretch stretch, std::span<const Interval> input_waits);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  const Stretch& stretch() const { return stretch_; }
  const Graph& graph() const { return graph_; }
  // The mean steady step of the whole recording, that as replayed, and how many steps are.
  double recorded_step_ns() const { return recorded_step_ns_; }
  double unchanged_step_ns() const {
    return recorded_ns_ > 0 ? recorded_step_ns_ * first_turn_ns_ / recorded_ns_ : 0;
  }
  // The mean of the steps that are replayed, as recorded.
  double own_step_ns() const { return recorded_ns_ / steps_; }
  int steps() const { return steps_; }
  // How far off the step is with only the usual lags, as a share of it.
  double error_share() const { return error_share_; }
  // Why it cannot be trusted, as a clause; empty if it can.
  const std::string& doubt() const { return doubt_; }

  // None yet. Apply edits to a copy.
  const Changes& unchanged() const { return unchanged_; }
  double StepNs(const Changes& changes, Lags lags = Lags::kRecorded) const;

  struct Outcome {
    double step_ns = 0;
    std::vector<double> each_ns;  // Of the steady steps in the stretch. Their mean is `step_ns`.
    bool waits_for_loader = false;
    Bound bound;
  };
  Outcome Predict(const Changes& changes, Lags lags = Lags::kRecorded,
                  bool with_causes = false) const;
  Outcome WithCauses(const Changes& changes) const {
    return Predict(changes, Lags::kRecorded, true);
  }

  // One step under some changes, from the instant at which it started in the recording.
  struct Timeline {
    Interval window;
    // What the device and the leading threads do in it. The times are cut to the window.
    std::vector<std::pair<EventId, Interval>> events;
    std::vector<std::pair<Cause, Interval>> causes;
  };
  // `step` must be a steady one of the stretch.
  Timeline TimelineOf(int32_t step, const Changes& changes) const;

 private:
  struct Run;

  double LoadingNs(const Pace& pace) const;
  void Validate();

  Stretch stretch_;
  Graph graph_;
  HostTime host_;
  Starvation starvation_;
  Changes unchanged_;
  int steps_ = 0;
  double recorded_step_ns_ = 0, error_share_ = 0;
  // Sums over the steady steps of the stretch: as recorded, replayed, and replayed a second time.
  double recorded_ns_ = 0, first_turn_ns_ = 0, second_turn_ns_ = 0;
  double host_scale_ =
      1;  // Below 1 if the host's own time is longer than the steps, as it used up a lead.
  double aside_scale_ = 1;  // The same for a prefetcher that got further ahead.
  std::string doubt_;
};

}  // namespace proflint
