// Not offered to plugins: any release may change or remove this file.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "proflint/detail/estimates.hpp"
#include "proflint/findings.hpp"
#include "proflint/timeline.hpp"

namespace proflint::sdk::detail {

// The values of a finding from Compute::Faster, for a checker's declaration.
#define PROFLINT_FASTER_VALUES "time_ns time_share calls work_ns compute_share assumed_share"

// The model's own work in the steady steps: kernels other than collectives, or with no accelerator,
// operators outside the input pipeline. It is empty if an accelerator ran but was not traced.
class Compute {
 public:
  static const Compute& Of(const Run& run) { return run.Shared<Compute>("proflint/compute"); }
  explicit Compute(const Run& run);

  const Timeline& timeline() const { return timeline_; }
  bool on_device() const { return timeline_.facts().has_device; }
  // On the host these nest.
  const EventSet& work() const { return work_; }
  // The work cut into pieces that do not nest: kernels, or the outermost operators of a known
  // category and the innermost of none. Views and allocations, which compute nothing, are left out.
  const EventSet& pieces() const { return pieces_; }
  // The sum of the work's self times.
  int64_t total_ns() const { return total_ns_; }
  // The part of each step in which some of it runs.
  double BusyShare() const;

  // The work that these operators and kernels stand for, with none inside another.
  EventSet WorkOf(const EventSet& events) const;
  // These take work in which nothing nests.
  double Share(const EventSet& work) const;
  // The work's part of the mean step, which does not grow with devices or threads.
  double ShareOfStep(const EventSet& work) const { return Share(work) * BusyShare(); }
  // A finding about making it take `fraction` less time, which is an assumption. `work_ns` is its
  // time in each step, and `calls` counts `sites`.
  Finding Faster(const EventSet& work, double fraction, const EventSet& sites) const;
  Finding Faster(const EventSet& work, double fraction) const {
    return Faster(work, fraction, work);
  }

 private:
  void CollectKernels();
  void CollectOperators();

  const Timeline& timeline_;
  EventSet work_, pieces_;
  int64_t total_ns_ = 0;
  int64_t busy_ns_ = 0;
};

// What a piece of work computes. A general-purpose kernel takes its operator's category.
Category CategoryOfWork(Event work);

// Whether it was done for the optimizer or for clearing gradients.
bool InOptimizer(Event work);

// The name of its operator, or else its own, cut to a length that fits a sentence.
std::string_view ShortName(Event work);
std::string_view ShortName(std::string_view name);

inline bool IsOtherWork(Role role) {
  return role == Role::kInput || role == Role::kInputStage || role == Role::kCompile ||
         role == Role::kCheckpoint || role == Role::kCollective || role == Role::kCollectiveCall ||
         role == Role::kSync || role == Role::kSetup || role == Role::kCallback;
}

inline bool ComputesNothing(Category category) {
  return category == Category::kView || category == Category::kAllocation;
}

inline Compute::Compute(const Run& run)
    : timeline_(Timeline::Of(run)), work_(timeline_), pieces_(timeline_) {
  if (on_device()) {
    CollectKernels();
  } else if (!timeline_.facts().device_time_unknown) {
    CollectOperators();
  }
  for (const Event event : work_) total_ns_ += event.self_ns();
}

inline void Compute::CollectKernels() {
  work_ = timeline_.Steady(Kind::kKernel).Where([](Event kernel) {
    return kernel.role() == Role::kUnset || kernel.role() == Role::kBackward;
  });
  pieces_ = work_;
  busy_ns_ = timeline_.steady_time().length_ns() - timeline_.no_compute_time().length_ns();
}

inline void Compute::CollectOperators() {
  std::vector<EventId> work, pieces;
  std::vector<Interval> busy;
  for (const Timeline::Lane& lane : timeline_.lanes()) {
    if (lane.python || lane.device || lane.background) continue;
    EventId piece_end = 0;
    for (EventId id = lane.begin; id < lane.end; ++id) {
      const Event event = timeline_[id];
      if (IsOtherWork(event.role())) id = event.DescendantsEnd() - 1;
      if (event.kind() != Kind::kOp || IsOtherWork(event.role()) || !event.steady()) continue;
      if (event.role() == Role::kWrapper) continue;
      work.push_back(id);
      if (busy.empty() || event.start_ns() < busy.back().start_ns ||
          event.end_ns() > busy.back().end_ns) {
        busy.push_back(event.time());
      }
      if (id < piece_end || ComputesNothing(event.category())) continue;
      // An operator of no category is a piece if it does most of its work itself.
      if (event.category() == Category::kUnset && 2 * event.self_ns() < event.dur_ns()) continue;
      pieces.push_back(id);
      piece_end = event.DescendantsEnd();
    }
  }
  work_ = EventSet(timeline_, std::move(work));
  pieces_ = EventSet(timeline_, std::move(pieces));
  busy_ns_ = Intervals(std::move(busy)).length_ns();
}

inline double Compute::BusyShare() const {
  return std::min(1.0, timeline_.Share(timeline_.PerStep(busy_ns_)));
}

inline EventSet Compute::WorkOf(const EventSet& events) const {
  const auto is_work = [&](Event event) {
    return std::ranges::binary_search(work_.ids(), event.id());
  };
  return on_device() ? events.DeviceWork().Where(is_work) : events.Where(is_work).Outermost();
}

inline double Compute::Share(const EventSet& work) const {
  if (total_ns_ <= 0) return 0;
  return std::min(1.0, static_cast<double>(work.TotalNs()) / static_cast<double>(total_ns_));
}

inline Finding Compute::Faster(const EventSet& work, double fraction, const EventSet& sites) const {
  const double work_ns = ShareOfStep(work) * static_cast<double>(timeline_.step_ns());
  Finding finding = Describe(
      work, detail::Faster(work, fraction).AtMost(std::llround(work_ns * fraction)).Assumed());
  for (Field& value : finding.values) {
    if (value.name == "calls") value.value = CountPerStep(timeline_, sites.size());
  }
  AddValues(finding, {{"work_ns", std::llround(work_ns)},
                      {"compute_share", Share(work)},
                      {"assumed_share", fraction}});
  return finding;
}

inline Category CategoryOfWork(Event work) {
  const Category own = work.category();
  if (own != Category::kUnset && own != Category::kElementwise && own != Category::kCopy)
    return own;
  const Event op = work.Op();
  const Category asked = op ? op.category() : Category::kUnset;
  return asked == Category::kUnset || ComputesNothing(asked) ? own : asked;
}

inline bool InOptimizer(Event work) { return work.Inside({Role::kOptimizer, Role::kZeroGrad}); }

inline std::string_view ShortName(std::string_view name) {
  constexpr size_t kLongest = 80;
  if (name.starts_with("void ")) name.remove_prefix(name.find(' ') + 1);
  if (name.size() > kLongest) {
    // A C++ kernel is known by what comes before its template arguments.
    size_t end = std::min(name.find('<', 1), kLongest);
    while (end > 0 && (name[end] & 0xC0) == 0x80) --end;
    name = name.substr(0, end);
  }
  return name;
}

inline std::string_view ShortName(Event work) {
  const Event op = work.Op();
  return ShortName(op ? op.name() : work.name());
}

}  // namespace proflint::sdk::detail
