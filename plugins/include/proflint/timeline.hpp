#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "proflint/events.hpp"
#include "proflint/intervals.hpp"
#include "proflint/patterns.hpp"
#include "proflint/plugin.hpp"
#include "proflint/vocabulary.hpp"

namespace proflint::sdk {

// The views that a checker must declare to use a Timeline: `.views = PROFLINT_TIMELINE_VIEWS`, or
// `.views = PROFLINT_TIMELINE_VIEWS " devices"`.
#define PROFLINT_TIMELINE_VIEWS "profile steps events tracks scope code lost_kernels"

// The row of the `profile` view.
struct Facts {
  std::string_view format, framework, server, backend, step_origin;
  int64_t world_size = 0;  // 0 is unknown.
  bool has_device = false, has_stacks = false, has_shapes = false;
  bool cut_off = false, averaged = false, device_time_unknown = false;
  Workload workload = Workload::kUnset;
  Bottleneck bottleneck = Bottleneck::kUnset;
  int64_t op_overhead_ns = 0, python_overhead_ns = 0;  // 0 is unknown.
};

// A row of `steps`.
struct Step {
  Interval time;  // Until the work that it launched has ended.
  Interval host;  // As the host marked it.
  std::string_view phase;
  bool steady = false;
};

// One rank's events and steps, typed and indexed. It is built once, for all of a plugin's rules,
// and is safe to read from several threads. It borrows the engine's columns.
class Timeline {
 public:
  static const Timeline& Of(const Run& run) { return run.Shared<Timeline>("proflint/timeline"); }
  explicit Timeline(const Run& run);
  ~Timeline();

  const Facts& facts() const { return facts_; }
  std::span<const Step> steps() const { return steps_; }
  int steady_steps() const { return steady_steps_; }
  // Whether there are two steady steps or more, so that what they show is not one sample.
  bool repeats() const { return steady_steps_ > 1; }
  // The mean steady step.
  int64_t step_ns() const { return PerStep(steady_ns_); }
  // A sum over the steady steps, for each of them.
  int64_t PerStep(int64_t total) const;
  // The part of the mean steady step that `per_step_ns` is.
  double Share(int64_t per_step_ns) const;
  // The part of the steady steps that some of their time is.
  double Share(const Intervals& time) const { return Share(PerStep(time.length_ns())); }

  EventId size() const { return static_cast<EventId>(events_.rows()); }
  Event operator[](EventId id) const { return {this, id}; }
  // Any column of `events`, such as "shapes" or "bytes". Fetch it once, and read it at Event::id().
  sdk::Column Column(const char* name) const { return events_[name]; }

  // The names that have a tag, or any of several. docs/configuration.md describes tags.
  NameSet Tagged(std::string_view tag) const { return Tagged({tag}); }
  NameSet Tagged(std::initializer_list<std::string_view> tags) const;
  // The names of events that pass `test`, or match a pattern.
  template <typename Test>
  NameSet NamesWhere(const Test& test) const {
    NameSet names;
    for (const EventId first : first_of_names_) {
      const int32_t code = name_[first];
      if (!test(names_.TextOf(code))) continue;
      names.members_.resize(names_.codes());
      names.members_[code] = 1;
    }
    return names;
  }
  NameSet Names(Patterns patterns) const;
  // The same for the patterns of a rule's parameter, which has " | " between them.
  NameSet NamesListed(std::string_view patterns) const;

  // Whether the profile has such an event anywhere. These cost nothing.
  bool Has(Kind kind) const { return (kinds_ >> static_cast<int>(kind) & 1) != 0; }
  bool Has(Role role) const { return !by_role_[static_cast<int>(role)].empty(); }

  // Events of the steady steps, on any track. Roles are indexed; the others cost one pass over a
  // column, unless there is no such event.
  EventSet Steady(Role role) const;
  EventSet Steady(Kind kind) const;
  EventSet Steady(Category category) const;  // Operators and kernels both.
  EventSet Steady(Activity activity) const;  // Of every kind, nested ones included.
  EventSet Steady(const NameSet& names) const;
  EventSet SteadyNamed(Patterns patterns) const { return Steady(Names(patterns)); }
  // Events of the whole profile.
  EventSet All(Role role) const;
  EventSet All(const NameSet& names) const {
    return names.empty() ? EventSet(*this) : AllWhere(names);
  }
  template <typename Test>
  EventSet AllWhere(const Test& test) const {
    std::vector<EventId> ids;
    for (EventId id = 0, end = size(); id < end; ++id) {
      if (test(Event(this, id))) ids.push_back(id);
    }
    return EventSet(*this, std::move(ids));
  }

