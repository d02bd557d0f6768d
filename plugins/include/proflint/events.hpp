#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "proflint/intervals.hpp"
#include "proflint/vocabulary.hpp"

namespace proflint::sdk {

class EventSet;
class NameSet;
class Timeline;

using EventId = int32_t;
inline constexpr int32_t kNone = -1;

// One row of `events`, or none. Cheap to copy. Ask nothing else of one that converts to false.
class Event {
 public:
  Event() = default;
  Event(const Timeline* timeline, EventId id) : timeline_(timeline), id_(id) {}

  explicit operator bool() const { return id_ != kNone; }
  bool operator==(const Event& other) const { return id_ == other.id_; }
  // Its row, for the columns of Timeline::Column.
  EventId id() const { return id_; }
  const Timeline& timeline() const { return *timeline_; }

  inline std::string_view name() const;
  inline int32_t name_code() const;  // Equal for equal names.
  // For a kernel, a name that fits a sentence; for other events, the name.
  std::string_view short_name() const;
  inline Kind kind() const;
  inline Role role() const;
  inline Category category() const;
  inline Activity activity() const;
  inline int64_t start_ns() const;
  inline int64_t dur_ns() const;
  inline int64_t self_ns() const;
  int64_t end_ns() const { return start_ns() + dur_ns(); }
  Interval time() const { return {start_ns(), end_ns()}; }
  inline int32_t step() const;  // This and the next three may be kNone.
  inline int32_t track() const;
  inline int32_t scope() const;
  inline int32_t frame() const;
  inline bool steady() const;
  inline bool on_device() const;   // A kernel, copy or fill.
  inline bool background() const;  // On a thread for which no step waits.

  inline Event parent() const;
  inline Event launcher() const;
  // The parent, or else the launcher: the next event out, passing over Python calls.
  Event caller() const { return parent() ? parent() : launcher(); }
  // The first that passes `test`, of this event and its callers; or none.
  template <typename Test>
  Event Enclosing(const Test& test) const {
    Event event = *this;
    // The bound keeps a walk short in a profile that nests absurdly deep.
    for (int depth = 0; event && depth < kDeepest; ++depth, event = event.caller()) {
      if (test(event)) return event;
    }
    return {};
  }
  // Whether it is, lies inside or was launched from inside an event with one of the roles or names.
  // As with SQL's inside(), that may be a Python call, or on a thread that this one works for.
  bool Inside(Roles roles) const;
  bool Inside(const NameSet& names) const;
  // The last that passes `test`, of this event and its callers; or none.
  template <typename Test>
  Event Outermost(const Test& test) const {
    Event found;
    Enclosing([&](Event event) {
      if (test(event)) found = event;
      return false;
    });
    return found;
  }
  // The innermost and the outermost operator that this is, or was done for; or none.
  Event Op() const;
  Event OutermostOp() const;

  // Its descendants are the rows after it and before this one.
  EventId DescendantsEnd() const;
  Event FirstChild() const;
  // The next event with the same parent on its track; or none.
  Event NextSibling() const;
  EventSet Children() const;
  EventSet Descendants() const;

 private:
  static constexpr int kDeepest = 256;

  template <typename Test>
  bool IsOrIsInside(const Test& test) const;

  const Timeline* timeline_ = nullptr;
  EventId id_ = kNone;
};

// The names that passed a test, which was made once for each distinct name: `if (names(event))`.
class NameSet {
 public:
  bool empty() const { return members_.empty(); }
  inline bool operator()(Event event) const;

 private:
  friend class Timeline;
  std::vector<uint8_t> members_;  // By name code; empty if no name passed.
};

// Events in the order of their rows: by track, then by start.
class EventSet {
 public:
  class Iterator {
   public:
    Iterator(const Timeline* timeline, const EventId* at) : timeline_(timeline), at_(at) {}
    Event operator*() const { return {timeline_, *at_}; }
    void operator++() { ++at_; }
    bool operator==(const Iterator& other) const { return at_ == other.at_; }

   private:
    const Timeline* timeline_;
    const EventId* at_;
  };

  // Takes ids in any order, and each once.
  explicit EventSet(const Timeline& timeline, std::vector<EventId> ids = {});

  const Timeline& timeline() const { return *timeline_; }
  std::span<const EventId> ids() const { return ids_; }
  bool empty() const { return ids_.empty(); }
  size_t size() const { return ids_.size(); }
  Event operator[](size_t place) const { return {timeline_, ids_[place]}; }
  Iterator begin() const { return {timeline_, ids_.data()}; }
  Iterator end() const { return {timeline_, ids_.data() + ids_.size()}; }

  template <typename Test>
  EventSet Where(const Test& test) const {
    EventSet passed(*timeline_);
    for (const Event event : *this) {
      if (test(event)) passed.ids_.push_back(event.id());
    }
    return passed;
  }
  // The events that `to` gives, less those that are none.
  template <typename To>
  EventSet Map(const To& to) const {
    std::vector<EventId> ids;
    for (const Event event : *this) {
      if (const Event result = to(event)) ids.push_back(result.id());
    }
    return EventSet(*timeline_, std::move(ids));
  }
  EventSet LongerThan(int64_t dur_ns) const;
  // Less those on background threads.
  EventSet Foreground() const;
  // Less those that lie inside another of the set.
  EventSet Outermost() const;
  // With all that they hold. A Python call also holds its thread's other events of that time.
  EventSet WithDescendants() const;
  // The kernels, copies and fills that are in the set, or that it or its descendants launched.
  EventSet DeviceWork() const;
  friend EventSet operator|(const EventSet& a, const EventSet& b);
  friend EventSet operator-(const EventSet& a, const EventSet& b);

  Intervals Time() const;
  // A sum that counts overlaps twice: for evidence, never for a saving.
  int64_t TotalNs() const;
  int64_t MedianNs() const;
  // The longest first.
  std::vector<Event> Longest(size_t count) const;
  // In time order, whatever their tracks.
  std::vector<Event> ByStart() const;
  // How many there are for each steady step.
  double PerStep() const;
  // How many steps hold one of the events.
  int Steps() const;
  // Whether more than half of the steady steps do.
  bool InMostSteps() const;

 private:
  const Timeline* timeline_;
  std::vector<EventId> ids_;
};

}  // namespace proflint::sdk
