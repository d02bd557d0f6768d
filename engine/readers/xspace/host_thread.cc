#include "engine/readers/xspace/host_thread.h"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/names/matcher.h"
#include "engine/readers/common/strings.h"

namespace proflint::xspace {
namespace {

constexpr int64_t kNever = INT64_MIN;

// What a look at the events inside a call finds.
struct CallContents {
  int64_t compiled_until = kNever;
  int32_t traces = 0;
  bool names_operators = false;
};

// `inside` starts just after a call that lasts until `end_ns`.
CallContents LookInside(std::span<const Span> inside, int64_t end_ns) {
  CallContents contents;
  bool awaits_first_run = false;
  for (const Span& span : inside) {
    if (span.start_ns >= end_ns) break;
    const Meaning& meaning = *span.meaning;
    contents.names_operators |= meaning.kind == Kind::kOp || meaning.id_use == IdUse::kProduces;
    if (span.start_ns < contents.compiled_until) continue;
    if (meaning.treatment == Treatment::kGraphBuilding) {
      ++contents.traces;
      awaits_first_run = true;
      contents.compiled_until = span.end_ns;
    } else if (meaning.treatment == Treatment::kCompiling) {
      contents.compiled_until = span.end_ns;
    } else if (meaning.treatment == Treatment::kEagerKernel && awaits_first_run) {
      // Until a new graph first runs, it is being optimised.
      awaits_first_run = false;
      contents.compiled_until = span.start_ns;
    }
  }
  contents.compiled_until = std::min(contents.compiled_until, end_ns);
  return contents;
}

class ThreadWalker {
 public:
  ThreadWalker(const DecodedLine& line, TrackId track, Reading& reading)
      : line_(line),
        track_(track),
        of_runtime_(reading.runtime_threads[track]),
        reading_(reading),
        profile_(reading.profile),
        events_(profile_.events),
        eager_(profile_.details.With(kNoDetails, Detail::kEager, 1)) {}

  void Walk() {
    // The pools of tf.data run nothing else.
    open_.push_back({.end_ns = INT64_MAX, .in_input_stage = profile_.tracks[track_].background});
    for (const Span& span : line_.spans) {
      if (span.meaning->kind == Kind::kPython) {
        AddPythonCall(span);
        continue;
      }
      while (open_.back().end_ns <= span.start_ns) open_.pop_back();
      Visit(span);
    }
  }

 private:
  // An event that has begun and not ended, with what it passes on to those inside it.
  struct Open {
    int64_t end_ns = 0;
    EventId kept = kNone;  // It, or the nearest around it that was kept.
    EventId call = kNone;
    LinkKey consumes = 0;  // Waits for the next event that is kept.
    LinkKey produces = 0;
    const Meaning* unnamed_operator = nullptr;  // The eager call, if nothing else names its work.
    int64_t untraced_since = kNever;            // Set on a task of TensorFlow's executor.
    bool in_operator = false;
    bool in_input = false;
    bool in_input_stage = false;
  };
  struct OpenPythonCall {
    int64_t end_ns;
    bool library;
  };

  void Visit(const Span& span) {
    const Meaning& meaning = *span.meaning;
    const SpanIds ids = line_.IdsOf(span);
    if (meaning.treatment == Treatment::kPoolTask) return FollowTask(span, ids);
    if (meaning.treatment == Treatment::kOpEnd || meaning.kind == Kind::kOp) EndTask(span);
    if (meaning.treatment == Treatment::kOpEnd) return EndOperator(span, ids);
    if (meaning.treatment == Treatment::kDoubleResult) return MarkDouble(open_.back().kept);
    Open here = open_.back();
    here.end_ns = std::min(span.end_ns, here.end_ns);
    here.produces = ids.produces;
    if (ids.consumes != 0) here.consumes = ids.consumes;
    const bool executes =
        meaning.treatment == Treatment::kDrop && meaning.id_use == IdUse::kConsumes;
    here.untraced_since = executes && profile_.devices.empty() ? span.start_ns : kNever;
    AddUntracedWork(span, open_.back());

    Event event = EventOf(span, ids, track_);
    if (Adapt(span, ids, here, event)) Keep(span, ids, here, event);
    if (ids.produces != 0 && here.kept != kNone && (meaning.treatment != Treatment::kDrop)) {
      reading_.producers.push_back({ids.produces, span.start_ns, here.kept, here.in_input_stage});
    }
    if (!meaning.asynchronous) open_.push_back(here);
  }

