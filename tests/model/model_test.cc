#include <gtest/gtest.h>

#include <bitset>
#include <random>

#include "engine/base/id_index.h"
#include "engine/base/text.h"
#include "engine/model/intervals.h"
#include "engine/model/table.h"

namespace proflint {
namespace {

using Bits = std::bitset<64>;

Bits Covered(std::span<const Interval> intervals) {
  Bits bits;
  for (const Interval& interval : intervals) {
    for (int64_t at = interval.start_ns; at < interval.end_ns; ++at) bits.set(at);
  }
  return bits;
}

TEST(Intervals, AgreeWithSetsOfInstants) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto draw = [&] {
    std::vector<Interval> drawn(random() % 8);
    for (Interval& interval : drawn) {
      interval.start_ns = random() % 50;
      interval.end_ns = interval.start_ns + random() % 12;
    }
    return drawn;
  };
  for (int round = 0; round < 500; ++round) {
    const std::vector<Interval> raw = draw();
    const Intervals a = Unite(raw), b = Unite(draw());
    ASSERT_EQ(Covered(a), Covered(raw));
    ASSERT_EQ(Length(a), Covered(a).count());
    ASSERT_EQ(Covered(Unite(a, b)), Covered(a) | Covered(b));
    ASSERT_EQ(Covered(Intersect(a, b)), Covered(a) & Covered(b));
    ASSERT_EQ(Covered(Subtract(a, b)), Covered(a) & ~Covered(b));
    ASSERT_EQ(Overlap(a, {10, 30}), Length(Intersect(a, Intervals{{10, 30}})));
  }
}

TEST(Table, ConcatenationMatchesColumnsByName) {
  TableBuilder first({{"name", ColumnType::kText}, {"calls", ColumnType::kInt}});
  first.AddRow({"mm", 3});
  TableBuilder second({{"calls", ColumnType::kInt}, {"share", ColumnType::kReal}});
  second.AddRow({{}, 0.5});
  const Table a = std::move(first).Finish(), b = std::move(second).Finish();

  const Table both = Concatenate({{&a, &b}});
  EXPECT_EQ(both.RowAt(0), (Row{{"name", "mm"}, {"calls", int64_t{3}}, {"share", {}}}));
  EXPECT_EQ(both.RowAt(1), (Row{{"name", {}}, {"calls", {}}, {"share", 0.5}}));
}

TEST(Table, AMissingColumnIsNullInEveryType) {
  const Table table(1);
  EXPECT_TRUE(table["absent"].IsNull(0));
  EXPECT_EQ(table["absent"].Int(0, 7), 7);
  EXPECT_EQ(table["absent"].Text(0), "");
  EXPECT_TRUE(std::isnan(table["absent"].Real(0)));
}

TEST(IdIndex, TellsApartItemsOfOneHash) {
  IdIndex index;
  for (uint32_t id = 0; id < 100; ++id) index.Add(id % 3, id);
  for (uint32_t id = 0; id < 100; ++id) {
    EXPECT_EQ(index.Find(id % 3, [&](uint32_t held) { return held == id; }), id);
  }
  EXPECT_EQ(index.Find(4, [](uint32_t) { return true; }), std::nullopt);
}

TEST(StringPool, KeepsTextInPlaceAndValid) {
  StringPool pool;
  const std::string_view first = pool[pool.Intern("first")];
  for (int each = 0; each < 5000; ++each) pool.Intern(std::to_string(each));
  EXPECT_EQ(pool[pool.Find("first")].data(), first.data());
  EXPECT_EQ(pool[pool.Intern("a\xff")], "a\ufffd");
  EXPECT_EQ(pool.Find("absent"), kNoString);
}

TEST(Text, FormatsQuantities) {
  EXPECT_EQ(FormatDuration(38'512'000), "38.5 ms");
  EXPECT_EQ(FormatDuration(999'900), "1 ms");
  EXPECT_EQ(FormatDuration(0), "0 ns");
  EXPECT_EQ(FormatBytes(1.5 * (1 << 20)), "1.5 MiB");
  EXPECT_EQ(FormatCount(-1234567), "-1,234,567");
  EXPECT_EQ(FormatPercent(0.042), "4.2%");
  EXPECT_EQ(FormatCount(999.7), "1,000");
  EXPECT_EQ(FormatDuration(-0.2), "0 ns");
  EXPECT_EQ(FormatPercent(-0.0001), "0%");
  EXPECT_EQ(ExactText(0.1234567), "0.1234567");
  EXPECT_EQ(FormatValue("line", int64_t{1200}), "1200");
}

TEST(Text, ParsesQuantitiesAsPeopleTypeThem) {
  EXPECT_EQ(ParseDuration("1.5 ms"), 1'500'000);
  EXPECT_EQ(ParseDuration("2µs"), 2000);
  EXPECT_EQ(ParseDuration("2mss"), std::nullopt);
  EXPECT_EQ(ParseDuration("5"), std::nullopt);
  EXPECT_EQ(ParseBytes("2GiB"), int64_t{2} << 30);
  EXPECT_EQ(ParsePercent("10 %"), 0.1);
}

TEST(Text, TheStableHashIsFnv1a) { EXPECT_EQ(StableHash("a"), 0xaf63dc4c8601ec8c); }

TEST(Text, DisarmsAndShortensNames) {
  EXPECT_EQ(Printable("a\x1b[31m\nb\u202e"), "a\\x1b[31m\\nb\\u202e");
  EXPECT_EQ(Shorten("ééééé", 3), "éé…");
  EXPECT_EQ(Shorten("abc", 3), "abc");
  EXPECT_EQ(NearestName("severty", {{"summary", "severity"}}), "severity");
  EXPECT_EQ(NearestName("colour", {{"summary", "severity"}}), "");
}

}  // namespace
}  // namespace proflint
