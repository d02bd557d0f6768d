#include "engine/report/html_charts.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/model/vocabulary.h"
#include "engine/report/summaries.h"

namespace proflint {
namespace {

constexpr size_t kMostTotals = 200;
constexpr size_t kMostFrames = 1500;
constexpr size_t kLongestName = 200;

// Turns sums over all ranks into means of a steady step, or with no such step, of a rank.
class Scale {
 public:
  explicit Scale(const Table& profile) : ranks_(std::max<double>(profile.rows(), 1)) {
    for (size_t row = 0; row < profile.rows(); ++row) steps_ += profile["steady_steps"].Int(row);
  }

  bool per_step() const { return steps_ > 0; }
  double ranks() const { return ranks_; }
  double divisor() const { return per_step() ? steps_ : ranks_; }
  const Column& ColumnOf(const Table& table, const std::string& name) const {
    return table[per_step() ? "steady_" + name : name];
  }

 private:
  double ranks_;
  double steps_ = 0;
};

struct Weight {
  double host = 0, device = 0, other = 0;  // The last is parameters, or float ops.

  void operator+=(const Weight& more) {
    host += more.host;
    device += more.device;
    other += more.other;
  }
  // The largest share that it has of anything, so that neither kind of time crowds the other out.
  double ShareOf(const Weight& whole) const {
    return std::max(
        {host / (whole.host + 1), device / (whole.device + 1), other / (whole.other + 1)});
  }
};

// The places of the `most` heaviest, ascending. Of equals, the earlier are kept.
std::vector<size_t> Heaviest(const std::vector<Weight>& weights, const Weight& whole, size_t most) {
  std::vector<std::pair<double, size_t>> order;
  for (size_t place = 0; place < weights.size(); ++place) {
    const double share = weights[place].ShareOf(whole);
    if (share > 0) order.emplace_back(-share, place);
  }
  std::sort(order.begin(), order.end());
  std::vector<size_t> places(std::min(order.size(), most));
  for (size_t at = 0; at < places.size(); ++at) places[at] = order[at].second;
  std::sort(places.begin(), places.end());
  return places;
}

void WriteTotals(JsonWriter& json, std::string_view title, const Table& table, const Scale& scale) {
  const auto name_of = [&names = table["name"], &short_names = table["short_name"]](size_t row) {
    return (short_names.IsNull(row) ? names : short_names).Text(row);  // Old snapshots have none.
  };
  const Column& calls = scale.ColumnOf(table, "calls");
  const Column &host = scale.ColumnOf(table, "host_ns"),
               &device = scale.ColumnOf(table, "device_ns");
  const Column &all_calls = table["calls"], &float_ops = table["float_ops"];
  absl::flat_hash_map<std::string_view, size_t> places;
  std::vector<std::pair<size_t, double>> firsts_and_calls;
  std::vector<Weight> weights;
  Weight whole;
  for (size_t row = 0; row < table.rows(); ++row) {
    const auto [place, added] = places.try_emplace(name_of(row), weights.size());
    if (added) {
      weights.emplace_back();
      firsts_and_calls.emplace_back(row, 0);
    }
    const auto counted = static_cast<double>(calls.Int(row));
    const double part = all_calls.Int(row) > 0 ? counted / all_calls.Int(row) : 1;
    const Weight weight = {host.Int(row) / scale.divisor(), device.Int(row) / scale.divisor(),
                           float_ops.Int(row) * part / scale.divisor()};
    firsts_and_calls[place->second].second += counted / scale.divisor();
    weights[place->second] += weight;
    whole += weight;
  }
  const std::vector<size_t> kept = Heaviest(weights, whole, kMostTotals);
  json.Object()
      .Set("title", title)
      .Set("all", kept.size() < kMostTotals ? kept.size() : weights.size());
  json.Set("host", std::llround(whole.host))
      .Set("device", std::llround(whole.device))
      .Array("rows");
  for (const size_t place : kept) {
    const auto [row, count] = firsts_and_calls[place];
    const Weight& weight = weights[place];
    json.Array().Add(Label(name_of(row))).Add(Label(table["category"].Text(row)));
    json.Add(std::round(count * 1000) / 1000).Add(std::llround(weight.host));
    json.Add(std::llround(weight.device)).Add(std::round(weight.other)).End();
  }
  json.End().End();
}

// The trees of all ranks as one, in which a parent comes before its children.
struct MergedTree {
  std::vector<int64_t> parents;
  std::vector<size_t> first_rows;
  std::vector<Weight> totals;
  Weight whole;
};

MergedTree Merge(const Table& table, const Scale& scale) {
  const Column &ranks = table["rank"], &ids = table["id"], &parents = table["parent"];
  const Column &host = scale.ColumnOf(table, "host_ns"),
               &device = scale.ColumnOf(table, "device_ns");
  const Column &names = table["name"], &parameters = table["parameters"];
  MergedTree tree;
  absl::flat_hash_map<std::pair<int64_t, std::string_view>, int64_t> by_name;
  absl::flat_hash_map<int64_t, int64_t> by_id;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (row > 0 && ranks.Int(row) != ranks.Int(row - 1)) by_id.clear();
    const auto above = by_id.find(parents.Int(row, kNone));
    const int64_t parent = above == by_id.end() ? kNone : above->second;
    const auto [node, added] = by_name.try_emplace({parent, names.Text(row)}, tree.totals.size());
    if (added) {
      tree.parents.push_back(parent);
      tree.first_rows.push_back(row);
      tree.totals.emplace_back();
    }
    by_id[ids.Int(row)] = node->second;
    tree.totals[node->second] +=
        {host.Int(row) / scale.divisor(), device.Int(row) / scale.divisor(),
         parameters.Int(row) / scale.ranks()};
  }
  for (size_t node = tree.totals.size(); node-- > 0;) {
    (tree.parents[node] == kNone ? tree.whole : tree.totals[tree.parents[node]]) +=
        tree.totals[node];
  }
  return tree;
}

void WriteTree(JsonWriter& json, std::string_view key, const Table& table, const Scale& scale) {
  const MergedTree tree = Merge(table, scale);
  std::vector<int64_t> written(tree.totals.size(), kNone);
  int64_t count = 0;
  json.Array(key);
  for (const size_t node : Heaviest(tree.totals, tree.whole, kMostFrames)) {
    const Weight& total = tree.totals[node];
    const size_t row = tree.first_rows[node];
    written[node] = count++;
    json.Array().Add(tree.parents[node] == kNone ? kNone : written[tree.parents[node]]);
    json.Add(Label(table["name"].Text(row))).Add(table["library"].Int(row));
    json.Add(std::llround(total.device)).Add(std::llround(total.host));
    json.Add(std::llround(total.other)).End();
  }
  json.End();
}

}  // namespace

std::string Label(std::string_view name) { return Printable(Shorten(name, kLongestName)); }

std::string WithoutMarkup(std::string_view json) {
  return absl::StrReplaceAll({json.data(), json.size()}, {{"<", "\\u003c"}});
}

void WriteChartData(JsonWriter& json, const Report& report) {
  const Scale scale(TableOf(report, "profile"));
  json.Set("per_step", scale.per_step());
  json.Array("totals");
  WriteTotals(json, "operator types", TableOf(report, "op"), scale);
  WriteTotals(json, "kernels", TableOf(report, "kernels"), scale);
  json.End();
  WriteTree(json, "scope", TableOf(report, "scope"), scale);
  WriteTree(json, "code", TableOf(report, "code"), scale);
}

}  // namespace proflint
