#include "tools/proflint/input_options.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "engine/base/text.h"

namespace proflint::cli {
namespace {

constexpr int64_t kMostJobs = 256;

constexpr auto kLimits = std::to_array<std::pair<std::string_view, int64_t Limits::*>>({
    {"size", &Limits::max_bytes},
    {"string", &Limits::max_string_bytes},
    {"depth", &Limits::max_depth},
    {"ratio", &Limits::max_ratio},
});

}  // namespace

void InputOptions::AddTo(const Command& command) {
  command.Option("-j,--jobs", jobs_, "Threads to use (default: one for each core)");
  command.Option("--limit", limits_,
                 "NAME=VALUE: change the limit on an input's size, string, depth or ratio");
}

int InputOptions::jobs() const {
  if (jobs_ > 0) return static_cast<int>(std::min(jobs_, kMostJobs));
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

absl::StatusOr<Limits> InputOptions::limits() const {
  Limits limits;
  for (const std::string& setting : limits_) {
    const std::string name = setting.substr(0, setting.find('='));
    const std::string text = setting.substr(std::min(setting.size(), name.size() + 1));
    const auto* limit = std::find_if(kLimits.begin(), kLimits.end(),
                                     [&](const auto& known) { return known.first == name; });
    int64_t value = 0;
    if (!absl::SimpleAtoi(text, &value)) value = ParseBytes(text).value_or(0);
    if (limit == kLimits.end() || value <= 0) {
      return absl::InvalidArgumentError(
          fmt::format("--limit {}: not a limit with a positive value\n"
                      "  help: for example size=2TiB, string=256MiB, depth=500 or ratio=5000",
                      setting));
    }
    limits.*limit->second = value;
  }
  return limits;
}

}  // namespace proflint::cli
