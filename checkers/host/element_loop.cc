// Python loops that walk a tensor one element or row at a time.

#include <algorithm>
#include <unordered_map>

#include "checkers/host/host.h"
#include "proflint/sdk.hpp"

namespace proflint::checkers::host {

using namespace sdk;

namespace {

// A shorter loop is over heads, layers or features, and has no whole-tensor form.
constexpr size_t kFewestTurns = 16;

// Between operators that lie further apart, the time is not the loop's. On a busy machine, the loop
// also waits its turn for a core.
constexpr int64_t kLongestTurnNs = 10'000'000;

struct Loop {
  Event first, last;  // Outermost operators.
  size_t turns = 0;
};

// Walks a thread's outermost operators, and cuts them into stretches of light ones.
class LoopFinder {
 public:
  LoopFinder(const Timeline& timeline, const NameSet& indexes, int64_t max_op_ns)
      : timeline_(timeline), indexes_(indexes), max_op_ns_(max_op_ns) {}

  void Walk(const Timeline::Lane& lane) {
    for (EventId id = lane.begin; id < lane.end;) {
      const Event event = timeline_[id];
      const bool excluded = IsOtherWork(event.role());
      if (event.kind() != Kind::kOp && !excluded) {
        ++id;
        continue;
      }
      id = event.DescendantsEnd();
      const bool joins = !excluded && event.steady() && !MultipliesMatrices(event, id);
      if (!joins || (!stretch_.empty() && stretch_.back().step() != event.step())) EndStretch();
      if (joins) stretch_.push_back(event);
    }
    EndStretch();
  }

  const std::vector<Loop>& loops() const { return loops_; }

 private:
  static bool IsOtherWork(Role role) {
    using enum Role;
    return role == kInput || role == kInputStage || role == kOptimizer || role == kBackward ||
           role == kCompile || role == kCompiledCall || role == kCheckpoint;
  }

  // Then the loop is over layers, time steps or tokens.
  bool MultipliesMatrices(Event op, EventId end) const {
    for (EventId id = op.id(); id < end; ++id) {
      const Category category = timeline_[id].category();
      if (category == Category::kConvolution || category == Category::kAttention) return true;
      // `a @ b` is a product of matrices only if what it calls is.
      const std::string_view name = category == Category::kMatmul ? timeline_[id].name() : "";
      if (!name.empty() && name != "aten::dot" && name != "aten::matmul") return true;
    }
    return false;
  }

  // `for row in tensor` and `tensor.split(1)` take all rows out at once.
  size_t ElementsTaken(Event op) const {
    if (!indexes_(op)) return 0;
    if (op.name() == "aten::chunk" && op.FirstChild()) op = op.FirstChild();
    return op.name() == "aten::unbind" || op.name() == "aten::split" ? op.Children().size() : 1;
  }

  // The loop is the part of the stretch whose operators keep coming back.
  void EndStretch() {
    std::vector<Event> ops = std::exchange(stretch_, {});
    if (ops.size() < kFewestTurns) return;
    size_t taken = 0;
    for (const Event op : ops) taken += ElementsTaken(op);
    if (taken < kFewestTurns) return;
    std::unordered_map<int32_t, size_t> calls;
    size_t most_calls = 0;
    for (const Event op : ops) most_calls = std::max(most_calls, ++calls[op.name_code()]);
    if (most_calls < kFewestTurns) return;
    const size_t usual = std::max(kFewestTurns, std::min(taken, most_calls) / 8);
    CutLoops(ops, [&](Event op) { return calls[op.name_code()] >= usual; });
  }

  // Operators of a loop's names also occur outside it, so a few others in a row end it.
  template <typename Test>
  void CutLoops(const std::vector<Event>& ops, Test comes_back) {
    constexpr int kMostStrangers = 3;
    Loop loop;
    size_t members = 0;
    int strangers = 0;
    int64_t op_ns = 0;
    const auto finish = [&] {
      const auto count = static_cast<int64_t>(members);
      if (std::min(loop.turns, members) >= kFewestTurns && op_ns <= max_op_ns_ * count) {
        loops_.push_back({loop.first, loop.last, std::min(loop.turns, members)});
      }
      loop = {};
      members = op_ns = 0;
    };
    for (const Event op : ops) {
      const size_t elements = ElementsTaken(op);
      if (elements == 0 && !comes_back(op)) {
        if (++strangers >= kMostStrangers) finish();
        continue;
      }
      strangers = 0;
      if (!loop.first && elements == 0) continue;
      if (!loop.first) loop.first = op;
      loop.last = op;
      loop.turns += elements;
      ++members;
      op_ns += op.dur_ns();
    }
    finish();
  }