  // The executor does not trace operators that it thinks cheap, nor the freeing of their results.
  // What follows a task's last operator is no work: its thread is often put to sleep there.
  void AddUntracedWork(const Span& next, Open& task) {
    constexpr int64_t kShortestNs = 100'000;
    if (task.untraced_since == kNever) return;
    const int64_t since = std::exchange(task.untraced_since, next.end_ns);
    if (next.start_ns - since < kShortestNs || task.in_input_stage) return;
    const EventId id =
        events_.Add({.start_ns = since,
                     .dur_ns = next.start_ns - since,
                     .name = profile_.strings.Intern("(untraced operators)"),
                     .track = track_,
                     .details = profile_.details.With(kNoDetails, Detail::kCalls, 0)});
    if (task.consumes != 0) reading_.consumers.push_back({task.consumes, id});
  }

  // Fits the event to its surroundings. False if it is left out.
  bool Adapt(const Span& span, const SpanIds& ids, Open& here, Event& event) const {
    const bool in_runtime = here.call != kNone || here.in_operator || of_runtime_;
    const bool compiling = span.start_ns < compiled_until_;
    if (ids.marks_step && span.meaning->treatment == Treatment::kRange) {
      event.role = Role::kStep;
      return true;
    }
    switch (span.meaning->treatment) {
      case Treatment::kKeep:
        return !(compiling && event.role == Role::kCompile);
      case Treatment::kRange:
        if (in_runtime) event.role = Role::kWrapper;
        return !compiling;
      case Treatment::kCall:
        // The executor's threads also call functions, but not for the user.
        if (of_runtime_ && event.role == Role::kCompiledCall) event.role = Role::kWrapper;
        return here.call == kNone && !here.in_operator && !compiling;
      case Treatment::kEagerKernel:
        if (here.unnamed_operator == nullptr || compiling) return false;
        event.name = here.unnamed_operator->function;
        event.kind = Kind::kOp;
        event.role = here.unnamed_operator->operator_role;
        event.details = eager_;
        here.unnamed_operator = nullptr;
        return true;
      case Treatment::kGraphBuilding:
      case Treatment::kCompiling:
        // The pools that compile for a caller only repeat what the caller's thread shows.
        if (of_runtime_) event.role = Role::kWrapper;
        return !compiling;
      default:
        return false;
    }
  }

  void Keep(const Span& span, const SpanIds& ids, Open& here, Event event) {
    const Meaning& meaning = *span.meaning;
    const bool works = event.kind == Kind::kOp || event.role == Role::kInput;
    if (works && here.in_input_stage) event.role = Role::kInputStage;
    if (event.role == Role::kInput && here.in_input) event.role = Role::kWrapper;
    if (meaning.asynchronous) event.track = AsynchronousTrack();
    const EventId id = events_.Add(event);

    if (here.consumes != 0) {
      reading_.consumers.push_back({here.consumes, id});
    } else if (here.kept == kNone && (works ? of_runtime_ : event.kind == Kind::kRuntime)) {
      reading_.orphans.push_back(id);
    }
    if (event.kind == Kind::kOp && ids.run != 0 && ids.run != -1) {
      reading_.run_ops.push_back({ids.run, id, meaning.function, here.call});
    }
    if (ids.marks_step) reading_.markers.push_back({id, ids.step_number});
    here.kept = id;
    here.consumes = 0;
    here.in_operator |= event.kind == Kind::kOp;
    here.in_input |= event.role == Role::kInput;
    here.in_input_stage |= event.role == Role::kInputStage;

    if (meaning.treatment == Treatment::kCall && !meaning.asynchronous) BeginCall(span, here);
    if (meaning.treatment == Treatment::kCompiling) compiled_until_ = span.end_ns;
    if (meaning.function != kNoString && meaning.kind == Kind::kAnnotation &&
        event.role != Role::kWrapper) {
      reading_.calls.push_back({id, meaning.function, ids.produces, meaning.repeats_as_step});
    }
  }

  void BeginCall(const Span& span, Open& here) {
    const Meaning& meaning = *span.meaning;
    here.call = here.kept;
    const CallContents contents =
        LookInside({&span + 1, line_.spans.data() + line_.spans.size()}, here.end_ns);
    if (meaning.role == Role::kEagerDispatch && !contents.names_operators) {
      here.unnamed_operator = &meaning;
    }
    if (contents.compiled_until != kNever) {
      // Tracing leaves no event of its own, so all of the call up to here counts.
      compiled_until_ = contents.compiled_until;
      const EventId id =
          AddRange("Trace and compile", Role::kCompile, {span.start_ns, compiled_until_});
      const int32_t earlier = contents.traces > 0 ? meaning.traces - contents.traces : 0;
      reading_.compilations.push_back({id, meaning.function, std::max(earlier, 0)});
    }
    FollowCheckpoint(span, here.call);
  }

