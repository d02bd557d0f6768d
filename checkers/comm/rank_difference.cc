#include "checkers/comm/rank_difference.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "proflint/sdk.hpp"

namespace proflint::checkers::comm {

using namespace sdk;

namespace {

// One of the two ranks. Its sums count for each step, and the other rank's are subtracted.
struct Side {
  int64_t rank = 0;
  double sign = 1;
  double steps = 0, steady_steps = 0;

  std::vector<size_t> RowsOf(const Table& table) const {
    const Column ranks = table["rank"];
    std::vector<size_t> rows;
    for (size_t row = 0; row < table.rows(); ++row) {
      if (ranks.Int(row) == rank) rows.push_back(row);
    }
    return rows;
  }
  double PerStep(double total) const { return sign * total / std::max(steady_steps, 1.0); }
};
using Sides = std::array<Side, 2>;

std::vector<RankDifference::Entry> ByName(const Table& table, const char* time,
                                          const Sides& sides) {
  const Column names = table["name"], roles = table["role"], ns = table[time];
  std::map<std::string_view, RankDifference::Entry> by_name;
  for (const Side& side : sides) {
    for (const size_t row : side.RowsOf(table)) {
      if (roles.Text(row).starts_with("collective") ||
          Matches(names.Text(row), {"c10d::*", "record_param_comms"}))
        continue;
      RankDifference::Entry& entry = by_name[names.Text(row)];
      entry.extra_ns += side.PerStep(ns.Real(row));
      entry.own_ns += std::max(0.0, side.PerStep(ns.Real(row)));
    }
  }
  std::vector<RankDifference::Entry> entries;
  for (const auto& [name, entry] : by_name) {
    if (entry.extra_ns > 0) entries.push_back({std::string(name), entry.extra_ns, entry.own_ns});
  }
  std::ranges::stable_sort(entries, std::greater(), &RankDifference::Entry::extra_ns);
  return entries;
}

// Library frames count for the user's function that called them.
void FindLocation(const Table& code, const char* time, const Sides& sides,
                  RankDifference& difference) {
  const Column parent = code["parent"], library = code["library"], file = code["file"],
               line = code["line"], name = code["name"], ns = code[time];
  std::map<std::tuple<std::string_view, int64_t, std::string_view>, double> extra;
  for (const Side& side : sides) {
    const std::vector<size_t> rows = side.RowsOf(code);
    std::vector<int64_t> user(rows.size(), -1);  // By id, the row of the innermost user's frame.
    for (size_t id = 0; id < rows.size(); ++id) {
      const size_t row = rows[id];
      const auto above = static_cast<size_t>(parent.Int(row, -1));
      if (library.Int(row) == 0 && !file.Text(row).empty()) {
        user[id] = static_cast<int64_t>(row);
      } else if (above < id) {
        user[id] = user[above];
      }
      if (user[id] < 0) continue;
      extra[{file.Text(user[id]), line.Int(user[id]), name.Text(user[id])}] +=
          side.PerStep(ns.Real(row));
    }
  }
  for (const auto& [place, extra_ns] : extra) {
    if (extra_ns <= difference.location_extra_ns) continue;
    const auto& [path, number, frame] = place;
    difference.location = {std::string(path), number,
                           std::string(frame.substr(frame.rfind(' ') + 1))};
    difference.location_extra_ns = extra_ns;
  }
}

double WorkRatio(const Table& op, const Sides& sides) {
  const Column float_ops = op["float_ops"], calls = op["calls"];
  std::array<double, 2> flops{}, counts{};
  for (size_t at = 0; at < sides.size(); ++at) {
    for (const size_t row : sides[at].RowsOf(op)) {
      flops[at] += float_ops.Real(row) / std::max(sides[at].steps, 1.0);
      counts[at] += calls.Real(row) / std::max(sides[at].steps, 1.0);
    }
  }
  if (flops[1] > 0) return flops[0] / flops[1];
  return counts[1] > 0 ? counts[0] / counts[1] : 0;
}

}  // namespace

RankDifference RankDifference::Between(const Run& run, int64_t rank, int64_t other,
                                       bool on_device) {
  Sides sides = {{{rank, 1}, {other, -1}}};
  const Table steps = run.View("steps");
  const Column steady = steps["steady"];
  for (Side& side : sides) {
    for (const size_t row : side.RowsOf(steps)) {
      ++side.steps;
      side.steady_steps += steady.Real(row);
    }
  }
  const char* time = on_device ? "steady_device_ns" : "steady_host_ns";
  RankDifference difference = {.ranges = ByName(run.View("ranges"), time, sides),
                               .operators = ByName(run.View("op"), time, sides),
                               .work_ratio = WorkRatio(run.View("op"), sides)};
  FindLocation(run.View("code"), time, sides, difference);
  return difference;
}

}  // namespace proflint::checkers::comm
