#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/readers/common/strings.h"
#include "engine/readers/json/chrome_trace.h"

namespace proflint {

// Joins events that begin a range with those that end it: `B` with `E` on one thread, and `b` with
// `e` of one category and id. They may come in any order, so they are kept until Finish.
class RangePairs {
 public:
  static bool IsHalf(char phase) { return (phase | 0x20) == 'b' || (phase | 0x20) == 'e'; }

  void Add(const TraceEvent& half);
  // Gives each range with its length and the arguments of both halves, as an event of phase `X` or,
  // if it is asynchronous, `b`. Returns the number of halves that found no partner.
  int64_t Finish(const std::function<void(const TraceEvent&)>& on_range) &&;

 private:
  struct Half {
    int64_t time_ns = 0;
    size_t place = 0;  // Of its text in `texts_`.
    char phase = 0;

    bool begins() const { return (phase | 0x20) == 'b'; }
  };
  class Line;

  std::string texts_;
  StringMap<size_t> line_places_;
  std::vector<std::vector<Half>> lines_;  // Each in the file's order.
  int64_t untimed_ = 0;
};

}  // namespace proflint
