#include "engine/report/html_steps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "engine/model/vocabulary.h"

namespace proflint {
namespace {

constexpr size_t kMostStepBars = 200;
constexpr size_t kMostRankBars = 1024;
constexpr size_t kMostCells = 10'240;
constexpr size_t kCauses = static_cast<size_t>(Cause::kOther);

std::string_view CauseName(size_t place) { return NameOf(static_cast<Cause>(place + 1)); }

// A mean of some steps.
struct Bar {
  std::array<double, kCauses> sums{};
  int steps = 0;
  bool steady = false;

  void Add(const Bar& other) {
    for (size_t cause = 0; cause < kCauses; ++cause) sums[cause] += other.sums[cause];
    steps += other.steps;
    steady |= other.steady;
  }
  double Length() const { return std::accumulate(sums.begin(), sums.end(), 0.0) / steps; }
  // Ranks that meet in collectives have steps of one length. The slow one waits least.
  double OwnWork() const {
    return Length() - sums[static_cast<size_t>(Cause::kCollective) - 1] / steps;
  }
};

using Bars = std::map<int64_t, Bar>;  // By the number of the step or rank.

void ForEachStep(const Table& steps, auto visit) {
  const Column &ranks = steps["rank"], &numbers = steps["step"], &steady = steps["steady"];
  std::array<const Column*, kCauses> causes{};
  for (size_t cause = 0; cause < kCauses; ++cause) {
    causes[cause] = &steps[std::string(CauseName(cause)) + "_ns"];
  }
  for (size_t row = 0; row < steps.rows(); ++row) {
    Bar bar{.steps = 1, .steady = steady.Int(row) != 0};
    for (size_t cause = 0; cause < kCauses; ++cause) bar.sums[cause] = causes[cause]->Int(row);
    visit(ranks.Int(row), numbers.Int(row), bar);
  }
}

Bars SteadyBarsOfRanks(const Table& steps) {
  Bars bars;
  ForEachStep(steps, [&](int64_t rank, int64_t, const Bar& bar) {
    if (bar.steady) bars[rank].Add(bar);
  });
  return bars;
}

void AddCauses(JsonWriter& json, const Bar& bar) {
  json.Add(bar.steady ? 1 : 0).Array();
  for (const double sum : bar.sums) json.Add(std::llround(sum / bar.steps));
  json.End();
}

size_t StrideFor(size_t count, size_t most) {
  return std::max<size_t>(1, (count + most - 1) / most);
}

// With too many, each run of `stride` bars gives its greatest by `size`, so that no outlier is
// lost.
void WriteBars(JsonWriter& json, std::string_view key, const Bars& bars, size_t most,
               double (Bar::*size)() const) {
  const size_t stride = StrideFor(bars.size(), most);
  json.Object(key).Set("stride", stride).Array("bars");
  for (auto next = bars.begin(); next != bars.end();) {
    auto longest = next;
    for (size_t taken = 0; taken < stride && next != bars.end(); ++taken, ++next) {
      if ((next->second.*size)() > (longest->second.*size)()) longest = next;
    }
    AddCauses(json.Array().Add(longest->first), longest->second);
    json.End();
  }
  json.End().End();
}

// Likewise a cell is the slowest of the steps and ranks that it stands for.
void WriteHeatMap(JsonWriter& json, const Table& steps, size_t step_count) {
  std::map<int64_t, size_t> places;
  ForEachStep(steps,
              [&](int64_t rank, int64_t, const Bar&) { places.try_emplace(rank, places.size()); });
  if (places.size() < 2) return;
  const size_t rank_stride = StrideFor(places.size(), kMostRankBars);
  const size_t most_steps = kMostCells / std::min(places.size(), kMostRankBars);
  const size_t step_stride = StrideFor(step_count, std::min(most_steps, kMostStepBars));
  struct Slowest {
    int64_t rank, step;
    Bar bar;
  };
  std::map<std::pair<size_t, size_t>, Slowest> cells;
  ForEachStep(steps, [&](int64_t rank, int64_t step, const Bar& bar) {
    const Slowest own = {rank, step, bar};
    Slowest& cell =
        cells
            .try_emplace({places[rank] / rank_stride, static_cast<size_t>(step) / step_stride}, own)
            .first->second;
    if (std::pair(bar.steady, bar.OwnWork()) > std::pair(cell.bar.steady, cell.bar.OwnWork()))
      cell = own;
  });
  json.Object("heat")
      .Set("rank_stride", rank_stride)
      .Set("step_stride", step_stride)
      .Array("cells");
  for (const auto& [place, cell] : cells) {
    AddCauses(json.Array().Add(place.first).Add(cell.rank).Add(cell.step), cell.bar);
    json.End();
  }
  json.End().End();
}

}  // namespace

void WriteSteps(JsonWriter& json, const Table& steps) {
  json.Object("steps").Array("causes");
  for (size_t cause = 0; cause < kCauses; ++cause) json.Add(CauseName(cause));
  Bars by_step;
  ForEachStep(steps, [&](int64_t, int64_t step, const Bar& bar) { by_step[step].Add(bar); });
  WriteBars(json.End(), "by_step", by_step, kMostStepBars, &Bar::Length);
  WriteBars(json, "by_rank", SteadyBarsOfRanks(steps), kMostRankBars, &Bar::OwnWork);
  WriteHeatMap(json, steps, by_step.size());
  json.End();
}

std::vector<int> RanksByOwnWork(const Table& steps) {
  const Bars bars = SteadyBarsOfRanks(steps);
  std::vector<int> ranks;
  for (const auto& [rank, bar] : bars) ranks.push_back(static_cast<int>(rank));
  std::ranges::stable_sort(ranks, {}, [&](int rank) { return bars.at(rank).OwnWork(); });
  return ranks;
}

}  // namespace proflint
