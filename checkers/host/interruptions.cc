// Tells pauses that the code makes from those that only happen to it.

#include <algorithm>
#include <map>

#include "checkers/host/idle_time.h"
#include "proflint/sdk.hpp"

namespace proflint::checkers::host {

namespace {

// A function that stalls in at most one of so many calls is usually quick.
constexpr int kRarely = 4;
constexpr size_t kFewestFunctions = 5;
// Fewer will do if each of them stalls as rarely as this.
constexpr int kVeryRarely = 50;

// The call in `lane` that fills most of the pause without calling or returning; or none.
Event StalledCall(const Timeline& timeline, const Timeline::Lane& lane, Interval pause) {
  const int64_t middle_ns = pause.start_ns + Length(pause) / 2;
  const EventId next = timeline.StartingIn(lane, {middle_ns, middle_ns}).begin;
  if (next == lane.begin) return {};
  Interval still = pause;
  if (next < lane.end) still.end_ns = std::min(still.end_ns, timeline[next].start_ns());
  const Event stalled = timeline[next - 1].Enclosing([&](Event call) {
    const bool running = call.end_ns() > middle_ns;
    still.start_ns = std::max(still.start_ns, running ? call.start_ns() : call.end_ns());
    return running;
  });
  if (!stalled) return {};
  still.end_ns = std::min(still.end_ns, stalled.end_ns());
  return 2 * Length(still) > Length(pause) ? stalled : Event();
}

// Not the making of a tensor, which may have to walk a long list.
bool Computes(Event op) {
  using enum Category;
  const Category category = op.category();
  return IsProduct(category) || category == kElementwise || category == kNormalization ||
         category == kSoftmax;
}

struct Function {
  int64_t calls = 0, stalls = 0, stalled_ns = 0;
  bool binds_operator = false;  // It only calls one, and has no slow work of its own.
};

using Functions = std::map<int64_t, Function>;

Functions StalledFunctions(const Timeline& timeline, const Intervals& pauses) {
  const Intervals computing = timeline.Steady(Kind::kOp).Foreground().Where(Computes).Time();
  const NameSet native = timeline.Tagged("native_call");
  Functions by_name;
  for (const Interval pause : pauses) {
    for (const Timeline::Lane& lane : timeline.lanes()) {
      if (!lane.python || lane.background) continue;
      const Event call = StalledCall(timeline, lane, pause);
      if (!call) continue;
      Function& function = by_name[call.name_code()];
      ++function.stalls;
      function.stalled_ns += Length(pause);
      function.binds_operator |= native(call) && computing.Overlap(call.time()) > 0;
      break;
    }
  }
  for (const Event call : timeline.Steady(Kind::kPython).Foreground()) {
    if (const auto found = by_name.find(call.name_code()); found != by_name.end())
      ++found->second.calls;
  }
  return by_name;
}

// With no stacks, the code between two operators is known by their names.
Functions StalledStretches(const Timeline& timeline, const Intervals& pauses) {
  const std::vector<Event> ops = timeline.Steady(Kind::kOp).Foreground().ByStart();
  const auto names_before = [&](size_t next) {
    return int64_t{ops[next - 1].name_code()} << 32 | ops[next].name_code();
  };
  Functions by_names;
  for (const Interval pause : pauses) {
    const auto next = std::ranges::upper_bound(ops, pause.start_ns, {}, &Event::start_ns);
    if (next == ops.begin() || next == ops.end()) continue;
    Function& stretch = by_names[names_before(next - ops.begin())];
    ++stretch.stalls;
    stretch.stalled_ns += Length(pause);
  }
  for (size_t next = 1; next < ops.size(); ++next) {
    if (const auto found = by_names.find(names_before(next)); found != by_names.end())
      ++found->second.calls;
  }
  return by_names;
}

}  // namespace

bool AreInterruptions(const Timeline& timeline, const Intervals& pauses) {
  Functions by_name = timeline.Has(Kind::kPython) ? StalledFunctions(timeline, pauses)
                                                  : StalledStretches(timeline, pauses);
  std::erase_if(by_name, [](const auto& each) {
    return !each.second.binds_operator && kRarely * each.second.stalls > each.second.calls;
  });

  // One function that is slow now and then, such as a write that flushes, may well be to blame.
  int64_t total_ns = 0, in_bindings_ns = 0, worst_ns = 0;
  for (const auto& [name, function] : by_name) {
    total_ns += function.stalled_ns;
    if (function.binds_operator) {
      in_bindings_ns += function.stalled_ns;
    } else {
      worst_ns = std::max(worst_ns, function.stalled_ns);
    }
  }
  const bool scattered =
      by_name.size() >= kFewestFunctions || std::ranges::all_of(by_name, [](const auto& each) {
        return kVeryRarely * each.second.stalls <= each.second.calls;
      });
  const int64_t chance_ns = scattered ? total_ns - worst_ns : in_bindings_ns;
  return 2 * chance_ns > pauses.length_ns();
}

}  // namespace proflint::checkers::host