  // Rows in time order: a track's Python calls, or its other events.
  struct Lane {
    EventId begin = 0, end = 0;
    int32_t track = kNone;
    bool python = false, device = false, background = false;
  };
  std::span<const Lane> lanes() const { return lanes_; }
  // The part of `lane` that starts within `window`.
  Lane StartingIn(Lane lane, Interval window) const;
  // All that was launched by the rows from `begin` to before `end`, in the order of the launchers.
  std::span<const EventId> LaunchedBy(EventId begin, EventId end) const;

  // The steady steps, and the parts of them in which no device runs anything, or no device runs a
  // compute kernel. With no device, the three are the same.
  const Intervals& steady_time() const { return steady_time_; }
  const Intervals& idle_time() const;
  const Intervals& no_compute_time() const;
  // When a thread that steps wait for is in one of the roles, over the whole profile.
  Intervals ForegroundTime(Roles roles) const;
  // When the profiler itself was at work.
  const Intervals& profiler_time() const { return profiler_time_; }

  // The trees of Python frames and of scopes.
  const Table& code() const { return code_; }
  const Table& scopes() const { return scopes_; }

 private:
  friend class Event;

  // A column as an array: the engine's own if it has this layout, and a copy if not.
  template <typename T>
  struct Cells {
    T operator[](EventId id) const { return data[id]; }
    const T* data = nullptr;
    std::vector<T> copy;
  };
  template <typename Enum>
  struct WordCells {
    Enum operator[](EventId id) const { return by_code[codes[id]]; }
    Cells<uint8_t> codes;
    std::array<Enum, 256> by_code{};
  };
  struct Lazy;

  void ReadSteps(const Table& steps);
  void ReadColumns();
  void Index();
  void FindIdleTime() const;
  const sdk::Column& Owners() const;
  const sdk::Column& ShortNames() const;

  Table events_, code_, scopes_;
  sdk::Column names_, categories_;
  Facts facts_;
  std::vector<Step> steps_;
  std::vector<uint8_t> step_is_steady_, track_is_background_;
  int steady_steps_ = 0;
  int64_t steady_ns_ = 0;
  Intervals steady_time_, profiler_time_;
  std::vector<Interval> untraced_time_;

  Cells<int64_t> start_, dur_, self_;
  Cells<int32_t> name_, parent_, launcher_, step_, track_, scope_, frame_;
  WordCells<Kind> kind_;
  WordCells<Role> role_;
  WordCells<Activity> activity_;
  std::vector<Category> category_of_name_;
  std::vector<EventId> first_of_names_;  // The first event of each distinct name.
  std::array<std::vector<EventId>, std::size(Words<Role>::kAll)> by_role_;
  uint32_t kinds_ = 0;
  std::vector<Lane> lanes_;
  std::unique_ptr<Lazy> lazy_;
};

std::string_view Event::name() const { return timeline_->names_.TextOf(name_code()); }
int32_t Event::name_code() const { return timeline_->name_[id_]; }
Kind Event::kind() const { return timeline_->kind_[id_]; }
Role Event::role() const { return timeline_->role_[id_]; }
Activity Event::activity() const { return timeline_->activity_[id_]; }
Category Event::category() const { return timeline_->category_of_name_[name_code()]; }
int64_t Event::start_ns() const { return timeline_->start_[id_]; }
int64_t Event::dur_ns() const { return timeline_->dur_[id_]; }
int64_t Event::self_ns() const { return timeline_->self_[id_]; }
int32_t Event::step() const { return timeline_->step_[id_]; }
int32_t Event::track() const { return timeline_->track_[id_]; }
int32_t Event::scope() const { return timeline_->scope_[id_]; }
int32_t Event::frame() const { return timeline_->frame_[id_]; }
Event Event::parent() const { return {timeline_, timeline_->parent_[id_]}; }
Event Event::launcher() const { return {timeline_, timeline_->launcher_[id_]}; }

bool Event::steady() const {
  const auto place = static_cast<size_t>(step());
  return place < timeline_->step_is_steady_.size() && timeline_->step_is_steady_[place] != 0;
}

bool Event::background() const {
  const auto place = static_cast<size_t>(track());
  const std::vector<uint8_t>& background = timeline_->track_is_background_;
  return place < background.size() && background[place] != 0;
}

bool Event::on_device() const {
  const Kind own = kind();
  return own == Kind::kKernel || own == Kind::kMemcpy || own == Kind::kMemset;
}

bool NameSet::operator()(Event event) const {
  return !members_.empty() && members_[event.name_code()] != 0;
}

}  // namespace proflint::sdk