  const Timeline& timeline_;
  const NameSet& indexes_;
  int64_t max_op_ns_;
  std::vector<Event> stretch_;
  std::vector<Loop> loops_;
};

// Adds an operator's time, with the short stretch of Python or engine code that led up to it.
void Extend(std::vector<Interval>& time, Event op, bool continues) {
  const int64_t since_ns = continues ? op.start_ns() - time.back().end_ns : -1;
  if (since_ns >= 0 && since_ns < kLongestTurnNs) {
    time.back().end_ns = op.end_ns();
  } else {
    time.push_back(op.time());
  }
}

// Autograd walks the loop again, node by node.
Intervals BackwardTime(const Timeline& timeline, const std::vector<Loop>& loops) {
  if (!timeline.Has(Role::kBackward)) return {};
  const Column sequence = timeline.Column("sequence");
  std::vector<Interval> ranges;
  for (const Loop& loop : loops) {
    Interval range = {INT64_MAX, 0};
    for (EventId id = loop.first.id(); id <= loop.last.id(); ++id) {
      if (sequence.IsNull(id)) continue;
      range = {std::min(range.start_ns, sequence.Int(id)),
               std::max(range.end_ns, sequence.Int(id))};
    }
    ranges.push_back(range);
  }
  const Intervals numbers(std::move(ranges));
  std::vector<Interval> time;
  bool in_loop = false;
  for (const Event node : timeline.Steady(Role::kBackward).Outermost()) {
    const bool continues = in_loop;
    in_loop = !sequence.IsNull(node.id()) && numbers.Contains(sequence.Int(node.id()));
    if (in_loop) Extend(time, node, continues);
  }
  return Intervals(std::move(time));
}

void ReportLoops(const Run& run, const Group& site, const std::vector<Loop>& loops) {
  const Timeline& timeline = site.events.timeline();
  size_t turns = 0;
  std::vector<Interval> time;
  std::vector<EventId> ops;
  for (const Loop& loop : loops) {
    turns += loop.turns;
    for (EventId id = loop.first.id(); id <= loop.last.id();) {
      const bool is_op = timeline[id].kind() == Kind::kOp;
      if (is_op) {
        ops.push_back(id);
        Extend(time, timeline[id], id != loop.first.id());
      }
      id = is_op ? timeline[id].DescendantsEnd() : id + 1;
    }
  }
  if (static_cast<double>(turns) < run.Number("min_repeats") * site.events.Steps()) return;
  const Intervals exposed =
      (Intervals(std::move(time)) | BackwardTime(timeline, loops)) & timeline.idle_time();
  const double kept = static_cast<double>(loops.size()) / static_cast<double>(turns);
  Finding finding =
      Describe(EventSet(timeline, std::move(ops)), AllOf(timeline, exposed).Times(1 - kept));
  AddValues(finding, {{"elements", CountPerStep(timeline, turns)}});
  finding.subject = site.key;
  if (loops.size() == 1) finding.most_severity = Severity::kWarning;
  run.Report(finding);
}

void CheckElementLoop(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const NameSet indexes =
      timeline.Names({"aten::select", "aten::slice", "aten::unbind", "aten::split", "aten::chunk",
                      "aten::narrow", "aten::index", "StridedSlice"});
  if (indexes.empty()) return;
  LoopFinder finder(timeline, indexes, run.Duration("max_op"));
  for (const Timeline::Lane& lane : timeline.lanes()) {
    if (!lane.python && !lane.device && !lane.background) finder.Walk(lane);
  }
  // Only an eager operator is dispatched from Python.
  const Column eager = timeline.Column("eager");
  std::unordered_map<EventId, Loop> by_first;
  std::vector<EventId> firsts;
  for (const Loop& loop : finder.loops()) {
    if (loop.first.name() == "StridedSlice" && eager.Int(loop.first.id()) == 0) continue;
    by_first[loop.first.id()] = loop;
    firsts.push_back(loop.first.id());
  }
  for (const Group& site : GroupByCallSite(EventSet(timeline, std::move(firsts)))) {
    std::vector<Loop> loops;
    for (const Event first : site.events) loops.push_back(by_first[first.id()]);
    ReportLoops(run, site, loops);
  }
}

PROFLINT_CHECKER({.name = "host/element-loop",
                  .check = CheckElementLoop,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_repeats:number max_op:duration"});

}  // namespace
}  // namespace proflint::checkers::host
