#include <bitset>
#include <random>

#include "gtest/gtest.h"
#include "proflint/sdk.hpp"

namespace proflint::sdk {
namespace {

constexpr int kSpan = 400;
using Instants = std::bitset<kSpan>;

std::pair<Intervals, Instants> RandomSet(std::mt19937& random) {
  std::vector<Interval> parts(random() % 2 == 0 ? random() % 4 : random() % 150);
  Instants instants;
  for (Interval& part : parts) {
    part.start_ns = static_cast<int64_t>(random() % (kSpan - 40));
    part.end_ns = part.start_ns + static_cast<int64_t>(random() % (parts.size() < 4 ? 40 : 5)) - 1;
    for (int64_t time = part.start_ns; time < part.end_ns; ++time) instants.set(time);
  }
  return {Intervals(parts), instants};
}

Instants InstantsOf(const Intervals& set) {
  Instants instants;
  int64_t last_end = -1;
  for (const Interval& part : set) {
    EXPECT_LT(last_end, part.start_ns);
    EXPECT_LT(part.start_ns, part.end_ns);
    last_end = part.end_ns;
    for (int64_t time = part.start_ns; time < part.end_ns; ++time) instants.set(time);
  }
  return instants;
}

TEST(SdkIntervals, AgreeWithSetsOfInstants) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 500; ++round) {
    const auto [a, in_a] = RandomSet(random);
    const auto [b, in_b] = RandomSet(random);
    EXPECT_EQ(InstantsOf(a), in_a);
    EXPECT_EQ(InstantsOf(a | b), in_a | in_b);
    EXPECT_EQ(InstantsOf(a & b), in_a & in_b);
    EXPECT_EQ(InstantsOf(a - b), in_a & ~in_b);
    EXPECT_EQ(a.Overlap({100, kSpan}), (in_a >> 100).count());
    EXPECT_EQ(a.Contains(100), in_a[100]);
  }
}

TEST(SdkIntervals, AWindowCutsThemInTwo) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 500; ++round) {
    const auto [set, instants] = RandomSet(random);
    const auto start = static_cast<int64_t>(random() % kSpan);
    const Interval window = {start, static_cast<int64_t>(random() % kSpan)};
    const Intervals inside = set & Intervals(window), outside = set - Intervals(window);
    EXPECT_EQ(InstantsOf(inside | outside), instants);
    EXPECT_EQ(inside.length_ns(), set.Overlap(window));
    EXPECT_EQ(inside.length_ns() + outside.length_ns(), instants.count());
    if (Length(window) <= 0) continue;
    EXPECT_EQ(set.Touching(window).size(), inside.size());
  }
}

TEST(SdkMergeRuns, SortsStably) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 300; ++round) {
    std::vector<std::pair<int, int>> items(random() % 60);
    int place = 0;
    for (auto& item : items) item = {static_cast<int>(random() % 8), place++};
    auto expected = items;
    std::ranges::sort(expected);
    impl::MergeRuns(std::span(items), [](auto a, auto b) { return a.first < b.first; });
    EXPECT_EQ(items, expected);
  }
}

TEST(SdkStatistics, InterpolateBetweenNeighbours) {
  EXPECT_EQ(Median(std::vector<int64_t>{}), 0);
  EXPECT_EQ(Median(std::vector<int64_t>{9, 1, 5}), 5);
  EXPECT_EQ(Median(std::vector<int64_t>{9, 1, 4, 7}), 6);
  EXPECT_EQ(Median(std::vector<double>{9, 1, 4, 7}), 5.5);
  EXPECT_EQ(Percentile(std::vector<double>{9, 1, 4, 7}, 1), 9);
}

TEST(SdkTags, AreWholeWords) {
  EXPECT_TRUE(HasTag("a scalar_read", "scalar_read"));
  EXPECT_FALSE(HasTag("a scalar_read", "scalar"));
  EXPECT_FALSE(HasTag("", ""));
}

TEST(SdkPatterns, MatchWholeNames) {
  EXPECT_TRUE(Matches("aten::item", "aten::item"));
  EXPECT_FALSE(Matches("aten::items", "aten::item"));
  EXPECT_TRUE(Matches("ampere_sgemm_32", "*sgemm*"));
  EXPECT_TRUE(Matches("a.py(12): save", "a.py(*): save"));
  EXPECT_FALSE(Matches("aba", "ab*ba"));
  EXPECT_FALSE(Matches("ba", "*a*b*"));
}

}  // namespace
}  // namespace proflint::sdk
