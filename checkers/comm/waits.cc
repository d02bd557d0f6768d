#include "checkers/comm/waits.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "proflint/sdk.hpp"

namespace proflint::checkers::comm {

using namespace sdk;

namespace {

using RankAndStep = std::pair<int64_t, int64_t>;

// With more of the waiting in sends and receives, the job is a pipeline.
constexpr double kPipelineShare = 0.25;

std::map<RankAndStep, Arrival> SumCollectives(const Table& table) {
  const Column rank = table["rank"], step = table["step"], type = table["collective"],
               dur = table["dur_ns"], exposed = table["exposed_ns"];
  std::map<RankAndStep, Arrival> sums;
  double exposed_ns = 0, sending_ns = 0;
  for (size_t row = 0; row < table.rows(); ++row) {
    Arrival& sum = sums[{rank.Int(row), step.Int(row)}];
    sum.collective_ns += dur.Real(row);
    sum.exposed_ns += exposed.Real(row);
    exposed_ns += exposed.Real(row);
    if (type.Text(row) == "send_recv") sending_ns += exposed.Real(row);
  }
  if (sending_ns > kPipelineShare * exposed_ns) sums.clear();
  return sums;
}

// Names such as ProfilerStep#7 match steps even if ranks began to record at different ones.
bool NamesTellStepsApart(const Table& steps) {
  const Column rank = steps["rank"], name = steps["name"];
  std::set<RankAndStep> seen;
  for (size_t row = 0; row < steps.rows(); ++row) {
    if (name.IsNull(row) || !seen.emplace(rank.Int(row), name.Code(row)).second) return false;
  }
  return true;
}

// A rank is late by as much as its collectives are shorter than the typical rank's. Waiting that
// is hidden behind compute costs nothing, so no more counts than the step shows.
void MeasureLateness(CommonStep& step) {
  std::vector<size_t> order(step.arrivals.size());
  std::iota(order.begin(), order.end(), 0);
  const auto middle = order.begin() + std::ssize(order) / 2;
  std::ranges::nth_element(order, middle, {}, [&](size_t place) {
    return std::pair(step.arrivals[place].exposed_ns, place);
  });
  step.typical = *middle;
  const Arrival typical = step.arrivals[step.typical];
  for (Arrival& arrival : step.arrivals) {
    arrival.late_ns = std::max(0.0, std::min(typical.exposed_ns - arrival.exposed_ns,
                                             typical.collective_ns - arrival.collective_ns));
  }
  step.latest =
      std::ranges::max_element(step.arrivals, {}, &Arrival::late_ns) - step.arrivals.begin();
}

}  // namespace

Waits::Waits(const Run& run) : table_(run.View("steps")) {
  const Column rank = table_["rank"], number = table_["step"], name = table_["name"],
               steady = table_["steady"], dur = table_["dur_ns"];
  if (table_.rows() == 0 || rank.Int(0) == rank.Int(table_.rows() - 1)) return;
  for (const CauseColumn& cause : kOwnCauses) causes_.push_back(table_[cause.column]);
  const std::map<RankAndStep, Arrival> sums = SumCollectives(run.View("collectives"));
  const bool by_name = NamesTellStepsApart(table_);
  std::map<int64_t, CommonStep> by_key;
  std::set<int64_t> ranks;
  for (size_t row = 0; row < table_.rows(); ++row) {
    const auto sum = sums.find({rank.Int(row), number.Int(row)});
    if (steady.Int(row) == 0 || sum == sums.end()) continue;
    Arrival& arrival =
        by_key[by_name ? name.Code(row) : number.Int(row)].arrivals.emplace_back(sum->second);
    arrival.rank = rank.Int(row);
    arrival.row = row;
    ranks.insert(arrival.rank);
  }
  for (auto& [key, step] : by_key) {
    if (step.arrivals.size() < 2 || 2 * step.arrivals.size() <= ranks.size()) continue;
    MeasureLateness(step);
    step_ns_ += dur.Real(step.arrivals[step.typical].row);
    steps_.push_back(std::move(step));
  }
  if (!steps_.empty()) step_ns_ /= static_cast<double>(steps_.size());
}

void Waits::AddExcess(const CommonStep& step, const Arrival& late, Excess& excess) const {
  for (size_t cause = 0; cause < excess.size(); ++cause) {
    excess[cause] +=
        causes_[cause].Real(late.row) - causes_[cause].Real(step.arrivals[step.typical].row);
  }
}

}  // namespace proflint::checkers::comm
