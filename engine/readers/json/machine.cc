#include "engine/readers/json/machine.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "engine/base/text.h"
#include "engine/model/reader_tables.h"
#include "engine/readers/json/json_value.h"

namespace proflint {

void ReadMachine(std::string_view json, Profile& profile) {
  constexpr size_t kLongestName = 100;
  const JsonValue machine(json);
  const auto text = [&](std::string_view key) {
    return Shorten(ToValidUtf8(machine[key].Text()), kLongestName);
  };
  const auto amount = [&](std::string_view key) {
    const std::optional<int64_t> number = machine[key].Int();
    return number > 0 ? number : std::nullopt;
  };
  TableBuilder table(MachineColumns());
  table.AddRow({text("cpu"), amount("cores"), text("calibration"), amount("calibration_ns")});
  profile.tables.Put("machine", std::move(table).Finish());
}

void ReadRecorderFacts(std::string_view json, Profile& profile) {
  const JsonValue facts(json);
  const auto count = [&](std::string_view key, int64_t most) {
    return std::clamp<int64_t>(facts[key].Int().value_or(0), 0, most);
  };
  RecorderFacts& made = profile.recorder ? *profile.recorder : profile.recorder.emplace();
  made.first_step = count("first_step", INT32_MAX);
  made.whole_steps = static_cast<int>(count("whole_steps", INT32_MAX));
  made.added_ns = count("added_ns", INT64_MAX);
}

void ReadCallLines(std::string_view json, Profile& profile) {
  RecorderFacts& made = profile.recorder ? *profile.recorder : profile.recorder.emplace();
  for (const auto& [time, line] : JsonValue(json).Members()) {
    int64_t start_ns = 0;
    if (!absl::SimpleAtoi(std::string(time), &start_ns)) continue;
    made.call_lines.emplace_back(start_ns,
                                 std::clamp<int64_t>(line.Int().value_or(0), 0, INT32_MAX));
  }
  std::ranges::sort(made.call_lines);
}

}  // namespace proflint
