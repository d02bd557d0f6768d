#include <algorithm>
#include <string>
#include <vector>

#include "checkers/tfprof/decimals.h"
#include "proflint/plugin.hpp"

namespace proflint::checkers::tfprof {

using namespace sdk;

namespace {

// As tfprof prints a time.
std::string Spell(int64_t ns) {
  if (ns < 1'000'000) return std::to_string(ns / 1000) + "us";
  const double ms = static_cast<double>(ns) / 1e6;
  return ms < 1000 ? TwoDecimals(ms) + "ms" : TwoDecimals(ms / 1000) + "sec";
}

// A row's times. `proflint tfprof` gives the sum a column of its own, as tfprof rounds it apart.
class Times {
 public:
  Times(const Table& table, const std::string& prefix)
      : host_(table[(prefix + "host_ns").c_str()]),
        device_(table[(prefix + "device_ns").c_str()]),
        sum_(table[(prefix + "time_ns").c_str()]) {}

  int64_t Sum(size_t row) const { return sum_.Int(row, host_.Int(row) + device_.Int(row)); }
  Row Values(size_t row) const {
    return {{"cpu", Spell(host_.Int(row))},
            {"accelerator", Spell(device_.Int(row))},
            {"total", Spell(Sum(row))}};
  }

 private:
  Column host_, device_, sum_;
};

// By parent row, with the top level last: the children of at least `least_ns`, the longest first.
std::vector<std::vector<size_t>> RankChildren(const Table& table, const Times& times,
                                              int64_t least_ns, bool is_tree) {
  const Column parent = table["parent"];
  std::vector<std::vector<size_t>> children(table.rows() + 1);
  for (size_t row = 0; row < table.rows(); ++row) {
    const auto above = static_cast<size_t>(is_tree ? parent.Int(row, -1) : -1);
    if (times.Sum(row) >= least_ns) children[std::min(above, table.rows())].push_back(row);
  }
  for (std::vector<size_t>& rows : children) {
    std::stable_sort(rows.begin(), rows.end(),
                     [&](size_t a, size_t b) { return times.Sum(a) > times.Sum(b); });
  }
  return children;
}

class Listing {
 public:
  Listing(const Run& run, int report, const char* view)
      : run_(run), report_(report), view_(view), table_(run.View(view)) {}

  const Table& table() const { return table_; }
  size_t Top(size_t rows) const {
    return std::min(rows, static_cast<size_t>(std::max(run_.Number("top"), 0.0)));
  }
  void Add(size_t row, Row values) {
    ++lines_;
    values.insert(values.end(),
                  {{"name", table_["name"].Text(row)}, {"report", report_}, {"place", lines_}});
    run_.Report({.values = std::move(values),
                 .subject = view_ + " " + std::to_string(lines_),
                 .variant = view_});
  }

 private:
  const Run& run_;
  int report_, lines_ = 0;
  std::string view_;
  Table table_;
};

void ListOperatorTypes(const Run& run) {
  Listing listing(run, 1, "op");
  const Times own(listing.table(), "");
  const std::vector<size_t> rows = RankChildren(listing.table(), own, 0, false).back();
  double whole_ns = 0;
  for (const size_t row : rows) whole_ns += static_cast<double>(own.Sum(row));
  for (size_t at = 0; at < listing.Top(rows.size()) && own.Sum(rows[at]) > 0; ++at) {
    Row values = own.Values(rows[at]);
    values.push_back(
        {"percent", TwoDecimals(100 * static_cast<double>(own.Sum(rows[at])) / whole_ns)});
    listing.Add(rows[at], std::move(values));
  }
}

void ListScopes(const Run& run) {
  Listing listing(run, 2, "scope");
  const Times own(listing.table(), ""), total(listing.table(), "total_");
  const std::vector<size_t> rows =
      RankChildren(listing.table(), total, run.Duration("min_scope_time"), true).back();
  for (size_t at = 0; at < listing.Top(rows.size()); ++at)
    listing.Add(rows[at], own.Values(rows[at]));
}

void ListFrames(const Run& run) {
  constexpr size_t kLevels = 4;
  Listing listing(run, 3, "code");
  const Times total(listing.table(), "total_");
  const auto children = RankChildren(listing.table(), total, 1, true);
  size_t fork = children.size() - 1;
  while (children[fork].size() == 1) fork = children[fork].front();
  const auto list = [&](const auto& self, size_t frame, size_t level) -> void {
    if (level == kLevels || children[frame].size() < 2) return;
    for (size_t at = 0; at < listing.Top(children[frame].size()); ++at) {
      const size_t row = children[frame][at];
      if (total.Sum(row) < run.Duration("min_frame_time")) continue;
      Row values = total.Values(row);
      values.push_back({"indent", std::string(2 * level, ' ')});
      listing.Add(row, std::move(values));
      self(self, row, level + 1);
    }
  };
  list(list, fork, 0);
}

void AdviseOnExpensiveOperations(const Run& run) {
  ListOperatorTypes(run);
  ListScopes(run);
  ListFrames(run);
}

PROFLINT_CHECKER({.name = "advise/expensive-operation",
                  .check = AdviseOnExpensiveOperations,
                  .views = "op scope code",
                  .parameters = "top:number min_scope_time:duration min_frame_time:duration",
                  .values = "place name cpu accelerator total percent indent"});

}  // namespace
}  // namespace proflint::checkers::tfprof