  // An eager save has no range of its own. It begins by choosing file names, then reads each
  // variable, writes the shards and merges them.
  void FollowCheckpoint(const Span& call, EventId id) {
    if (call.meaning->role != Role::kEagerDispatch) {
      save_begun_ = kNone;
      return;
    }
    const std::string_view op = profile_.strings[call.meaning->function];
    if (op == "StaticRegexFullMatch") save_begun_ = id;
    if (op != "MergeV2Checkpoints" || save_begun_ == kNone) return;
    AddRange("Save checkpoint", Role::kCheckpoint, {events_.start_ns[save_begun_], call.end_ns});
    save_begun_ = kNone;
  }

  EventId AddRange(std::string_view name, Role role, Interval time) {
    return events_.Add({.start_ns = time.start_ns,
                        .dur_ns = time.dur_ns(),
                        .name = profile_.strings.Intern(name),
                        .kind = Kind::kAnnotation,
                        .role = role,
                        .track = track_});
  }

  void FollowTask(const Span& mark, const SpanIds& ids) {
    if (ids.produces == 0) {
      EndTask(mark);
      task_ = {ids.consumes, {mark.start_ns, mark.start_ns}};
    } else if (task_.key != 0) {
      reading_.task_origins[ids.produces] = {.parent = task_.key};
    } else if (open_.back().in_operator) {
      reading_.task_origins[ids.produces] = {.op = open_.back().kept};
    }
  }

  void EndTask(const Span& next) {
    if (task_.key == 0) return;
    task_.time.end_ns = next.start_ns;
    reading_.pool_tasks.push_back(std::exchange(task_, {}));
  }

  void EndOperator(const Span& span, const SpanIds& ids) {
    if (ids.consumes == 0) return;
    std::vector<Producer>& producers = reading_.producers;
    if (open_.back().produces != ids.consumes) {
      reading_.op_ends.push_back({ids.consumes, span.start_ns});
    } else if (!producers.empty() && producers.back().key == ids.consumes) {
      producers.pop_back();  // It ended where it began, as most do.
    }
  }

  // New versions of TensorFlow record no inputs, so only its result tells an operator's type. An
  // operator of no category, such as one that parses or reads, may spend its time otherwise.
  void MarkDouble(EventId op) {
    if (op == kNone || events_.kind[op] != Kind::kOp) return;
    DetailsId& details = events_.details[op];
    if (profile_.details.Text(details, Detail::kDtypes) != kNoString ||
        BuiltInNames().Of(Kind::kOp, profile_.strings[events_.name[op]]).category ==
            Category::kUnset) {
      return;
    }
    details =
        profile_.details.With(details, Detail::kPrecision, profile_.strings.Intern("float64"));
  }

  // Whatever a framework's code calls is taken for the framework's too: most of its file names,
  // such as `util.py`, could as well be the user's.
  void AddPythonCall(const Span& span) {
    while (!python_.empty() && python_.back().end_ns <= span.start_ns) python_.pop_back();
    Event event = EventOf(span, line_.IdsOf(span), track_);
    const bool own = profile_.details.Int(event.details, Detail::kLibrary) == 1;
    const bool inherited = !python_.empty() && python_.back().library;
    if (inherited && !own)
      event.details = profile_.details.With(event.details, Detail::kLibrary, 1);
    const bool built_in = profile_.details.Text(event.details, Detail::kFile) == kNoString;
    python_.push_back({span.end_ns, inherited || (own && !built_in)});
    events_.Add(event);
  }

  TrackId AsynchronousTrack() {
    if (asynchronous_ == kNone) {
      Track track = profile_.tracks[track_];
      track.name += " (asynchronous)";
      track.nests = false;
      asynchronous_ = reading_.AddTrack(track);
    }
    return asynchronous_;
  }

  const DecodedLine& line_;
  const TrackId track_;
  const bool of_runtime_;
  Reading& reading_;
  Profile& profile_;
  Events& events_;
  const DetailsId eager_;

  std::vector<Open> open_;
  std::vector<OpenPythonCall> python_;
  int64_t compiled_until_ = kNever;
  EventId save_begun_ = kNone;
  PoolTask task_;
  TrackId asynchronous_ = kNone;
};

}  // namespace

TrackId ReadHostThread(const Line& line, const DecodedLine& decoded, Reading& reading) {
  const std::string_view name = line.name;
  const bool feeds = name.starts_with("tf_data_") && !name.starts_with("tf_data_iterator_get_next");
  const bool of_runtime = StartsWithAny(
      name, {"tf_", "py_xla_", "pjrt", "tfrt-", "host_executor", "switchto-", "EventFD", "futex-"});
  const TrackId track = reading.AddTrack(
      {.name = name.empty() ? "thread " + std::to_string(line.id) : line.name, .background = feeds},
      of_runtime);
  ThreadWalker(decoded, track, reading).Walk();
  return track;
}

}  // namespace proflint::xspace
