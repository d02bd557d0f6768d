#include "engine/readers/json/chrome_trace.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

namespace proflint {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Reading {
  std::vector<std::string> names;
  std::string all;  // Every event and header key, spelt out.
  TraceDamage damage;
  std::string error;
  bool operator==(const Reading&) const = default;
};

Reading Read(const std::string& text, size_t block_bytes = 1 << 20, int threads = 1,
             const Limits& limits = {}) {
  Reading reading;
  std::string header;
  const auto spell = [](std::string& all, const JsonMember& member) {
    all.append(member.key).append("=").append(member.value.raw()).append(";");
  };
  const auto damage = ReadChromeTrace(
      InputFile::FromBytes("trace.json", text, limits),
      {.on_event =
           [&](const TraceEvent& event) {
             reading.names.push_back(event.name.Text());
             reading.all += reading.names.back() + std::to_string(event.start_ns.value_or(-1));
             for (const JsonMember& arg : event.args) spell(reading.all, arg);
           },
       .on_header = [&](const JsonMember& member) { spell(header, member); },
       .threads = threads,
       .block_bytes = block_bytes});
  if (!damage.ok()) return {.error = std::string(damage.status().message())};
  reading.all += header;
  reading.damage = *damage;
  return reading;
}

std::string Between(const std::string& event) {
  return R"([{"ph":"X","name":"a"},)" + event + R"(,{"ph":"X","name":"z"}])";
}

// Holds all that looks like the start of an event and is none.
std::string MisleadingTrace() {
  std::string text = R"({"first": {"list": [{"name": 1}, {"name": 2}]}, "traceEvents": [)";
  for (int event = 0; event < 12; ++event) {
    text += R"({"ph": "X", "name": "a\\", "ts": )" + std::to_string(event) + R"(.5, "args": {}},)";
    text += "\n";
    text += R"({"name": "}, {\"ph\": \"X\"}", "args": {"in": [{"id": [1]}, {"id": []}], "n": 1}},)";
  }
  return text + R"({"ph": "M"}], "last": [{"name": "x"}, {"name": "y"}]})";
}

TEST(ChromeTrace, ChunksAndThreadsChangeNothing) {
  const std::string text = MisleadingTrace();
  const Reading whole = Read(text);
  ASSERT_EQ(whole.names.size(), 25);
  EXPECT_EQ(whole.damage, TraceDamage());
  for (size_t block = 1; block < 400; ++block) {
    ASSERT_EQ(Read(text, block, block % 50 == 0 ? 4 : 1), whole) << block;
  }
}

TEST(ChromeTrace, ChunksChangeNothingInADamagedFile) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  const std::string marks = "{}[]\",:\\ \n\xff";
  for (int round = 0; round < 1500; ++round) {
    std::string text = MisleadingTrace();
    for (int fault = 0; fault < 3; ++fault) {
      text.replace(random() % text.size(), random() % 4, 1, marks[random() % marks.size()]);
    }
    ASSERT_EQ(Read(text, 1 + random() % 300), Read(text)) << text;
  }
}

TEST(ChromeTrace, ChunksChangeNothingInJsonLines) {
  std::string text = "{\"first\": [{\"name\": 1}]}\n";
  for (int at = 0; at < 12; ++at) {
    text += R"({"ph": "B", "name": "} {\"ph\": 1}", "ts": )" + std::to_string(at) + "}\n";
    text += R"({"ph": "E", "args": {"n": 1}, "ts": )" + std::to_string(99 - at) + "}\n";
  }
  const Reading whole = Read(text);
  ASSERT_EQ(whole.names.size(), 12);
  EXPECT_EQ(whole.damage, TraceDamage());
  for (size_t block = 1; block < 200; ++block) ASSERT_EQ(Read(text, block), whole) << block;
}

TEST(ChromeTrace, ACutKeepsEveryWholeEvent) {
  const std::string text = Between(R"({"ph":"X","name":"m","args":{"n":[1,2]}})");
  for (size_t size = 1; size < text.size(); ++size) {
    const Reading reading = Read(text.substr(0, size));
    const size_t whole =
        (size > text.find("},")) + (size > text.find("}},") + 1) + (size == text.size() - 1);
    EXPECT_EQ(reading.names.size(), whole) << size;
    EXPECT_EQ(reading.damage, TraceDamage{.cut_off = true}) << size;
  }
}

TEST(ChromeTrace, RepairsStrayQuotes) {
  for (const std::string name :
       {R"(5" disk)", R"(say "hi")", R"(f({"a": "b", "c": 1}))", R"(C:\dir\)", "two\nlines"}) {
    const Reading reading = Read(Between(R"({"ph":"X","name":")" + name + R"(","ts":1})"));
    EXPECT_THAT(reading.names, ElementsAre("a", name, "z"));
    EXPECT_EQ(reading.damage, TraceDamage{.repaired_events = 1});
  }
}

TEST(ChromeTrace, ALostBracketCostsOneEvent) {
  for (const std::string event :
       {R"({"ph":"X","args":{"n":1})", R"({"ph":"X","args":{"n":[[1,2])", R"("ph":"X"})", "]]"}) {
    const Reading reading = Read(Between(event));
    EXPECT_THAT(reading.names, ElementsAre("a", "z")) << event;
    EXPECT_EQ(reading.damage, TraceDamage{.skipped_events = 1}) << event;
  }
}

TEST(ChromeTrace, HonoursLimits) {
  const std::string event = R"({"name":")" + std::string(500, 'x') + R"(","args":{"n":[[[1]]]}})";
  for (const size_t block : {16, 1 << 20}) {
    EXPECT_EQ(Read(Between(event), block, 1, {.max_string_bytes = 600, .max_depth = 3}).error, "");
    EXPECT_THAT(Read(Between(event), block, 1, {.max_string_bytes = 400}).error,
                HasSubstr("trace.json: one event or header value is longer"));
    EXPECT_THAT(Read(Between(event), block, 1, {.max_depth = 2}).error, HasSubstr("nested"));
  }
}

TEST(JsonValue, ReadsTimesExactly) {
  EXPECT_EQ(JsonValue("1712195498001234.567").MicrosAsNanos(), 1712195498001234567);
  EXPECT_EQ(JsonValue("5.420999999999998").MicrosAsNanos(), 5421);
  EXPECT_EQ(JsonValue("\"12.5\"").MicrosAsNanos(), 12500);
  EXPECT_EQ(JsonValue("-1.5e2").MicrosAsNanos(), -150000);
  for (const char* bad : {"9999999999999999", "1e300", "NaN", "null", "1.2.3", ""}) {
    EXPECT_EQ(JsonValue(bad).MicrosAsNanos(), std::nullopt) << bad;
  }
}

TEST(JsonValue, DecodesEscapesOnlyIfAllAreValid) {
  EXPECT_EQ(JsonValue(R"("a\n\u00e9\ud83d\ude00\ud800")").Text(), "a\né😀\uFFFD");
  EXPECT_EQ(JsonValue(R"("torch\nn\modules")").Text(), R"(torch\nn\modules)");
}

}  // namespace
}  // namespace proflint
