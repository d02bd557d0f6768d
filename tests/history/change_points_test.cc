// Seeded series of known course. docs/accuracy.md gives the rates that this prints.

#include "engine/history/change_points.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numbers>
#include <random>

#include "engine/history/rank_tests.h"

namespace proflint {
namespace {

// The library's distributions differ between its makers.
class Noise {
 public:
  enum Kind : uint8_t { kNormal, kHeavyTails, kStalls, kTwoMachines, kBusySpells };

  Noise(Kind kind, int seed) : kind_(kind), bits_(seed) {}

  // A factor that is usually within 2% of 1.
  double Next() {
    const double plain = 0.02 * Normal();
    if (kind_ == kHeavyTails)  // Student's t, with 2 degrees of freedom.
      return std::exp(std::min(plain / std::sqrt(-std::log(Uniform())), 2.0));
    if (kind_ == kStalls && Uniform() < 0.1) return 1 + plain + Uniform();
    if (kind_ == kTwoMachines && Uniform() < 0.3) return 1.15 + plain;
    if (kind_ == kBusySpells) return 1 + (last_ = 0.5 * last_ + std::sqrt(0.75) * plain);
    return 1 + plain;
  }

 private:
  double Uniform() { return (static_cast<double>(bits_()) + 0.5) / 0x1p32; }
  double Normal() {
    const double radius = std::sqrt(-2 * std::log(Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }

  Kind kind_;
  std::mt19937 bits_;
  double last_ = 0;
};

using Moves = std::vector<Move>;
using Truth = std::function<double(size_t)>;

Moves MovesOf(size_t runs, const Truth& truth, Noise noise, double scale = 1) {
  std::vector<double> values;
  values.reserve(runs);
  for (size_t at = 0; at < runs; ++at) values.push_back(truth(at) * std::pow(noise.Next(), scale));
  return FindCourse(values).moves;
}

// The share of series that `holds` is true of, for each kind of noise.
std::vector<double> Rates(const char* what, size_t runs, const Truth& truth,
                          const std::function<bool(const Moves&)>& holds) {
  const int series = runs > 200 ? 100 : 1000;
  std::vector<double> rates;
  std::printf("%-44s", what);
  for (int kind = Noise::kNormal; kind <= Noise::kBusySpells; ++kind) {
    int count = 0;
    for (int seed = 0; seed < series; ++seed)
      count += holds(MovesOf(runs, truth, {static_cast<Noise::Kind>(kind), seed}));
    std::printf(" %5.1f%%", 100 * rates.emplace_back(1.0 * count / series));
  }
  std::printf("\n");
  return rates;
}

double Level(size_t) { return 1; }
Truth JumpAt(size_t place, double factor) {
  return [=](size_t at) { return at < place ? 1 : factor; };
}

TEST(ChangePoints, NoiseAloneSeldomRaisesAnAlarm) {
  for (const size_t runs : {10, 30, 100, 1000}) {
    const std::string what = "any alarm in " + std::to_string(runs) + " level runs";
    const auto rates = Rates(what.c_str(), runs, Level, [](auto& all) { return !all.empty(); });
    for (int kind = 0; kind < Noise::kBusySpells; ++kind) EXPECT_LE(rates[kind], 0.02) << what;
    EXPECT_LE(rates[Noise::kBusySpells], 0.1) << what;
  }
}

TEST(ChangePoints, AJumpIsFoundAndPlaced) {
  const auto is_found = [](const Moves& all) { return !all.empty(); };
  const auto is_placed = [](const Moves& all) {
    return all.size() == 1 && !all[0].is_creep && all[0].earliest <= 60 && all[0].latest >= 60;
  };
  EXPECT_GT(Rates("5% jump in 100 runs: found", 100, JumpAt(60, 1.05), is_found)[0], 0.95);
  EXPECT_GT(Rates("5% jump in 100 runs: placed", 100, JumpAt(60, 1.05), is_placed)[0], 0.85);
  const auto rates = Rates("10% jump in 100 runs: placed", 100, JumpAt(60, 1.1), is_placed);
  EXPECT_GT(rates[Noise::kHeavyTails], 0.85);
  EXPECT_GT(rates[Noise::kStalls], 0.85);
  EXPECT_GT(Rates("20% jump, 5 runs ago: found", 65, JumpAt(60, 1.2), is_found)[0], 0.95);
}

TEST(ChangePoints, ACreepIsFound) {
  const auto rises = [](const Moves& all) { return !all.empty() && all[0].after > all[0].before; };
  const auto creeps = [](const Moves& all) { return all.size() == 1 && all[0].is_creep; };
  const Truth truth = [](size_t at) { return 1 + 0.001 * static_cast<double>(at); };
  EXPECT_GT(Rates("0.1% a run for 100 runs: found", 100, truth, rises)[Noise::kStalls], 0.9);
  EXPECT_GT(Rates("0.1% a run for 100 runs: called a creep", 100, truth, creeps)[0], 0.8);
}

TEST(ChangePoints, SmallJumpsAddUpToACreep) {
  const Truth stairs = [](size_t at) { return std::pow(1.01, at / 20); };
  const Moves moves = MovesOf(120, stairs, {Noise::kNormal, 1}, 0.05);
  ASSERT_EQ(moves.size(), 1);
  EXPECT_TRUE(moves[0].is_creep);
  EXPECT_NEAR(moves[0].after / moves[0].before, 1.05, 0.005);
}

TEST(ChangePoints, AJumpWithinACreepIsToldApart) {
  const Truth truth = [](size_t at) { return std::pow(1.002, at) * JumpAt(50, 1.2)(at); };
  const Moves moves = MovesOf(100, truth, {Noise::kNormal, 1}, 0.3);
  ASSERT_EQ(moves.size(), 3);
  EXPECT_TRUE(moves[0].is_creep && !moves[1].is_creep && moves[2].is_creep);
  EXPECT_EQ(moves[1].first, 50);
}

TEST(ChangePoints, JumpsBesideACreepAreNoPartOfIt) {
  const Truth truth = [](size_t at) {
    return at < 30 ? 1 : at < 50 ? 1.2 : at < 110 ? 1 + 0.002 * static_cast<double>(at - 50) : 1.3;
  };
  const auto has_all = [](const Moves& all) { return all.size() == 4 && all[2].is_creep; };
  EXPECT_GT(Rates("three jumps and a creep in 130 runs: all", 130, truth, has_all)[0], 0.85);
}

TEST(ChangePoints, ARegressionAndItsRevertAreTwoJumps) {
  const Truth truth = [](size_t at) { return at >= 20 && at < 24 ? 1.5 : 1; };
  for (const double scale : {0.0, 0.5}) {
    const Moves moves = MovesOf(40, truth, {Noise::kNormal, 1}, scale);
    ASSERT_EQ(moves.size(), 2);
    EXPECT_EQ(std::pair(moves[0].first, moves[1].first), std::pair(20UL, 24UL));
  }
}

TEST(ChangePoints, AShortSeriesShowsOnlyAPlainJump) {
  EXPECT_EQ(MovesOf(6, JumpAt(3, 2), {Noise::kNormal, 1}).size(), 1);
  EXPECT_TRUE(MovesOf(5, JumpAt(3, 2), {Noise::kNormal, 1}).empty());
  EXPECT_TRUE(FindCourse({}).moves.empty());
}

TEST(RankTests, TheExactChanceOfAShift) {
  // Of the 20 ways to mix three and three, two have at most one inversion, in each direction.
  EXPECT_NEAR(std::exp(-SurpriseOfShift({{1, 2, 4, 3, 5, 6}}, 3)), 0.2, 1e-9);
}

}  // namespace
}  // namespace proflint
