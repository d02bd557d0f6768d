#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "proflint/savings.hpp"

namespace proflint::sdk {

PROFLINT_DEFINE Saving Saving::Times(double fraction) && {
  per_step_ns = std::llround(static_cast<double>(per_step_ns) * std::clamp(fraction, 0.0, 1.0));
  return std::move(*this);
}

PROFLINT_DEFINE Saving Saving::AtMost(int64_t limit_ns) && {
  per_step_ns = std::clamp<int64_t>(limit_ns, 0, per_step_ns);
  return std::move(*this);
}

PROFLINT_DEFINE Saving Saving::Assumed() && {
  assumed = true;
  return std::move(*this);
}

PROFLINT_DEFINE Saving operator+(const Saving& a, const Saving& b) {
  return {a.per_step_ns + b.per_step_ns, a.claims | b.claims,
          (b.per_step_ns > a.per_step_ns ? b : a).assumed};
}

PROFLINT_DEFINE Saving AllOf(const Timeline& timeline, Intervals time) {
  const int64_t per_step_ns = timeline.PerStep(time.length_ns());
  return {per_step_ns, std::move(time)};
}

PROFLINT_DEFINE Intervals ExposedTime(const EventSet& events) {
  if (events.empty()) return {};
  std::vector<Interval> host, device, compute;
  for (const Event event : events) {
    if (IsCompute(event.kind(), event.role())) {
      compute.push_back(event.time());
    } else if (event.on_device()) {
      device.push_back(event.time());
    } else if (!event.background()) {
      host.push_back(event.time());
    }
  }
  const Timeline& timeline = events.timeline();
  return (Intervals(std::move(host)) & timeline.idle_time()) |
         (Intervals(std::move(device)) & timeline.no_compute_time()) |
         (Intervals(std::move(compute)) & timeline.steady_time());
}

}  // namespace proflint::sdk
