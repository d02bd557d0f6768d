#pragma once

#include <vector>

#include "engine/replay/changes.h"

namespace proflint {

// Which of a graph's lags and edges count.
enum class Lags : uint8_t {
  kRecorded,
  kUsual,    // No gap that the edges do not explain is kept.
  kCertain,  // As recorded, without the inferred waits between streams that had slack.
};

// When everything in a graph happens, under some changes.
class Schedule {
 public:
  // With `before`, it runs straight after that one, as the next turn of a loop.
  Schedule(const Stretch& stretch, const Graph& graph, const Changes& changes, const Pace& pace,
           Lags lags, const Schedule* before = nullptr);

  // These are sums over the steady steps: of their lengths, and of the host's own time in them.
  double steps_ns() const { return steps_ns_; }
  double host_ns() const { return host_ns_; }
  // Of the busiest stream that only a prefetcher fills.
  double aside_ns() const { return aside_ns_; }
  std::span<const Interval> steady_steps() const { return steady_steps_; }
  States StatesOf(const HostTime& host) const;
  Interval TimeOfWork(size_t node) const;

  // Where an instant of the host's recorded time now lies.
  class Clock {
   public:
    explicit Clock(const Schedule& schedule);
    Interval Moved(Interval time) const;

   private:
    double At(int64_t time_ns) const;

    const Schedule& schedule_;
    std::vector<size_t> instants_;  // The host's nodes.
  };

 private:
  double Arrival(size_t node, Lags lags, double earliest) const;
  std::vector<double> ShiftsOfStreams(const Schedule& before) const;
  void MeasureSteps(double start_ns);

  const Stretch& stretch_;
  const Graph& graph_;
  const Changes& changes_;
  const Pace& pace_;
  std::vector<double> end_ns_;       // By node.
  std::vector<double> own_ns_;       // By node of the host: its own time up to there.
  std::vector<double> stream_ends_;  // By track.
  std::vector<Interval> steady_steps_;
  double last_end_ns_ = 0, steps_ns_ = 0, host_ns_ = 0, aside_ns_ = 0;
};

}  // namespace proflint
